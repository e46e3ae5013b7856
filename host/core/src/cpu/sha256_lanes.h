/*
 * SHA-256 chains, one in each 32-bit lane of a vector. The includer defines LANES, and its
 * compiler flags choose the instructions. It may supply faster rounds as SHA256_ROUNDS_FROM.
 *
 * A step's block is, in words:
 *
 *   0-3: I   4: q   5: i, j and the value's first byte   6 on: the rest, 0x80, zeros   15: length
 */
#ifndef MKL_SHA256_LANES_H
#define MKL_SHA256_LANES_H

#include "bytes.h"
#include "cpu/backend.h"

#include <arpa/inet.h>

#if LANES == 1
typedef uint32_t sha256_word;
#else
typedef uint32_t sha256_word __attribute__((vector_size(4 * LANES)));
#endif
#include "hash/sha256_rounds.h"

#define EACH_WORD   _Pragma("GCC unroll 8") for (unsigned k = 0; k < 8; k++)
#define EACH_VECTOR _Pragma("GCC unroll 3") for (unsigned vector = 0; vector < VECTORS; vector++)

enum { FIXED_WORDS = 5 };
/*
 * Unrolled to the end, AVX2's step overflows a processor's cache of decoded instructions, and a
 * scalar chain's first step takes nearly twice as long on a Zen 5.
 */
#if defined(__x86_64__) && LANES < 16
enum { LOOP_FROM = 16 };
#else
enum { LOOP_FROM = 64 };
#endif

typedef union {
    sha256_word all;
    uint32_t lane[LANES];
} lane_words;

/* Each lane's value starts a record of `size` bytes, such as a chain. */
MKL_INLINE void load_values(lane_words value[8], const void *records, size_t size) {
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (unsigned k = 0; k < 8; k++) {
            value[k].lane[lane] = mkl_load_u32((const uint8_t *)records + lane * size + 4 * k);
        }
    }
}

MKL_INLINE void store_values(void *records, size_t size, const lane_words value[8]) {
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (unsigned k = 0; k < 8; k++) {
            /* mkl_store_u32() in a loop is vectorised byte by byte, at several times the cost. */
            uint32_t word = htonl(value[k].lane[lane]);
            memcpy((uint8_t *)records + lane * size + 4 * k, &word, sizeof word);
        }
    }
}

typedef struct {
    sha256_word fixed[FIXED_WORDS];
    sha256_word after_fixed[8];
    lane_words i_and_j;
    lane_words value[8];
} chain_lanes;

/* Takes the rounds that see only I and q, which are the same for all chains of a leaf. */
MKL_INLINE void start_leaves(chain_lanes *lanes, const uint8_t *id, const lane_words *q) {
    for (unsigned t = 0; t < 4; t++) {
        lanes->fixed[t] = (sha256_word){0} + mkl_load_u32(id + 4 * t);
    }
    lanes->fixed[4] = q->all;
    EACH_WORD {
        lanes->after_fixed[k] = (sha256_word){0} + sha256_iv[k];
    }
    sha256_rounds(lanes->after_fixed, lanes->fixed, 0, FIXED_WORDS);
}

/* Rounds `from` to 63, from the code of sixteen. `from` is 16, 32, 48 or 64. */
MKL_INLINE void rounds_in_a_loop(sha256_word v[8], sha256_word w[16], const uint32_t k[64],
                                 unsigned from) {
#pragma GCC unroll 1
    for (unsigned done = from; done < 64; done += 16) {
#pragma GCC unroll 16
        for (unsigned t = 0; t < 16; t++) {
            sha256_schedule(w, t);
            sha256_round(v, w[t] + k[done + t], t);
        }
    }
}

