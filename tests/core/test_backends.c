/* Every back end agrees with portable C, and the engine refuses unsound jobs. */
#include "cpu/jobs.h"
#include "cpu/nodes.h"
#include "hss/lms.h"
#include "support.h"
#include "xmss/signing.h"
#include <merklink/sha256_hook.h>

extern const mkl_backend wide_sha256, wide_shake256;

static uint8_t id[MKL_ID_BYTES];
static uint8_t seed[MKL_MAX_N];

/* The counts fall short of the lanes, fill them, and fill them twice with a leaf to spare. */
static void agrees_on_leaves(const mkl_backend *backend, const mkl_params *params) {
    enum { MOST = 2 * MKL_MAX_KEY_LANES + 1 };
    const uint32_t lanes = mkl_leaves_to_fill(backend);
    const uint32_t counts[] = {1, lanes, lanes - 1, 2 * lanes + 1};
    /* W8's chains are long, and differ from W4's in nothing else. */
    const size_t tried = params->w == 8 ? 2 : COUNT(counts);
    const uint32_t most = counts[tried - 1];
    mkl_leaves_job job = {params, id, seed, random_below(mkl_leaf_count(params) - most), most};
    uint8_t expected[MOST * MKL_MAX_N] = {0};
    mkl_run_leaves(&mkl_portable, &job, expected);
    for (size_t i = 0; i < tried; i++) {
        static const uint8_t untouched[sizeof expected];
        uint8_t got[sizeof expected] = {0};
        const size_t length = (size_t)counts[i] * params->n;
        job.count = counts[i];
        mkl_run_leaves(backend, &job, got);
        CHECK(memcmp(got, expected, length) == 0);
        CHECK(memcmp(got + length, untouched, sizeof got - length) == 0);
    }
}

/* Every count, so that the last turn has each number of busy lanes. */
static void agrees_on_nodes(const mkl_backend *backend, const mkl_params *params) {
    enum { MOST = 2 * MKL_MAX_LANES + 1 };
    const size_t n = params->n;
    uint8_t children[2 * MOST * MKL_MAX_N];
    uint8_t expected[MOST * MKL_MAX_N] = {0};
    random_bytes(children, sizeof children);
    mkl_node_row row = {params, id, 1 + random_below(mkl_leaf_count(params) - MOST), 0};
    while (row.count <= 2 * backend->lanes) {
        const uint8_t *left = children + 2 * n * row.count;
        mkl_lms_interior(params, id, row.first + row.count, left, left + n,
                         expected + n * row.count);
        row.count++;
        uint8_t got[sizeof expected] = {0};
        mkl_join_nodes(backend, &row, children, got);
        CHECK(memcmp(got, expected, sizeof got) == 0);
    }
}

static void agrees_on_chains(const mkl_backend *backend, const mkl_params *params, bool from_seed) {
    uint8_t starts[MKL_MAX_P];
    uint8_t stops[MKL_MAX_P];
    uint8_t values[MKL_MAX_P * MKL_MAX_N];
    random_bytes(values, sizeof values);
    for (unsigned i = 0; i < params->p; i++) {
        stops[i] = (uint8_t)random_below(1U << params->w);
        starts[i] = from_seed ? 0 : (uint8_t)random_below(stops[i] + 1U);
    }
    mkl_chains_job job = {params,
                          id,
                          from_seed ? seed : NULL,
                          from_seed ? NULL : values,
                          starts,
                          stops,
                          random_below(mkl_leaf_count(params))};
    uint8_t expected[sizeof values] = {0};
    uint8_t got[sizeof values] = {0};
    mkl_run_chains(&mkl_portable, &job, expected);
    mkl_run_chains(backend, &job, got);
    CHECK(memcmp(got, expected, sizeof got) == 0);
}

static void agrees_on_blocks(mkl_sha256_blocks *blocks) {
    uint8_t message[1 + 10 * 64];
    uint32_t expected[8], got[8];
    const size_t count = 1 + random_below(10);
    random_bytes(message, sizeof message);
    random_bytes((uint8_t *)expected, sizeof expected);
    memcpy(got, expected, sizeof got);
    mkl_sha256_software(expected, message + 1, count);
    blocks(got, message + 1, count);
    CHECK(memcmp(got, expected, sizeof got) == 0);
}

static void agrees_with_portable(const mkl_backend *backend) {
    printf("%s\n", backend->name);
    for (unsigned run = 0; run < 4; run++) {
        for (unsigned w = 1; w <= 8; w *= 2) {
            mkl_params params = params_of(run, 25, w);
            for (unsigned round = 0; params.hash == backend->hash && round < (w == 8 ? 1 : 3);
                 round++) {
                random_bytes(id, sizeof id);
                random_bytes(seed, sizeof seed);
                if (round == 0) {
                    agrees_on_leaves(backend, &params);
                    agrees_on_nodes(backend, &params);
                }
                agrees_on_chains(backend, &params, true);
                agrees_on_chains(backend, &params, false);
                agrees_on_blocks(backend->sha256_blocks ? backend->sha256_blocks : mkl_sha256_hook);
            }
        }
    }
}

