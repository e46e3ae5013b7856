/*
 * The chains of key generation on x86's SHA extensions, twelve at a time, in two teams. In each
 * turn one team makes the schedules of its next step, while the other takes its rounds from the
 * schedules that it made a turn before. Neither waits for the other, and the rounds load their
 * words two by two, where a chain that makes its own schedule as it goes must shuffle them.
 */
#ifndef MKL_OTS_SHA256_SHANI_H
#define MKL_OTS_SHA256_SHANI_H

#include "cpu/sha256_shani_turn.h" /* first, for LANES */

#include "cpu/ots_sha256_instructions.h"

#define EACH_MEMBER _Pragma("GCC unroll 6") for (unsigned member = 0; member < TEAM; member++)

enum { CHAINS_OF_A_LEAF = 2 * TEAM / LANES };
_Static_assert(BATCH_CHAINS % CHAINS_OF_A_LEAF == 0, "the teams must not run past a batch's end");

/* A chain's first step hashes its block in `at_seed`, and the others that in `on_chain`. */
typedef struct {
    reversed_block at_seed[TEAM], on_chain[TEAM];
    sums schedules[TEAM];
} team;

MKL_INLINE void take_turn(team *scheduling, const reversed_block blocks[TEAM], team *hashing,
                          const step_constants *constants, unsigned n) {
    (n == 32 ? mkl_sha256_shani_turn_32 : mkl_sha256_shani_turn_24)(
        blocks, scheduling->schedules, hashing->schedules, hashing->on_chain, constants);
}

MKL_INLINE quad reverse_bytes(quad words) {
    return (quad)_mm_shuffle_epi8((__m128i)words, (__m128i)(big_endian_places ^ 12));
}

/* The members of both teams are numbered together. This is each one's leaf, and its chain there. */
MKL_INLINE unsigned lane_of(unsigned side, unsigned member) {
    return (side * TEAM + member) % LANES;
}

MKL_INLINE unsigned chain_of(unsigned side, unsigned member) {
    return (side * TEAM + member) / LANES;
}

/* Sets word 5 for the first step of the chains from i on. It holds i, j and one byte of SEED. */
MKL_INLINE void label(reversed_block blocks[TEAM], unsigned side, unsigned i, uint8_t seed_start) {
    const uint32_t word_5 = i << 16 | MKL_SEED_STEP << 8 | seed_start;
    EACH_MEMBER {
        blocks[member].words[15 - 5] = word_5 + (chain_of(side, member) << 16);
    }
}

MKL_INLINE void form_team(team *formed, unsigned side, keys_in_hand *keys, unsigned n) {
    const quad id_words = swap_bytes(load(keys->job->id));
    EACH_MEMBER {
        quad w[4];
        place_value(w, (quad){keys->job->first + lane_of(side, member)}, keys->seed,
                    STEP_PREFIX_BYTES, n);
        reversed_block *block = &formed->at_seed[member];
        for (unsigned t = 1; t < 4; t++) {
            block->quads[3 - t] = (quad)_mm_shuffle_epi32((__m128i)w[t], 0x1b);
        }
        block->quads[3] = (quad)_mm_sha256msg1_epu32((__m128i)id_words, (__m128i)w[1]);
        formed->on_chain[member] = *block;
    }
    label(formed->at_seed, side, 0, keys->job->seed[0]);
}

MKL_INLINE void collect_ends(const team *done, unsigned side, keys_in_hand *keys, unsigned i,
                             unsigned n) {
    EACH_MEMBER {
        const uint8_t *value = done->on_chain[member].bytes + VALUE_AT;
        uint8_t *end = place_of_end(keys, lane_of(side, member), i + chain_of(side, member), n);
        _mm_storeu_si128((void *)end, (__m128i)reverse_bytes(load(value + 16)));
        _mm_storeu_si128((void *)(end + 16), (__m128i)reverse_bytes(load(value)));
    }
}

/* A block is labelled a whole turn before it is read, since a load that follows sooner stalls. */
static unsigned walk_first_chains(keys_in_hand *keys) {
    const mkl_params *params = keys->job->params;
    const unsigned n = params->n, p = params->p, steps = 1 + mkl_chain_steps(params);
    const uint8_t seed_start = keys->job->seed[0];
    const quad id_words = swap_bytes(load(keys->job->id));
    step_constants constants;
    constants.iv = load_state(sha256_iv);
    constants.after_id = four_rounds(constants.iv, &id_words, 0);
    memcpy(constants.k, sha256_k, sizeof constants.k);
    team a, b;
    form_team(&a, 0, keys, n);
    form_team(&b, 1, keys, n);

    /* Team b has no schedules yet. It hashes zeros, and its first real step replaces the result. */
    memset(b.schedules, 0, sizeof b.schedules);
    take_turn(&a, a.at_seed, &b, &constants, n);
    unsigned i = 0;
    for (; i + CHAINS_OF_A_LEAF <= p; i += CHAINS_OF_A_LEAF) {
        label(a.on_chain, 0, i, seed_start);
        label(a.at_seed, 0, i + CHAINS_OF_A_LEAF, seed_start);
        take_turn(&b, b.at_seed, &a, &constants, n);
        label(b.on_chain, 1, i, seed_start);
        label(b.at_seed, 1, i + CHAINS_OF_A_LEAF, seed_start);
        for (unsigned step = 1; step < steps; step++) {
            take_turn(&a, a.on_chain, &b, &constants, n);
            take_turn(&b, b.on_chain, &a, &constants, n);
        }
        take_turn(&a, a.at_seed, &b, &constants, n);
        collect_ends(&a, 0, keys, i, n);
        collect_ends(&b, 1, keys, i, n);
        absorb_a_full_batch(keys, i + CHAINS_OF_A_LEAF, n);
    }
    return i;
}

#endif
