/*
 * SHA-256 on a processor's own instructions for it. One hash leaves the unit waiting on its own
 * results, so several take turns. A value goes from one step's state to the next step's block by
 * shuffles, and never through memory.
 *
 * The includer defines LANES, and the functions that are only declared here.
 */
#ifndef MKL_SHA256_INSTRUCTIONS_H
#define MKL_SHA256_INSTRUCTIONS_H

#include "cpu/backend.h"
#include "hash/sha256_constants.h"
#include "hss/lms.h"
#include "slh/address.h"

#define EACH_LANE _Pragma("GCC unroll 4") for (unsigned lane = 0; lane < LANES; lane++)

enum { STEP_PREFIX_BYTES = MKL_ID_BYTES + 7 }; /* I, q, i and j */

typedef uint32_t quad __attribute__((vector_size(16)));
typedef int8_t quad_bytes __attribute__((vector_size(16)));
typedef uint8_t wrapping_bytes __attribute__((vector_size(16)));
/* The working variables, in whichever order the instructions want them. */
typedef struct {
    quad first, second;
} state;

static const quad_bytes big_endian_places = {3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12};

MKL_INLINE state pack(quad abcd, quad efgh);
/* Half 0 is a to d, and half 1 is e to h. */
MKL_INLINE quad unpack(state s, unsigned half);
/* The bytes at these places in a half, read as a digest is. A negative place gives a zero. */
MKL_INLINE quad pick(state s, unsigned half, quad_bytes places);
MKL_INLINE quad swap_bytes(quad words);
/* Writes quad t of the schedule, and returns it. `last` is quad t - 1, still in its register. */
MKL_INLINE quad extend(quad w[], unsigned t, quad last);
/* Rounds 4 * t to 4 * t + 3. */
MKL_INLINE state four_rounds(state s, const quad w[], unsigned t);

MKL_INLINE quad load(const void *bytes) {
    quad words;
    memcpy(&words, bytes, sizeof words);
    return words;
}

MKL_INLINE state load_state(const uint32_t words[8]) {
    return pack(load(words), load(words + 4));
}

MKL_INLINE state load_value(const uint8_t *value) {
    return pack(swap_bytes(load(value)), swap_bytes(load(value + 16)));
}

MKL_INLINE void store_value(uint8_t *out, state value) {
    const quad high = swap_bytes(unpack(value, 0)), low = swap_bytes(unpack(value, 1));
    memcpy(out, &high, sizeof high);
    memcpy(out + 16, &low, sizeof low);
}

MKL_INLINE state add(state a, state b) {
    return (state){a.first + b.first, a.second + b.second};
}

/*
 * The quad of the schedule that is made beside each quad of rounds, if any. Rounds alone would wait
 * on their results, so the twelve are spread out. These gaps measured best on a Zen 3.
 */
static const uint8_t made_beside[16] = {0, 4, 5, 6, 7, 8, 9, 10, 0, 11, 12, 13, 14, 0, 15, 0};

/* The rounds of a block in each lane, from this quad on. The block is the start of its schedule. */
MKL_INLINE void finish(state s[LANES], quad w[LANES][16], unsigned from) {
    quad last[LANES];
    EACH_LANE {
        last[lane] = w[lane][3];
    }
#pragma GCC unroll 16
    for (unsigned t = 0; t < 16; t++) {
        EACH_LANE {
            if (made_beside[t]) {
                last[lane] = extend(w[lane], made_beside[t], last[lane]);
            }
            if (t >= from) {
                s[lane] = four_rounds(s[lane], w[lane], t);
            }
        }
    }
}

/* Absorbs `count` blocks in each lane, whose messages start `stride` bytes apart. */
static void absorb_lanes(state chained[LANES], const uint8_t *blocks, size_t stride, size_t count) {
    for (; count; count--, blocks += 64) {
        state s[LANES];
        quad w[LANES][16];
        EACH_LANE {
            s[lane] = chained[lane];
#pragma GCC unroll 4
            for (unsigned t = 0; t < 4; t++) {
                w[lane][t] = swap_bytes(load(blocks + lane * stride + 16 * t));
            }
        }
        finish(s, w, 0);
        EACH_LANE {
            chained[lane] = add(chained[lane], s[lane]);
        }
    }
}

static void absorb(uint32_t words[8], const uint8_t *blocks, size_t count) {
    state chained = load_state(words);
    for (; count; count--, blocks += 64) {
        state s = chained;
        quad w[16], last;
#pragma GCC unroll 16
        for (unsigned t = 0; t < 16; t++) {
            if (t < 4) {
                last = w[t] = swap_bytes(load(blocks + 16 * t));
            } else {
                last = extend(w, t, last);
            }
            s = four_rounds(s, w, t);
        }
        chained = add(chained, s);
    }
    const quad halves[2] = {unpack(chained, 0), unpack(chained, 1)};
    memcpy(words, halves, sizeof halves);
}

