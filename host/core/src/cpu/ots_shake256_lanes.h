/*
 * One-time public keys on SHAKE256, one leaf in each 64-bit lane of a vector. A chain's end goes
 * into the key's sponge as the vectors that it already is. The message is, in little-endian words:
 *
 *   0-1: I   2: q, D_PBLC and the first end's first two bytes   3 on: the rest of the ends
 */
#ifndef MKL_OTS_SHAKE256_LANES_H
#define MKL_OTS_SHAKE256_LANES_H

#include "cpu/slh_shake256_lanes.h"
#include "hss/lms.h"

static void ots_keys_lanes(const mkl_leaves_job *job, uint8_t (*keys)[MKL_MAX_N]) {
    const keccak_word zero = {0};
    const unsigned n = job->params->n;
    lane_words q, seed[4] = {0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        q.lane[lane] = q_and_label(job->first + lane, 0);
    }
    for (unsigned k = 0; k < n / 8; k++) {
        seed[k].all += mkl_load_le64(job->seed + 8 * k);
    }
    chain_lanes chains = {.j.all = zero + MKL_SEED_STEP * J_ONE};
    sponges state = {.all = {zero + mkl_load_le64(job->id), zero + mkl_load_le64(job->id + 8)}};

    unsigned at = 2;
    keccak_word carried = q.all | q_and_label(0, MKL_D_PBLC);
    for (unsigned i = 0; i < job->params->p; i++) {
        chains.q_i.all = q.all | q_and_label(0, i);
#pragma GCC unroll 4
        for (unsigned k = 0; k < 4; k++) {
            chains.value[k].all = seed[k].all;
        }
        take_steps(job->id, &chains, n, 1 + mkl_chain_steps(job->params));
        for (unsigned k = 0; k < n / 8; k++) {
            state.all[at] ^= carried | chains.value[k].all << 48;
            carried = chains.value[k].all >> 16;
            if (++at == RATE_WORDS) {
                permute(&state);
                at = 0;
            }
        }
    }
    state.all[at] ^= carried | UINT64_C(0x1f) << 48;
    state.all[RATE_WORDS - 1] ^= UINT64_C(0x80) << 56;
    permute(&state);
    store_values(keys, sizeof *keys, state.word, 4);
}

/* The members of a back end that this file supplies, with those that it includes. */
#define SHAKE256_IN_LANES                                                                          \
    .hash = MKL_SHAKE256, .lanes = LANES, .walk = walk_lanes, .ots_keys = ots_keys_lanes,          \
    .key_lanes = LANES, .slh_walk = slh_walk_lanes, .digest = digest_lanes

#endif
