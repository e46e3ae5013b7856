/*
 * One-time public keys on SHA-256, one leaf in each 32-bit lane of a vector. A chain's end goes
 * into the key's hash as the vectors that it already is. That hash's message is, in words:
 *
 *   0-3: I   4: q   5: D_PBLC and the first end's first half word   6 on: the rest of the ends
 */
#ifndef MKL_OTS_SHA256_LANES_H
#define MKL_OTS_SHA256_LANES_H

#include "cpu/xmss_sha256_lanes.h"
#include "hss/lms.h"

/* AVX-512's back end includes sha256_vectors.h first. The others have one vector. */
#ifndef VECTORS
#define VECTORS                        1
#define walk_vectors                   walk_chains
#define compress_vectors(state, block) compress((state)[0], (block)[0])
#endif

enum { KEY_LANES = LANES * VECTORS };
_Static_assert(KEY_LANES <= MKL_MAX_KEY_LANES, "");
/*
 * 8 KiB of ends. Turning from chains to the key more often costs AVX2 time. Three vectors need that
 * part of the wiped stack for their schedules.
 */
enum { BATCH_CHAINS = VECTORS == 1 ? 256 / LANES : 2 };

typedef struct {
    lane_words state[VECTORS][8];
    lane_words block[VECTORS][16];
} key_hashes;

/* Call it when each block has its word at this place. Returns the next place. */
MKL_INLINE unsigned advance(key_hashes *hashes, unsigned at) {
    if (at == 15) {
        compress_vectors(hashes->state, hashes->block);
    }
    return (at + 1) % 16;
}

MKL_INLINE unsigned absorb_constant(key_hashes *hashes, unsigned at, uint32_t word) {
    EACH_VECTOR {
        hashes->block[vector][at].all = (sha256_word){0} + word;
    }
    return advance(hashes, at);
}

MKL_INLINE void start_at_seed(chain_lanes *chains, const mkl_leaves_job *job, uint32_t first) {
    lane_words q;
    for (unsigned lane = 0; lane < LANES; lane++) {
        q.lane[lane] = first + lane;
    }
    for (unsigned k = 0; k < 8; k++) {
        const uint32_t word = k < job->params->n / 4 ? mkl_load_u32(job->seed + 4 * k) : 0;
        chains->value[k].all = (sha256_word){0} + word;
    }
    start_leaves(chains, job->id, &q);
}

static void ots_keys_lanes(const mkl_leaves_job *job, uint8_t (*keys)[MKL_MAX_N]) {
    const sha256_word zero = {0};
    const unsigned n = job->params->n, p = job->params->p;
    chain_lanes chains[VECTORS];
    key_hashes hashes;
    sha256_word carried[VECTORS];
    for (unsigned vector = 0; vector < VECTORS; vector++) {
        start_at_seed(&chains[vector], job, job->first + vector * LANES);
        start_lanes(hashes.state[vector], sha256_iv);
        memcpy(hashes.block[vector], chains[vector].fixed, sizeof chains->fixed);
        carried[vector] = zero + ((uint32_t)MKL_D_PBLC << 16);
    }

    unsigned at = FIXED_WORDS;
    for (unsigned i = 0; i < p; i += BATCH_CHAINS) {
        const unsigned count = p - i < BATCH_CHAINS ? p - i : BATCH_CHAINS;
        lane_words ends[BATCH_CHAINS * VECTORS][8];
        chains->i_and_j.all = zero + (i << 16 | MKL_SEED_STEP << 8);
        walk_vectors(chains, n, 1 + mkl_chain_steps(job->params), count, ends);
        for (unsigned c = 0; c < count; c++) {
            for (unsigned k = 0; k < n / 4; k++) {
                EACH_VECTOR {
                    const sha256_word word = ends[c * VECTORS + vector][k].all;
                    hashes.block[vector][at].all = carried[vector] | word >> 16;
                    carried[vector] = word << 16;
                }
                at = advance(&hashes, at);
            }
        }
    }
    EACH_VECTOR {
        hashes.block[vector][at].all = carried[vector] | 0x8000;
    }
    at = advance(&hashes, at);
    while (at != 14) {
        at = absorb_constant(&hashes, at, 0);
    }
    at = absorb_constant(&hashes, at, 0);
    absorb_constant(&hashes, at, 8 * (MKL_ID_BYTES + 6 + p * n));
    for (unsigned vector = 0; vector < VECTORS; vector++) {
        store_values(keys + vector * LANES, sizeof *keys, hashes.state[vector]);
    }
}

/* The members of a back end that this file supplies, with those that it includes. */
#define SHA256_IN_LANES                                                                            \
    .hash = MKL_SHA256, .lanes = LANES, .walk = walk_lanes, .ots_keys = ots_keys_lanes,            \
    .key_lanes = KEY_LANES, .slh_walk = slh_walk_lanes, .digest = digest_lanes,                    \
    .xmss_walk = xmss_walk_lanes

#endif
