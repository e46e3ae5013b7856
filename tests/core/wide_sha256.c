/* The AVX-512 back end's C without its compiler flag, so that any processor can run it. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define LANES                16
#define SHA256_VECTOR_ROUNDS wide_sha256_rounds
#include "cpu/sha256_vectors.h" /* first, for VECTORS */

#include "cpu/ots_sha256_lanes.h"

/* In place of sha256_avx512_rounds.S. */
void wide_sha256_rounds(sha256_word end[VECTORS][8], const void *start, const void *blocks,
                        sha256_word rings[VECTORS][16], unsigned from, const uint32_t k[64]) {
    memcpy(end, start, VECTORS * sizeof *end);
    memcpy(rings, blocks, VECTORS * sizeof *rings);
    for (unsigned vector = 0; vector < VECTORS; vector++) {
        for (unsigned t = from; t < 64; t++) {
            if (t >= 16) {
                sha256_schedule(rings[vector], t);
            }
            sha256_round(end[vector], rings[vector][t % 16] + k[t], t);
        }
    }
}

const mkl_backend wide_sha256 = {.name = "sixteen lanes, narrow instructions", SHA256_IN_LANES};
