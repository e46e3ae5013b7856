/* ADRS (FIPS 205, sections 4.2, 4.3 and 11.2). */
#ifndef MKL_SLH_ADDRESS_H
#define MKL_SLH_ADDRESS_H

#include "hash/words.h"
#include <merklink/slh_stream.h>

enum {
    MKL_WOTS_HASH,
    MKL_WOTS_PK,
    MKL_TREE,
    MKL_FORS_TREE,
    MKL_FORS_ROOTS,
    MKL_WOTS_PRF,
    MKL_FORS_PRF
};

enum { MKL_SLH_ADDRESS_BYTES = 32, MKL_SLH_COMPRESSED_BYTES = 22 };

/* A build with one family of sets knows the answer, and leaves out the other family's code. */
static inline bool mkl_slh_is_sha2(mkl_hash_id hash) {
    return !MKL_CHOSEN(MKL_SHAKE256) || (MKL_CHOSEN(MKL_SHA256) && hash == MKL_SHA256);
}

/* setTypeAndClear, and the last three words. `place` gives the layer, the tree and the key pair. */
static inline mkl_slh_address mkl_slh_at(const mkl_slh_address *place, uint32_t type,
                                         uint32_t chain_or_height, uint32_t step_or_index) {
    return (mkl_slh_address){
        place->tree,     place->layer, type, type == MKL_TREE ? 0 : place->key_pair,
        chain_or_height, step_or_index};
}

/* Moves to the key pair that signs this tree's root (algorithm 12, lines 7 to 10). */
static inline void mkl_slh_next_layer(mkl_slh_address *place, const mkl_slh_params *params) {
    place->layer++;
    place->key_pair = (uint32_t)place->tree & ((1U << params->h_prime) - 1);
    place->tree >>= params->h_prime;
}

/* ADRSc as big-endian words. The last is half empty. */
static inline void mkl_slh_compress(uint32_t words[6], const mkl_slh_address *address) {
    words[0] = address->layer << 24 | (uint32_t)(address->tree >> 40);
    words[1] = (uint32_t)(address->tree >> 8);
    words[2] = (uint32_t)address->tree << 24 | address->type << 16 | address->key_pair >> 16;
    words[3] = address->key_pair << 16 | address->chain_or_height >> 16;
    words[4] = address->chain_or_height << 16 | address->step_or_index >> 16;
    words[5] = address->step_or_index << 16;
}

/* Writes ADRSc for a SHA2 set and ADRS for a SHAKE set, and returns its length. */
static inline unsigned mkl_slh_write_address(uint8_t *out, const mkl_slh_address *address,
                                             mkl_hash_id hash) {
    const bool compressed = mkl_slh_is_sha2(hash);
    uint8_t *tree = out + (compressed ? 1 : 8);
    uint8_t *last_words = out + (compressed ? 10 : 20);
    if (compressed) {
        out[0] = (uint8_t)address->layer;
        out[9] = (uint8_t)address->type;
    } else {
        mkl_word_store(out, address->layer);
        mkl_word_store(out + 4, 0);
        mkl_word_store(out + 16, address->type);
    }
    mkl_word_store(tree, (uint32_t)(address->tree >> 32));
    mkl_word_store(tree + 4, (uint32_t)address->tree);
    mkl_word_store(last_words, address->key_pair);
    mkl_word_store(last_words + 4, address->chain_or_height);
    mkl_word_store(last_words + 8, address->step_or_index);
    return compressed ? MKL_SLH_COMPRESSED_BYTES : MKL_SLH_ADDRESS_BYTES;
}

#endif