static void digest(const mkl_hash_words *start, const uint8_t *blocks, size_t count,
                   uint8_t (*digests)[MKL_MAX_N]) {
    state chained[LANES];
    EACH_LANE {
        chained[lane] = load_state(start->u32);
    }
    absorb_lanes(chained, blocks, 64 * count, count);
    EACH_LANE {
        store_value(digests[lane], chained[lane]);
    }
}

/* A quad of a message that ends in a value's n bytes, from the value's byte `from` on. */
MKL_INLINE quad part_of_value(state value, int from, unsigned n) {
    const quad_bytes at = big_endian_places + (int8_t)from;
    const quad_bytes past_end = at >= (int8_t)n;
    const quad padding = (quad)(at == (int8_t)n) & 0x80808080;
    const quad high = from < 16 ? pick(value, 0, at | (at >= 16)) : (quad){0};
    return padding | high | (from > 0 ? pick(value, 1, (at - 16) | past_end) : (quad){0});
}

/* Words 4 to 15 of a step's block. The message has `length` bytes before the value. */
MKL_INLINE void place_value(quad w[4], quad words_4_and_5, state value, unsigned length,
                            unsigned n) {
    const int start = (int)(length % 64);
    w[1] = part_of_value(value, 16 - start, n) | words_4_and_5;
    w[2] = part_of_value(value, 32 - start, n);
    w[3] = n == 32 ? part_of_value(value, 48 - start, n) : (quad){0};
    w[3] |= (quad){0, 0, 0, 8 * (length + n)};
}

MKL_INLINE void step_values(const uint8_t *id, quad q_i_j[LANES], state value[LANES], unsigned n,
                            unsigned steps) {
    const quad id_words = swap_bytes(load(id));
    const state iv = load_state(sha256_iv), after_id = four_rounds(iv, &id_words, 0);
    quad w[LANES][16];
    EACH_LANE {
        w[lane][0] = id_words;
    }
    for (; steps; steps--) {
        EACH_LANE {
            place_value(w[lane], q_i_j[lane], value[lane], STEP_PREFIX_BYTES, n);
            /* In bytes, so that j wraps round and never carries into i. */
            q_i_j[lane] = (quad)((wrapping_bytes)q_i_j[lane] + (wrapping_bytes)(quad){0, 0x100});
            value[lane] = after_id;
        }
        finish(value, w, 1);
        EACH_LANE {
            value[lane] = add(value[lane], iv);
        }
    }
}

static void walk(const mkl_params *params, const uint8_t *id, mkl_chain *chains, unsigned steps) {
    state value[LANES];
    quad q_i_j[LANES];
    EACH_LANE {
        mkl_chain *chain = &chains[lane];
        value[lane] = load_value(chain->value);
        q_i_j[lane] = (quad){chain->q, (uint32_t)chain->i << 16 | (uint32_t)chain->j << 8};
        chain->j = (uint8_t)(chain->j + steps);
    }
    if (params->n == 32) {
        step_values(id, q_i_j, value, 32, steps);
    } else {
        step_values(id, q_i_j, value, 24, steps);
    }
    EACH_LANE {
        store_value(chains[lane].value, value[lane]);
    }
}

static void slh_walk(const mkl_slh_key *key, mkl_slh_chain *chains, unsigned steps) {
    const state after_seed = load_state(key->after_seed);
    state value[LANES], after_start[LANES];
    quad w[LANES][16], address_end[LANES];
    EACH_LANE {
        uint32_t words[6];
        mkl_slh_compress(words, &chains[lane].address);
        chains[lane].address.step_or_index += steps;
        w[lane][0] = (quad){words[0], words[1], words[2], words[3]};
        address_end[lane] = (quad){words[4], words[5]};
        value[lane] = load_value(chains[lane].value);
        after_start[lane] = four_rounds(after_seed, w[lane], 0);
    }
    for (const unsigned n = key->params.n; steps; steps--) {
        EACH_LANE {
            place_value(w[lane], address_end[lane], value[lane], 64 + MKL_SLH_COMPRESSED_BYTES, n);
            address_end[lane] += (quad){0, 0x10000};
            value[lane] = after_start[lane];
        }
        finish(value, w, 1);
        EACH_LANE {
            value[lane] = add(value[lane], after_seed);
        }
    }
    EACH_LANE {
        store_value(chains[lane].value, value[lane]);
    }
}

#endif
