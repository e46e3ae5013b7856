/* Beginning a hash, and cutting any number of bytes into the blocks of either function. */
#include "hss_promises.h"

#define LOOP_mkl_hash_update_1                                                                     \
    ASSIGNS(bytes, length, hash->pending)                                                          \
    INVARIANT(hash->pending < block_bytes) WALKS(bytes, length)

#include "hash/hash.c"

static mkl_hash the;

static void start(mkl_hash_words *words) {
    PROVE(words == &the.words);
}

static void absorb(mkl_hash_words *words, const uint8_t *blocks, size_t count) {
    const size_t block = the.function->block_bytes;
    PROVE(words == &the.words && count <= SIZE_MAX / 136 && __CPROVER_r_ok(blocks, count * block));
}

const mkl_hash_function mkl_sha256 = {64, start, absorb}, mkl_shake256 = {136, start, absorb};

void *memcpy(void *to, const void *from, size_t count) {
    PROVE(FITS_IN(to, count, the.block) && __CPROVER_r_ok(from, count));
    /* A build with fewer hashes has no more room than this. */
    PROVE(OFFSET(to) - OFFSET(the.block) + count <= the.function->block_bytes);
    return to;
}

void any_mkl_hash_update(mkl_hash *hash, const uint8_t *bytes, size_t length) {
    PROVE(hash->function == &mkl_sha256 || hash->function == &mkl_shake256);
    PROVE(hash->absorb == hash->function->absorb);
    PROVE(HASH_IS_VALID(*hash, hash->function->block_bytes) && __CPROVER_r_ok(bytes, length));
}

void prove_hash_begin(void) {
    mkl_params params;
    ASSUME(PARAMS_ARE_VALID(params));
    mkl_hash_begin(&the, &params, any_bytes(MKL_ID_BYTES), nondet_int(), nondet_int());
    PROVE(the.n == params.n);
    REACHED(the.function == &mkl_shake256);
}

static void update_with(const mkl_hash_function *function) {
    mkl_hash any;
    the = any;
    the.function = function;
    the.absorb = absorb;
    ASSUME(HASH_IS_VALID(the, function->block_bytes));
    const size_t length = nondet_size();
    mkl_hash_update(&the, any_bytes(length), length);
    PROVE(HASH_IS_VALID(the, function->block_bytes));
    REACHED(length > 1000);
}

void prove_hash_update(void) {
    update_with(&mkl_sha256);
    update_with(&mkl_shake256);
}