/* Five leaves are more than the lanes of a processor's own instructions. */
static void agrees_on_xmss(const mkl_backend *backend) {
    static const uint8_t public_seed[32] = {1, 2, 3};
    uint8_t expected[5 * 32], got[5 * 32];
    mkl_xmss_leaves(mkl_portable.name, public_seed, seed, 1021, 5, expected);
    mkl_xmss_leaves(backend->name, public_seed, seed, 1021, 5, got);
    CHECK(memcmp(got, expected, sizeof got) == 0);
}

static void collect(void *writer, const uint8_t *leaves, uint32_t count) {
    mkl_write(writer, leaves, (size_t)count * 32);
}

static void threads_keep_the_leaves_in_order(const mkl_engine *engine) {
    enum { LEAVES = 301 };
    static uint8_t expected[LEAVES * 32];
    static uint8_t got[LEAVES * 32];
    mkl_params params = params_of(0, 10, 2);
    mkl_leaves_job job = {&params, id, seed, 1024 - LEAVES, LEAVES};
    mkl_writer writer = {.out = got};
    mkl_run_leaves(&mkl_portable, &job, expected);
    CHECK(engine->leaves(engine, &job, collect, &writer) == MKL_OK);
    CHECK(writer.length == sizeof got && memcmp(got, expected, sizeof got) == 0);
}

static void unsound_jobs_are_refused(const mkl_engine *engine) {
    mkl_params params = params_of(0, 5, 4);
    const mkl_leaves_job leaves[] = {
        {&params, id, seed, 0, 0}, {&params, id, seed, 31, 2}, {&params, id, seed, 2, UINT32_MAX}};
    for (size_t i = 0; i < COUNT(leaves); i++) {
        CHECK(engine->leaves(engine, &leaves[i], collect, NULL) == MKL_ERR_ARGUMENT);
    }
    static uint8_t values[MKL_MAX_P * MKL_MAX_N];
    const uint8_t zero[MKL_MAX_P] = {0};
    const uint8_t one[MKL_MAX_P] = {1};
    const uint8_t past_the_end[MKL_MAX_P] = {16};
    const mkl_chains_job chains[] = {
        {&params, id, NULL, NULL, zero, one, 0},          {&params, id, seed, values, zero, one, 0},
        {&params, id, seed, NULL, one, one, 0},           {&params, id, NULL, values, one, zero, 0},
        {&params, id, seed, NULL, zero, past_the_end, 0}, {&params, id, seed, NULL, zero, one, 32},
    };
    for (size_t i = 0; i < COUNT(chains); i++) {
        CHECK(engine->chains(engine, &chains[i], values) == MKL_ERR_ARGUMENT);
    }
}

static void finds_just_these_for_sha256(char **names) {
    unsigned at = 0;
    for (; names[at]; at++) {
        CHECK(mkl_named_backend(MKL_SHA256, names[at]) == mkl_usable_backend(MKL_SHA256, at));
    }
    CHECK(mkl_usable_backend(MKL_SHA256, at) == &mkl_portable);
}

static void dawdle(const mkl_params *params, const uint8_t *tree, mkl_chain *chain,
                   unsigned steps) {
    mkl_portable.walk(params, tree, chain, 200 * steps);
}

static void a_race_picks_the_quicker(void) {
    const mkl_backend slow = {.lanes = 1, .walk = dawdle};
    const mkl_params params = params_of(0, 5, 8);
    CHECK(mkl_race(&slow, &mkl_portable, &params) == &mkl_portable);
    CHECK(mkl_race(&mkl_portable, &slow, &params) == &mkl_portable);
}

int main(int argc, char **argv) {
    for (unsigned hash = 0; hash < MKL_HASH_COUNT; hash++) {
        const mkl_backend *backend;
        for (unsigned at = 0; (backend = mkl_usable_backend(hash, at)) != &mkl_portable; at++) {
            agrees_with_portable(backend);
            if (hash == MKL_SHA256) {
                agrees_on_xmss(backend);
            }
        }
    }
#ifdef __x86_64__
    agrees_with_portable(&wide_sha256);
    agrees_with_portable(&wide_shake256);
#endif
    if (argc > 1) {
        finds_just_these_for_sha256(argv + 1);
    }
    a_race_picks_the_quicker();

    mkl_engine *engine;
    CHECK(mkl_cpu_engine_new(&engine, 0, "abacus") == MKL_ERR_ARGUMENT);
    CHECK(mkl_cpu_engine_new(&engine, 5, NULL) == MKL_OK);
    threads_keep_the_leaves_in_order(engine);
    unsound_jobs_are_refused(engine);
    mkl_cpu_engine_free(engine);
    return 0;
}
