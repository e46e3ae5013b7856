/*
 * One-time public keys on a processor's own SHA-256 instructions, one leaf in each lane. The
 * includer also defines walk_first_chains().
 */
#ifndef MKL_OTS_SHA256_INSTRUCTIONS_H
#define MKL_OTS_SHA256_INSTRUCTIONS_H

#include "cpu/sha256_instructions.h"

/*
 * The ends of a batch are whole blocks for either n, so the same length is always left. Turning
 * from chains to the key after every eight costs a tenth of the time at W1.
 */
enum { BATCH_CHAINS = 96, KEY_PREFIX_BYTES = MKL_ID_BYTES + 6 };

/* Each lane's text is what is left of the batch before, and then the ends from chain `from` on. */
typedef struct {
    const mkl_leaves_job *job;
    state seed;
    unsigned from;
    state chained[LANES];
    uint8_t text[LANES][BATCH_CHAINS * MKL_MAX_N + 64];
} keys_in_hand;

/* Walks as many of the chains as it has a faster way for, and returns how many. */
static unsigned walk_first_chains(keys_in_hand *keys);

/* An end may be written with MKL_MAX_N bytes, since the next overwrites what is too much. */
MKL_INLINE uint8_t *place_of_end(keys_in_hand *keys, unsigned lane, unsigned i, unsigned n) {
    return keys->text[lane] + KEY_PREFIX_BYTES + (i - keys->from) * n;
}

/* Call it whenever the ends of the chains before `next` are in their places. */
MKL_INLINE void absorb_a_full_batch(keys_in_hand *keys, unsigned next, unsigned n) {
    if (next - keys->from == BATCH_CHAINS) {
        absorb_lanes(keys->chained, (uint8_t *)keys->text, sizeof *keys->text,
                     BATCH_CHAINS * n / 64);
        EACH_LANE {
            memcpy(keys->text[lane], keys->text[lane] + BATCH_CHAINS * n, KEY_PREFIX_BYTES);
        }
        keys->from = next;
    }
}

MKL_INLINE void walk_other_chains(keys_in_hand *keys, unsigned walked, unsigned n) {
    const mkl_leaves_job *job = keys->job;
    uint8_t id[MKL_ID_BYTES];
    memcpy(id, job->id, sizeof id); /* which no store can change, so its rounds are taken once */
    const unsigned steps = 1 + mkl_chain_steps(job->params), p = job->params->p;
    for (unsigned i = walked; i < p; i++) {
        state value[LANES];
        quad q_i_j[LANES];
        EACH_LANE {
            value[lane] = keys->seed;
            q_i_j[lane] = (quad){job->first + lane, i << 16 | MKL_SEED_STEP << 8};
        }
        step_values(id, q_i_j, value, n, steps);
        EACH_LANE {
            store_value(place_of_end(keys, lane, i, n), value[lane]);
        }
        absorb_a_full_batch(keys, i + 1, n);
    }
}

static void absorb_the_rest(keys_in_hand *keys) {
    const unsigned n = keys->job->params->n, p = keys->job->params->p;
    const unsigned end = KEY_PREFIX_BYTES + (p - keys->from) * n, blocks = (end + 8) / 64 + 1;
    for (unsigned lane = 0; lane < LANES; lane++) {
        memset(keys->text[lane] + end, 0, 64 * blocks - end);
        keys->text[lane][end] = 0x80;
        mkl_store_u32(keys->text[lane] + 64 * blocks - 4, 8 * (KEY_PREFIX_BYTES + p * n));
    }
    absorb_lanes(keys->chained, (uint8_t *)keys->text, sizeof *keys->text, blocks);
}

static void ots_keys(const mkl_leaves_job *job, uint8_t (*digests)[MKL_MAX_N]) {
    uint8_t padded_seed[MKL_MAX_N] = {0};
    memcpy(padded_seed, job->seed, job->params->n);
    keys_in_hand keys; /* an initialiser would clear all the text */
    keys.job = job;
    keys.seed = load_value(padded_seed);
    keys.from = 0;
    EACH_LANE {
        keys.chained[lane] = load_state(sha256_iv);
        memcpy(keys.text[lane], job->id, MKL_ID_BYTES);
        mkl_store_u32(keys.text[lane] + MKL_ID_BYTES, job->first + lane);
        mkl_store_u16(keys.text[lane] + MKL_ID_BYTES + 4, MKL_D_PBLC);
    }
    const unsigned walked = walk_first_chains(&keys);
    if (job->params->n == 32) {
        walk_other_chains(&keys, walked, 32);
    } else {
        walk_other_chains(&keys, walked, 24);
    }
    absorb_the_rest(&keys);
    EACH_LANE {
        store_value(digests[lane], keys.chained[lane]);
    }
}

/* The members of a back end that this file supplies, with the one that it includes. */
#define SHA256_ON_INSTRUCTIONS                                                                     \
    .hash = MKL_SHA256, .lanes = LANES, .walk = walk, .ots_keys = ots_keys, .key_lanes = LANES,    \
    .sha256_blocks = absorb, .slh_walk = slh_walk, .digest = digest

#endif