MKL_INLINE void other_rounds(sha256_word v[8], const sha256_word block[16]) {
#ifdef SHA256_ROUNDS_FROM
    SHA256_ROUNDS_FROM(v, block, FIXED_WORDS);
#else
    sha256_word w[16];
#pragma GCC unroll 16
    for (unsigned t = 0; t < 16; t++) {
        w[t] = block[t];
    }
    const uint32_t *k = sha256_k;
#if defined(__AVX2__) && LANES > 1 || defined(__arm__)
    /* GCC builds a constant that it knows in two instructions or more. Hidden, it is one load. */
    __asm__ volatile("" : "+r"(k));
#endif
#pragma GCC unroll 64
    for (unsigned t = FIXED_WORDS; t < LOOP_FROM; t++) {
        if (t >= 16) {
            sha256_schedule(w, t);
        }
        sha256_round(v, w[t % 16] + k[t], t);
    }
    rounds_in_a_loop(v, w, k, LOOP_FROM);
#endif
}

/* Writes the words of a step's block that are the same all along a chain. */
MKL_INLINE void frame_block(sha256_word block[16], const chain_lanes *lanes, unsigned value_words) {
    const sha256_word zero = {0};
#pragma GCC unroll 16
    for (unsigned t = 0; t < 15; t++) {
        block[t] = t < FIXED_WORDS ? lanes->fixed[t] : zero;
    }
    block[15] = zero + 8 * (23 + 4 * value_words);
}

MKL_INLINE void place_value(sha256_word block[16], sha256_word i_and_j, const sha256_word value[8],
                            unsigned value_words) {
    sha256_word carried = i_and_j;
#pragma GCC unroll 8
    for (unsigned k = 0; k < value_words; k++) {
        block[FIXED_WORDS + k] = carried | value[k] >> 24;
        carried = value[k] << 8;
    }
    block[FIXED_WORDS + value_words] = carried | 0x80;
}

MKL_INLINE void walk_chain(const chain_lanes *lanes, sha256_word i_and_j, unsigned value_words,
                           unsigned steps, lane_words end[8]) {
    sha256_word block[16];
    sha256_word v[8];
    sha256_word value[8];
    EACH_WORD {
        value[k] = lanes->value[k].all;
    }
    frame_block(block, lanes, value_words);
    const sha256_word i = i_and_j & 0xffff0000;

    for (sha256_word j = i_and_j; steps; steps--, j += 0x100) {
        place_value(block, i | (j & 0xff00), value, value_words);
        EACH_WORD {
            v[k] = lanes->after_fixed[k];
        }
        other_rounds(v, block);
#pragma GCC unroll 8
        for (unsigned k = 0; k < value_words; k++) {
            value[k] = v[k] + sha256_iv[k];
        }
    }
    EACH_WORD {
        end[k].all = value[k];
    }
}

/*
 * Walks `count` chains in each lane, numbered from its i on, which all start from its value. Short
 * chains thus share the setting up of the constants. Each n has a copy, with constant padding.
 */
#ifdef __x86_64__
__attribute__((noinline)) /* inlined, a scalar W1 leaf takes a quarter longer */
#endif
static void
walk_chains(const chain_lanes *restrict lanes, unsigned n, unsigned steps, unsigned count,
            lane_words (*restrict ends)[8]) {
    if (n == 32) {
        for (unsigned c = 0; c < count; c++) {
            walk_chain(lanes, lanes->i_and_j.all + (c << 16), 8, steps, ends[c]);
        }
    } else {
        for (unsigned c = 0; c < count; c++) {
            walk_chain(lanes, lanes->i_and_j.all + (c << 16), 6, steps, ends[c]);
        }
    }
}

static void walk_lanes(const mkl_params *params, const uint8_t *id, mkl_chain *chains,
                       unsigned steps) {
    chain_lanes lanes;
    lane_words q, end[8];
    for (unsigned lane = 0; lane < LANES; lane++) {
        const mkl_chain *chain = &chains[lane];
        q.lane[lane] = chain->q;
        lanes.i_and_j.lane[lane] = (uint32_t)chain->i << 16 | (uint32_t)chain->j << 8;
    }
    load_values(lanes.value, chains, sizeof *chains);
    start_leaves(&lanes, id, &q);
    walk_chains(&lanes, params->n, steps, 1, &end);
    for (unsigned lane = 0; lane < LANES; lane++) {
        chains[lane].j = (uint8_t)(chains[lane].j + steps);
    }
    store_values(chains, sizeof *chains, end);
}

#endif
