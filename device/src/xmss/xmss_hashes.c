#include "xmss/xmss_hashes.h"

#include "hash/hash.h"

enum { SHAKE128_RATE_BYTES = 168, SHAKE128_N = 32 };

void mkl_xmss_set_word(mkl_xmss_hasher *hasher, unsigned word, uint32_t value) {
    mkl_store_u32(hasher->address + 4 * word, value);
}

static bool is_shake128(const mkl_xmss_hasher *hasher) {
    return MKL_CHOSEN(MKL_SHAKE256) && hasher->params.hash == MKL_XMSS_SHAKE128;
}

/* SHAKE128's block does not fit an mkl_hash, so its bytes go straight into the sponge. */
static void add_to_sponge(mkl_hash *hash, unsigned at, uint8_t byte) {
    const uint64_t shifted = (uint32_t)byte << 8 * (at % 4);
    hash->words.u64[at / 8] ^= at & 4 ? shifted << 32 : shifted;
}

static void start_plain(mkl_xmss_hasher *hasher) {
    const mkl_xmss_params *params = &hasher->params;
    if (MKL_CHOSEN(MKL_SHA512) && params->hash == MKL_XMSS_SHA512) {
        mkl_hash_start(&hasher->hash, &mkl_sha512, params->n);
    } else {
        const mkl_hash_id id = params->hash == MKL_XMSS_SHA256 ? MKL_SHA256 : MKL_SHAKE256;
        mkl_hash_start_chosen(&hasher->hash, id, params->n);
    }
}

void mkl_xmss_start(mkl_xmss_hasher *hasher, uint8_t function, const uint8_t *key) {
    uint8_t padding[MKL_XMSS_MAX_N] = {0};
    padding[hasher->params.padding_bytes - 1] = function;
    start_plain(hasher);
    mkl_xmss_update(hasher, padding, hasher->params.padding_bytes);
    mkl_xmss_update(hasher, key, hasher->params.n);
}

void mkl_xmss_update(mkl_xmss_hasher *hasher, const uint8_t *bytes, size_t length) {
    mkl_hash *hash = &hasher->hash;
    if (!is_shake128(hasher)) {
        mkl_hash_update(hash, bytes, length);
        return;
    }
    for (size_t i = 0; i < length; i++) {
        add_to_sponge(hash, hash->pending, bytes[i]);
        if (++hash->pending == SHAKE128_RATE_BYTES) {
            mkl_keccak_permute(hash->words.u64);
            hash->pending = 0;
        }
    }
}

void mkl_xmss_finish(mkl_xmss_hasher *hasher, uint8_t *digest) {
    mkl_hash *hash = &hasher->hash;
    if (!is_shake128(hasher)) {
        mkl_hash_finish(hash, digest);
        return;
    }
    add_to_sponge(hash, hash->pending, 0x1f);
    add_to_sponge(hash, SHAKE128_RATE_BYTES - 1, 0x80);
    mkl_keccak_permute(hash->words.u64);
    for (unsigned i = 0; i < SHAKE128_N / 8; i++) {
        mkl_store_le64(digest + 8 * i, hash->words.u64[i]);
    }
}

/* Whether PRF's padding and key make exactly one block, whose result then has n bytes. */
static bool seed_fills_block(const mkl_xmss_params *params) {
    return params->hash <= MKL_XMSS_SHA512 && params->padding_bytes == params->n;
}

void mkl_xmss_load_seed(mkl_xmss_hasher *hasher, const uint8_t *seed) {
    memcpy(hasher->seed, seed, hasher->params.n);
    mkl_xmss_start(hasher, MKL_XMSS_PRF, seed);
    memcpy(hasher->after_seed, &hasher->hash.words, hasher->params.n);
}

static void prf(mkl_xmss_hasher *hasher, uint32_t key_and_mask, uint8_t *out) {
    const unsigned n = hasher->params.n;
    if (seed_fills_block(&hasher->params)) {
        start_plain(hasher);
        memcpy(&hasher->hash.words, hasher->after_seed, n);
        hasher->hash.length = 2 * n;
    } else {
        mkl_xmss_start(hasher, MKL_XMSS_PRF, hasher->seed);
    }
    mkl_xmss_set_word(hasher, MKL_XMSS_KEY_AND_MASK, key_and_mask);
    mkl_xmss_update(hasher, hasher->address, sizeof hasher->address);
    mkl_xmss_finish(hasher, out);
}

void mkl_xmss_masked_hash(mkl_xmss_hasher *hasher, const uint8_t *left, const uint8_t *right,
                          uint8_t *out) {
    const unsigned n = hasher->params.n, inputs = right ? 2 : 1;
    uint8_t masked[2 * MKL_XMSS_MAX_N];
    for (unsigned side = 0; side < inputs; side++) {
        const uint8_t *input = side ? right : left;
        uint8_t *mask = masked + side * n;
        prf(hasher, 1 + side, mask);
        for (unsigned i = 0; i < n; i++) {
            mask[i] ^= input[i];
        }
    }
    prf(hasher, 0, out);
    mkl_xmss_start(hasher, right ? MKL_XMSS_H : MKL_XMSS_F, out);
    mkl_xmss_update(hasher, masked, inputs * n);
    mkl_xmss_finish(hasher, out);
}

void mkl_xmss_add_checksum(uint8_t *digits, unsigned n) {
    unsigned sum = 0;
    for (unsigned chain = 0; chain < 2 * n; chain++) {
        sum += MKL_XMSS_LAST_STEP - mkl_xmss_digit(digits, chain);
    }
    mkl_store_u16(digits + n, sum << 4);
}
