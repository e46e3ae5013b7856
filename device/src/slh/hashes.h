/* What the stream shares with the fast path: FIPS 205's hashes, one at a time, and its digits. */
#ifndef MKL_SLH_HASHES_H
#define MKL_SLH_HASHES_H

#include "slh/address.h"

enum {
    MKL_SLH_MAX_M = 2 * MKL_MAX_N,
    MKL_SLH_MAX_LEN = 2 * MKL_MAX_N + 3, /* and the bound on k */
};

/* In place of a context's length: the internal interface, with nothing before the message. */
#define MKL_SLH_INTERNAL (MKL_SLH_MAX_CONTEXT_BYTES + 1)

static inline unsigned mkl_slh_bytes_for(unsigned bits) {
    return (bits + 7) / 8;
}

/* Fills in what follows from the hash, n, h, d, a, k and lg_w, which is 4 or 8. */
void mkl_slh_derive(mkl_slh_params *params);

/* The hash of F and PRF. */
static inline mkl_hash_id mkl_slh_narrow_hash(const mkl_slh_params *params) {
    return mkl_slh_is_sha2(params->hash) ? MKL_SHA256 : MKL_SHAKE256;
}

/* The hash of everything but F and PRF (sections 11.1 and 11.2). */
static inline mkl_hash_id mkl_slh_wide_hash(const mkl_slh_params *params) {
    const bool is_sha512 =
        MKL_CHOSEN(MKL_SHA512) && mkl_slh_is_sha2(params->hash) && params->n > 16;
    return is_sha512 ? MKL_SHA512 : mkl_slh_narrow_hash(params);
}

void mkl_slh_start(mkl_hash *hash, mkl_hash_id id, unsigned n);
/* Starts with PK.seed, which SHA-2 pads to a block. */
void mkl_slh_start_seeded(mkl_hash *hash, mkl_hash_id id, const mkl_slh_key *key);
void mkl_slh_load_key(mkl_slh_key *key, const mkl_slh_params *params, const uint8_t *public_key);

/* Starts T_l, which wants l values next. F and PRF are T_1, and H is T_2. */
void mkl_slh_t_begin(mkl_hash *hash, const mkl_slh_key *key, const mkl_slh_address *address,
                     unsigned l);
/* Algorithm 5, chain, in place and from the hash address on. */
void mkl_slh_chain_on(const mkl_slh_key *key, mkl_slh_address address, uint8_t *value,
                      unsigned steps);
/* Turns a node into its parent, and its address too (algorithms 11 and 17, the inner loops). */
void mkl_slh_climb(const mkl_slh_key *key, mkl_slh_address *address, uint8_t *node,
                   const uint8_t *sibling);

/* What stands before the message in M' (algorithms 22 and 24). */
void mkl_slh_hash_context(mkl_hash *hash, const uint8_t *context, size_t length);
/* H_msg, which wants M' in between. `place` becomes that of the FORS key that signs the digest. */
void mkl_slh_h_msg_begin(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r);
void mkl_slh_h_msg_finish(mkl_hash *hash, const mkl_slh_key *key, const uint8_t *r,
                          uint8_t digest[MKL_SLH_MAX_M], mkl_slh_address *place);

/* Algorithm 4, base_2b: its digit i. */
uint32_t mkl_slh_base_2b(const uint8_t *bytes, unsigned b, unsigned i);
/* The leaf of FORS tree i that a digest picks, counted across all k trees. */
static inline uint32_t mkl_slh_fors_leaf(const mkl_slh_params *params, const uint8_t *digest,
                                         unsigned i) {
    return i << params->a | mkl_slh_base_2b(digest, params->a, i);
}
/* Writes n + 2 bytes: a message and its checksum (algorithm 7, lines 1 to 7). */
void mkl_slh_wots_digits(const mkl_slh_params *params, const uint8_t *message, uint8_t *digits);

#endif
