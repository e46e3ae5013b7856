/*
 * Key generation's SHA-256 on three vectors of lanes, which take each round in turn. A round waits
 * for the one before it, so a single vector leaves a Zen 5 idle for a third of the time. The
 * includer names the function that takes the rounds as SHA256_VECTOR_ROUNDS.
 */
#ifndef MKL_SHA256_VECTORS_H
#define MKL_SHA256_VECTORS_H

#include "cpu/sha256_lanes.h"

#define VECTORS 3

/*
 * Rounds `from` to 63, as sha256_rounds() takes them; `from` is 0 or FIXED_WORDS. For each vector,
 * `start` has eight words and `blocks` sixteen. `rings` is room for the schedules. All four arrays
 * are aligned as vectors.
 */
void SHA256_VECTOR_ROUNDS(sha256_word end[VECTORS][8], const void *start, const void *blocks,
                          sha256_word rings[VECTORS][16], unsigned from, const uint32_t k[64]);
_Static_assert(FIXED_WORDS == 5, "sha256_avx512_rounds.S has this number too");

/* Inlined, this and walk_vectors() would together pass the end of the stack that is wiped. */
static __attribute__((noinline)) void compress_vectors(lane_words state[VECTORS][8],
                                                       lane_words block[VECTORS][16]) {
    sha256_word v[VECTORS][8], rings[VECTORS][16];
    SHA256_VECTOR_ROUNDS(v, state, block, rings, 0, sha256_k);
    EACH_VECTOR {
        EACH_WORD {
            state[vector][k].all += v[vector][k];
        }
    }
}

/* Between steps, `v` is each chain's value less the IV, as the rounds leave it. */
typedef struct {
    sha256_word after_fixed[VECTORS][8], block[VECTORS][16];
    sha256_word v[VECTORS][8], rings[VECTORS][16];
} chain_vectors;

MKL_INLINE void step_vectors(chain_vectors *all, uint32_t i_and_j, unsigned value_words) {
    EACH_VECTOR {
        sha256_word value[8];
        EACH_WORD {
            value[k] = all->v[vector][k] + sha256_iv[k];
        }
        place_value(all->block[vector], (sha256_word){0} + i_and_j, value, value_words);
    }
    SHA256_VECTOR_ROUNDS(all->v, all->after_fixed, all->block, all->rings, FIXED_WORDS, sha256_k);
}

/* As walk_chains(), with all lanes at the first one's i and j. The vectors' ends alternate. */
static __attribute__((noinline)) void walk_vectors(const chain_lanes lanes[VECTORS], unsigned n,
                                                   unsigned steps, unsigned count,
                                                   lane_words (*ends)[8]) {
    const uint32_t start = lanes->i_and_j.lane[0];
    chain_vectors all;
    for (unsigned vector = 0; vector < VECTORS; vector++) {
        frame_block(all.block[vector], &lanes[vector], n / 4);
        EACH_WORD {
            all.after_fixed[vector][k] = lanes[vector].after_fixed[k];
        }
    }
    for (unsigned c = 0; c < count; c++) {
        const uint32_t i = (start & 0xffff0000) + (c << 16);
        EACH_VECTOR {
            EACH_WORD {
                all.v[vector][k] = lanes[vector].value[k].all - sha256_iv[k];
            }
        }
        for (uint32_t step = 0, j = start; step < steps; step++, j += 0x100) {
            if (n == 32) {
                step_vectors(&all, i | (j & 0xff00), 8);
            } else {
                step_vectors(&all, i | (j & 0xff00), 6);
            }
        }
        EACH_VECTOR {
            EACH_WORD {
                ends[c * VECTORS + vector][k].all = all.v[vector][k] + sha256_iv[k];
            }
        }
    }
}

#endif
