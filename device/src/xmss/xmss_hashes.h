/* F, H, H_msg and PRF (RFC 8391, section 5.1), at the address that the hasher holds. */
#ifndef MKL_XMSS_HASHES_H
#define MKL_XMSS_HASHES_H

#include "bytes.h"
#include "xmss/xmss_sets.h"

/* The words of an address (section 2.5). The type decides what the later ones mean. */
enum {
    MKL_XMSS_LAYER = 0,
    MKL_XMSS_TREE_HIGH = 1,
    MKL_XMSS_TREE_LOW = 2,
    MKL_XMSS_TYPE = 3,
    MKL_XMSS_LEAF = 4,
    MKL_XMSS_CHAIN_OR_HEIGHT = 5,
    MKL_XMSS_STEP_OR_INDEX = 6,
    MKL_XMSS_KEY_AND_MASK = 7,
};
enum { MKL_XMSS_OTS, MKL_XMSS_L_TREE, MKL_XMSS_HASH_TREE };
/* The number that each function puts first. The last is from SP 800-208. */
enum { MKL_XMSS_F, MKL_XMSS_H, MKL_XMSS_H_MSG, MKL_XMSS_PRF, MKL_XMSS_PRF_KEYGEN };

void mkl_xmss_set_word(mkl_xmss_hasher *hasher, unsigned word, uint32_t value);
void mkl_xmss_load_seed(mkl_xmss_hasher *hasher, const uint8_t *seed);

void mkl_xmss_start(mkl_xmss_hasher *hasher, uint8_t function, const uint8_t *key);
void mkl_xmss_update(mkl_xmss_hasher *hasher, const uint8_t *bytes, size_t length);
void mkl_xmss_finish(mkl_xmss_hasher *hasher, uint8_t *digest);

/* One step of algorithm 2 if `right` is NULL, and else algorithm 7. `out` may be either input. */
void mkl_xmss_masked_hash(mkl_xmss_hasher *hasher, const uint8_t *left, const uint8_t *right,
                          uint8_t *out);

/* Puts the two bytes of algorithm 5's checksum after the n bytes of `digits`. */
void mkl_xmss_add_checksum(uint8_t *digits, unsigned n);

static inline unsigned mkl_xmss_digit(const uint8_t *digits, unsigned chain) {
    return (chain % 2 ? digits[chain / 2] : digits[chain / 2] >> 4) & 15U;
}

#endif
