#include "hash/hash.h"

#include "hash/words.h"

_Static_assert(MKL_WITH_SHA256 == 1U << MKL_SHA256 && MKL_WITH_SHAKE256 == 1U << MKL_SHAKE256,
               "merklink/config.h follows the rows of hashes.def");

static const mkl_hash_function *const functions[MKL_HASH_COUNT] = {
#define MKL_HASH(id, function, ...) [id] = MKL_CHOSEN(id) ? &(function) : NULL,
#include <merklink/hashes.def>
#undef MKL_HASH
};

void mkl_hash_start(mkl_hash *hash, const mkl_hash_function *function, unsigned n) {
    hash->function = function;
    hash->absorb = function->absorb;
    hash->n = n;
    hash->pending = 0;
    hash->length = 0;
    function->start(&hash->words);
}

void mkl_hash_start_chosen(mkl_hash *hash, mkl_hash_id id, unsigned n) {
    /* The table costs nothing where SHA-256 is the only choice. */
    mkl_hash_start(hash, (MKL_HASHES) == MKL_WITH_SHA256 ? &mkl_sha256 : functions[id], n);
}

void mkl_hash_begin(mkl_hash *hash, const mkl_params *params, const uint8_t *id, uint32_t number,
                    unsigned label) {
    mkl_hash_start_chosen(hash, params->hash, params->n);
    mkl_hash_update(hash, id, MKL_ID_BYTES);
    uint8_t numbers[6];
    mkl_word_store(numbers, number);
    mkl_store_u16(numbers + 4, label);
    mkl_hash_update(hash, numbers, sizeof numbers);
}

void mkl_hash_update(mkl_hash *hash, const uint8_t *bytes, size_t length) {
    const unsigned block_bytes = hash->function->block_bytes;
    hash->length += length;
    while (length) {
        size_t taken = block_bytes - hash->pending;
        if (hash->pending == 0 && length >= block_bytes) {
            taken = length - length % block_bytes;
            hash->absorb(&hash->words, bytes, length / block_bytes);
        } else {
            taken = length < taken ? length : taken;
            mkl_block_copy(hash->block + hash->pending, bytes, taken);
            hash->pending += (unsigned)taken;
            if (hash->pending < block_bytes) {
                return;
            }
            hash->absorb(&hash->words, hash->block, 1);
            hash->pending = 0;
        }
        bytes += taken;
        length -= taken;
    }
}

void mkl_hash_finish(mkl_hash *hash, uint8_t *digest) {
    hash->function->finish(hash, digest);
}
