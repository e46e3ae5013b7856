#include "xmss/signing.h"

#include "wipe.h"
#include "xmss/lanes.h"
#include "xmss/xmss_hashes.h"

enum { N = MKL_XMSS_N, CHAINS = 2 * N + 3, L_TREE_HEIGHT = 7 };

/* So that its secrets lie in the stack that its caller wipes. */
#define OWN_FRAME __attribute__((noinline))

static unsigned lanes_in_use(const mkl_xmss_lanes *lanes, uint32_t left) {
    return left < lanes->backend->lanes ? left : lanes->backend->lanes;
}

/* A leaf in each lane, so that all take the same way through their chains and their L-trees. */
static void leaf_in_each_lane(const mkl_xmss_lanes *lanes, uint32_t first, mkl_xmss_node *nodes) {
    const unsigned count = lanes->backend->lanes;
    mkl_xmss_node waiting[L_TREE_HEIGHT + 1][MKL_MAX_LANES];
    mkl_xmss_chain chains[MKL_MAX_LANES];
    mkl_xmss_address addresses[MKL_MAX_LANES];
    for (uint32_t chain = 0; chain < CHAINS; chain++) {
        for (unsigned lane = 0; lane < count; lane++) {
            chains[lane] = (mkl_xmss_chain){.leaf = first + lane, .chain = chain};
        }
        mkl_xmss_start_chains(lanes, chains);
        mkl_xmss_walk_chains(lanes, chains, MKL_XMSS_LAST_STEP);
        for (unsigned lane = 0; lane < count; lane++) {
            memcpy(nodes[lane], chains[lane].value, N);
        }
        /* Algorithm 8, in the order that the streaming verifier takes. */
        uint32_t height = 0;
        for (uint32_t at = chain; at % 2 || (chain == CHAINS - 1 && at); at /= 2, height++) {
            if (at % 2) {
                for (unsigned lane = 0; lane < count; lane++) {
                    addresses[lane] =
                        (mkl_xmss_address){MKL_XMSS_L_TREE, first + lane, height, at / 2};
                }
                mkl_xmss_join(lanes, addresses, waiting[height], nodes, nodes);
            }
        }
        memcpy(waiting[height], nodes, count * sizeof *nodes);
    }
}

OWN_FRAME static void make_leaves(const char *backend, const uint8_t *public_seed,
                                  const uint8_t *secret_seed, uint32_t first, uint32_t count,
                                  uint8_t *leaves) {
    mkl_xmss_lanes lanes;
    mkl_xmss_lanes_begin(&lanes, backend, public_seed, secret_seed);
    for (uint32_t done = 0, more; done < count; done += more) {
        mkl_xmss_node nodes[MKL_MAX_LANES];
        more = lanes_in_use(&lanes, count - done);
        leaf_in_each_lane(&lanes, first + done, nodes);
        memcpy(leaves + (size_t)done * N, nodes, more * sizeof *nodes);
    }
}

void mkl_xmss_leaves(const char *backend, const uint8_t *public_seed, const uint8_t *secret_seed,
                     uint32_t first, uint32_t count, uint8_t *leaves) {
    make_leaves(backend, public_seed, secret_seed, first, count, leaves);
    mkl_wipe_stack();
}

void mkl_xmss_parents(const char *backend, const uint8_t *public_seed, uint32_t height,
                      uint32_t first, uint32_t count, const uint8_t *children, uint8_t *parents) {
    mkl_xmss_lanes lanes;
    mkl_xmss_node left[MKL_MAX_LANES] = {0}, right[MKL_MAX_LANES] = {0};
    mkl_xmss_address addresses[MKL_MAX_LANES] = {0};
    mkl_xmss_lanes_begin(&lanes, backend, public_seed, NULL);
    for (uint32_t done = 0, more; done < count; done += more) {
        more = lanes_in_use(&lanes, count - done);
        for (unsigned lane = 0; lane < more; lane++, children += 2 * N) {
            addresses[lane] =
                (mkl_xmss_address){MKL_XMSS_HASH_TREE, 0, height, first + done + lane};
            memcpy(left[lane], children, N);
            memcpy(right[lane], children + N, N);
        }
        mkl_xmss_join(&lanes, addresses, left, right, left);
        memcpy(parents + (size_t)done * N, left, more * sizeof *left);
    }
}

/* Every chain goes to its end, and its value is copied out as it passes its digit. */
OWN_FRAME static void sign_digest(const char *backend, const uint8_t *public_seed,
                                  const uint8_t *secret_seed, uint32_t leaf, const uint8_t *digest,
                                  uint8_t *values) {
    mkl_xmss_lanes lanes;
    uint8_t digits[N + 2];
    mkl_xmss_lanes_begin(&lanes, backend, public_seed, secret_seed);
    memcpy(digits, digest, N);
    mkl_xmss_add_checksum(digits, N);
    for (uint32_t done = 0, more; done < CHAINS; done += more) {
        mkl_xmss_chain chains[MKL_MAX_LANES];
        more = lanes_in_use(&lanes, CHAINS - done);
        for (unsigned lane = 0; lane < MKL_MAX_LANES; lane++) {
            chains[lane] = (mkl_xmss_chain){.leaf = leaf, .chain = done + lane};
        }
        mkl_xmss_start_chains(&lanes, chains);
        for (unsigned step = 0; step <= MKL_XMSS_LAST_STEP; step++) {
            if (step) {
                mkl_xmss_walk_chains(&lanes, chains, 1);
            }
            for (unsigned lane = 0; lane < more; lane++) {
                if (mkl_xmss_digit(digits, done + lane) == step) {
                    memcpy(values + (size_t)(done + lane) * N, chains[lane].value, N);
                }
            }
        }
    }
}

void mkl_xmss_sign_digest(const char *backend, const uint8_t *public_seed,
                          const uint8_t *secret_seed, uint32_t leaf, const uint8_t *digest,
                          uint8_t *values) {
    sign_digest(backend, public_seed, secret_seed, leaf, digest, values);
    mkl_wipe_stack();
}

size_t mkl_xmss_stream_bytes(void) {
    return sizeof(mkl_xmss_stream);
}
