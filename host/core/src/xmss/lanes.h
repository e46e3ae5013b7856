/* XMSS's hashes with n = 32 on SHA-256, one in each lane of a back end. */
#ifndef MKL_XMSS_LANES_H
#define MKL_XMSS_LANES_H

#include "cpu/backend.h"

enum { MKL_XMSS_N = 32 };
typedef uint8_t mkl_xmss_node[MKL_XMSS_N];

typedef struct {
    const mkl_backend *backend;
    const uint8_t *public_seed;
    mkl_hash_words initial, after_public_seed, after_secret_seed;
} mkl_xmss_lanes;

/* The words 3 to 6 of an address in a single tree. */
typedef struct {
    uint32_t type, leaf, chain_or_height, step_or_index;
} mkl_xmss_address;

/* `secret_seed` may be NULL, if no chain is to be started. */
void mkl_xmss_lanes_begin(mkl_xmss_lanes *lanes, const char *backend, const uint8_t *public_seed,
                          const uint8_t *secret_seed);

/* Each of these takes an element of its arrays for every lane. */
void mkl_xmss_start_chains(const mkl_xmss_lanes *lanes, mkl_xmss_chain *chains);
void mkl_xmss_walk_chains(const mkl_xmss_lanes *lanes, mkl_xmss_chain *chains, unsigned steps);
/* Algorithm 7. `parents` may be either input. */
void mkl_xmss_join(const mkl_xmss_lanes *lanes, const mkl_xmss_address *addresses,
                   mkl_xmss_node *left, mkl_xmss_node *right, mkl_xmss_node *parents);

#endif
