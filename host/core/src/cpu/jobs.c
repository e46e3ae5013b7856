#include "cpu/jobs.h"

#include "cpu/nodes.h"
#include "hss/lms.h"

static void start_at_seed(mkl_chain *chain, const uint8_t *seed, unsigned n) {
    memcpy(chain->value, seed, n);
    chain->j = MKL_SEED_STEP;
}

/* Algorithm 1, from the ends of the chains on. */
static void finish_leaf(const mkl_leaves_job *job, uint32_t q, const uint8_t *y, uint8_t *leaf) {
    mkl_hash public_key;
    mkl_hash_begin(&public_key, job->params, job->id, q, MKL_D_PBLC);
    mkl_hash_update(&public_key, y, job->params->p * job->params->n);
    mkl_hash_finish(&public_key, leaf);
    mkl_lms_leaf(job->params, job->id, q, leaf, leaf);
}

/*
 * All chains are equally long, so the lanes take them in order, across leaves. Inlined, `y` would
 * push the other path's secrets toward the end of the stack that is wiped.
 */
static __attribute__((noinline)) void chain_to_a_lane(const mkl_backend *backend,
                                                      const mkl_leaves_job *job, uint8_t *leaves) {
    const mkl_params *params = job->params;
    const uint32_t end = job->first + job->count;
    mkl_chain chains[MKL_MAX_LANES] = {0};
    uint8_t y[MKL_MAX_P * MKL_MAX_N];
    mkl_chain start = {0};
    start_at_seed(&start, job->seed, params->n);

    for (uint32_t q = job->first, i = 0; q < end;) {
        unsigned busy = 0;
        for (; busy < backend->lanes && q < end; busy++) {
            chains[busy] = start;
            chains[busy].q = q;
            chains[busy].i = (uint16_t)i;
            if (++i == params->p) {
                i = 0;
                q++;
            }
        }
        backend->walk(params, job->id, chains, 1 + mkl_chain_steps(params));
        for (const mkl_chain *chain = chains; chain < chains + busy; chain++) {
            /* A constant length needs no call; the next chain overwrites what is too much. */
            memcpy(y + chain->i * params->n, chain->value, MKL_MAX_N);
            if (chain->i == params->p - 1) {
                finish_leaf(job, chain->q, y, leaves + (size_t)(chain->q - job->first) * params->n);
            }
        }
    }
}

static void leaf_to_a_lane(const mkl_backend *backend, const mkl_leaves_job *job, uint8_t *leaves) {
    uint8_t keys[MKL_MAX_KEY_LANES][MKL_MAX_N];
    backend->ots_keys(job, keys);
    mkl_node_row row = {job->params, job->id, mkl_leaf_count(job->params) + job->first,
                        backend->key_lanes};
    mkl_hash_leaves(backend, &row, (const uint8_t *)keys, leaves);
}

/* Leaves that are too few to fill the lanes still have enough chains to do so. */
void mkl_run_leaves(const mkl_backend *backend, const mkl_leaves_job *job, uint8_t *leaves) {
    mkl_leaves_job rest = *job;
    while (backend->ots_keys && rest.count >= backend->key_lanes) {
        leaf_to_a_lane(backend, &rest, leaves);
        leaves += (size_t)backend->key_lanes * job->params->n;
        rest.first += backend->key_lanes;
        rest.count -= backend->key_lanes;
    }
    chain_to_a_lane(backend, &rest, leaves);
}

static unsigned steps_on(const mkl_chains_job *job, unsigned i) {
    return (unsigned)(job->stops[i] - job->starts[i]) + (job->seed ? 1 : 0);
}

/* Orders the chains that have steps to take, longest first. Their lengths are public. */
static unsigned order_by_length(const mkl_chains_job *job, uint16_t *order) {
    const unsigned longest = 1 + mkl_chain_steps(job->params);
    uint16_t place[257] = {0};
    for (unsigned i = 0; i < job->params->p; i++) {
        place[steps_on(job, i)]++;
    }
    uint16_t longer = 0;
    for (unsigned steps = longest + 1; steps-- > 0;) {
        uint16_t count = place[steps];
        place[steps] = longer;
        longer += count;
    }
    unsigned with_steps = place[0];
    for (uint16_t i = 0; i < job->params->p; i++) {
        order[place[steps_on(job, i)]++] = i;
    }
    return with_steps;
}

static void start_chain(mkl_chain *chain, const mkl_chains_job *job, const uint8_t *ends,
                        uint16_t i) {
    const unsigned n = job->params->n;
    chain->q = job->q;
    chain->i = i;
    if (job->seed) {
        start_at_seed(chain, job->seed, n);
    } else {
        memcpy(chain->value, ends + i * n, n);
        chain->j = job->starts[i];
    }
}

/* A lane that finishes takes the longest chain left, so that all lanes end at about one time. */
void mkl_run_chains(const mkl_backend *backend, const mkl_chains_job *job, uint8_t *ends) {
    const unsigned n = job->params->n;
    mkl_chain chains[MKL_MAX_LANES] = {0};
    unsigned steps_left[MKL_MAX_LANES] = {0};
    uint16_t order[MKL_MAX_P] = {0};
    const unsigned count = order_by_length(job, order);
    if (job->values) {
        /* For a chain with no step to take, this is its end already. */
        memmove(ends, job->values, job->params->p * n);
    }

    for (unsigned started = 0, finished = 0; finished < count;) {
        unsigned steps = UINT16_MAX;
        for (unsigned lane = 0; lane < backend->lanes; lane++) {
            if (steps_left[lane] == 0 && started < count) {
                start_chain(&chains[lane], job, ends, order[started]);
                steps_left[lane] = steps_on(job, order[started++]);
            }
            if (steps_left[lane] && steps_left[lane] < steps) {
                steps = steps_left[lane];
            }
        }
        backend->walk(job->params, job->id, chains, steps);
        for (unsigned lane = 0; lane < backend->lanes; lane++) {
            if (steps_left[lane] && (steps_left[lane] -= steps) == 0) {
                memcpy(ends + chains[lane].i * n, chains[lane].value, n);
                finished++;
            }
        }
    }
}
