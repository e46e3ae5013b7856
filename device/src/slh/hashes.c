/* F, H, T_l and PRF (FIPS 205, section 11). */
#include "slh/hashes.h"

void mkl_slh_start(mkl_hash *hash, mkl_hash_id id, unsigned n) {
    if (MKL_CHOSEN(MKL_SHA512) && id == MKL_SHA512) {
        mkl_hash_start(hash, &mkl_sha512, n);
    } else {
        mkl_hash_start_chosen(hash, id, n);
    }
}

void mkl_slh_start_seeded(mkl_hash *hash, mkl_hash_id id, const mkl_slh_key *key) {
    static const uint8_t zeros[8];
    mkl_slh_start(hash, id, key->params.n);
    mkl_hash_update(hash, key->seed, key->params.n);
    while (id != MKL_SHAKE256 && hash->pending) {
        mkl_hash_update(hash, zeros, sizeof zeros);
    }
}

void mkl_slh_load_key(mkl_slh_key *key, const mkl_slh_params *params, const uint8_t *public_key) {
    mkl_hash hash;
    key->params = *params;
    memcpy(key->seed, public_key, params->n);
    memcpy(key->root, public_key + params->n, params->n);
    mkl_slh_start_seeded(&hash, params->hash, key);
    memcpy(key->after_seed, hash.words.u32, sizeof key->after_seed);
}

void mkl_slh_t_begin(mkl_hash *hash, const mkl_slh_key *key, const mkl_slh_address *address,
                     unsigned l) {
    const mkl_hash_id id =
        l == 1 ? mkl_slh_narrow_hash(&key->params) : mkl_slh_wide_hash(&key->params);
    if (id == MKL_SHA256) {
        mkl_slh_start(hash, id, key->params.n);
        mkl_state_copy(hash->words.u32, key->after_seed);
        hash->length = hash->function->block_bytes;
    } else {
        mkl_slh_start_seeded(hash, id, key);
    }
    uint8_t bytes[MKL_SLH_ADDRESS_BYTES];
    mkl_hash_update(hash, bytes, mkl_slh_write_address(bytes, address, key->params.hash));
}

void mkl_slh_chain_on(const mkl_slh_key *key, mkl_slh_address address, uint8_t *value,
                      unsigned steps) {
    for (; steps; steps--, address.step_or_index++) {
        mkl_hash hash;
        mkl_slh_t_begin(&hash, key, &address, 1);
        mkl_hash_update(&hash, value, key->params.n);
        mkl_hash_finish(&hash, value);
    }
}

void mkl_slh_climb(const mkl_slh_key *key, mkl_slh_address *address, uint8_t *node,
                   const uint8_t *sibling) {
    const bool on_right = address->step_or_index % 2;
    address->chain_or_height++;
    address->step_or_index /= 2;
    mkl_hash hash;
    mkl_slh_t_begin(&hash, key, address, 2);
    mkl_hash_update(&hash, on_right ? sibling : node, key->params.n);
    mkl_hash_update(&hash, on_right ? node : sibling, key->params.n);
    mkl_hash_finish(&hash, node);
}
