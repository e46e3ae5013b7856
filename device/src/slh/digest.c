/* From a message to the digits that are signed. */
#include "slh/hashes.h"

void mkl_slh_hash_context(mkl_hash *hash, const uint8_t *context, size_t length) {
    if (length != MKL_SLH_INTERNAL) {
        const uint8_t pure_and_length[2] = {0, (uint8_t)length};
        mkl_hash_update(hash, pure_and_length, sizeof pure_and_length);
        mkl_hash_update(hash, context, length);
    }
}

static void start_with_r_and_seed(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r) {
    const mkl_hash_id id = mkl_slh_wide_hash(&key->params);
    mkl_slh_start(hash, id, id == MKL_SHA256 ? 32 : MKL_SLH_MAX_M);
    mkl_hash_update(hash, r, key->params.n);
    mkl_hash_update(hash, key->seed, key->params.n);
}

void mkl_slh_h_msg_begin(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r) {
    start_with_r_and_seed(hash, key, r);
    mkl_hash_update(hash, key->root, key->params.n);
}

/* RFC 8017, appendix B.2.1, of R || PK.seed || what `digest` holds. */
static void mgf1(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r, uint8_t *digest) {
    const unsigned length = hash->n;
    uint8_t inner[MKL_SLH_MAX_M + 4];
    memcpy(inner, digest, length);
    for (unsigned counter = 0; counter * length < key->params.m; counter++) {
        mkl_word_store(inner + length, counter);
        start_with_r_and_seed(hash, key, r);
        mkl_hash_update(hash, inner, length + 4);
        mkl_hash_finish(hash, digest + counter * length);
    }
}

static uint64_t bits_at(const uint8_t *bytes, unsigned first, unsigned count) {
    uint64_t value = 0;
    for (unsigned bit = first; bit < first + count; bit++) {
        value = value << 1 | ((unsigned)bytes[bit / 8] >> (7 - bit % 8) & 1U);
    }
    return value;
}

void mkl_slh_h_msg_finish(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r,
                          uint8_t digest[MKL_SLH_MAX_M], mkl_slh_address *place) {
    const mkl_slh_params *params = &key->params;
    mkl_hash_finish(hash, digest);
    if (mkl_slh_is_sha2(params->hash)) {
        mgf1(hash, key, r, digest);
    }
    /* Algorithm 19, lines 6 to 10: each index is the low bits of its own bytes. */
    const unsigned leaf_bits = params->h_prime;
    const unsigned tree_bits = params->h - leaf_bits;
    const unsigned tree_end = 8 * (params->m - mkl_slh_bytes_for(leaf_bits));
    *place = (mkl_slh_address){.tree = bits_at(digest, tree_end - tree_bits, tree_bits),
                               .key_pair =
                                   (uint32_t)bits_at(digest, 8 * params->m - leaf_bits, leaf_bits)};
}

uint32_t mkl_slh_base_2b(const uint8_t *bytes, unsigned b, unsigned i) {
    return (uint32_t)bits_at(bytes, i * b, b);
}

void mkl_slh_wots_digits(const mkl_slh_params *params, const uint8_t *message, uint8_t *digits) {
    const unsigned len_1 = 8 * params->n / params->lg_w;
    unsigned checksum = 0;
    for (unsigned i = 0; i < len_1; i++) {
        checksum += (1U << params->lg_w) - 1 - mkl_slh_base_2b(message, params->lg_w, i);
    }
    memcpy(digits, message, params->n);
    mkl_store_u16(digits + params->n, checksum << (16 - (params->len - len_1) * params->lg_w));
}
