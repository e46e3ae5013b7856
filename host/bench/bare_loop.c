/* A back end's inner loop with no job around it: the most that this core can do on that path. */
#include "cpu/backend.h"

static const uint8_t zeros[MKL_MAX_N];

static uint32_t walk_alone(const mkl_backend *backend, const mkl_params *params, uint32_t steps) {
    mkl_chain chains[MKL_MAX_LANES] = {0};
    const uint32_t each = steps / backend->lanes + 1;
    backend->walk(params, zeros, chains, each);
    return each * backend->lanes;
}

/*
 * Key generation may have a faster loop than `walk`. It runs on keys whose chains are so few and so
 * long that nothing else counts. Three is the least that `sha-ni` walks in teams.
 */
static uint32_t walk_in_keys(const mkl_backend *backend, mkl_params params, uint32_t steps) {
    params.p = 3;
    params.w = 11;
    const mkl_leaves_job job = {&params, zeros, zeros, 0, backend->key_lanes};
    uint8_t keys[MKL_MAX_KEY_LANES][MKL_MAX_N];
    uint32_t taken = 0;
    for (; taken <= steps; taken += (backend->key_lanes * params.p) << params.w) {
        backend->ots_keys(&job, keys);
    }
    return taken;
}

/* Takes about `steps` chain steps over all lanes, and returns how many; 0 for an unknown name. */
MKL_API uint32_t mkl_bare_loop(const mkl_params *params, const char *name, uint32_t steps) {
    const mkl_backend *backend = mkl_named_backend(params->hash, name);
    if (!backend) {
        return 0;
    }
    return backend->ots_keys ? walk_in_keys(backend, *params, steps)
                             : walk_alone(backend, params, steps);
}

MKL_API const char *mkl_default_path(const mkl_params *params) {
    return mkl_fastest_backend(params)->name;
}
