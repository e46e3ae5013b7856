/* Which back ends run here, and which of them is the fastest. */
#include "cpu/backend.h"

#include <merklink/engine.h>
#include <merklink/sha256_hook.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

/* A near tie goes to the earlier. docs/design/cpu-engine.md says why `sha-ni` leads. */
static const mkl_backend *const likely_fastest_first[] = {
#if defined(MKL_X86_64)
    &mkl_sha256_shani,  &mkl_sha256_avx512,   &mkl_sha256_avx2, &mkl_shake256_avx512,
    &mkl_shake256_avx2, &mkl_sha512_avx512,   &mkl_sha512_avx2,
#elif defined(MKL_ARMV8)
    &mkl_sha256_armv8,  &mkl_sha256_neon,     &mkl_shake256_neon,
#elif defined(MKL_ARMV7)
    &mkl_sha256_neon,   &mkl_shake256_neon,
#endif
    &mkl_sha256_scalar, &mkl_shake256_scalar, &mkl_portable,
};

const mkl_backend *mkl_usable_backend(mkl_hash_id hash, unsigned position) {
    unsigned features = mkl_cpu_features();
    for (size_t i = 0; i < sizeof likely_fastest_first / sizeof(const mkl_backend *); i++) {
        const mkl_backend *backend = likely_fastest_first[i];
        bool serves = backend->hash == hash || backend == &mkl_portable;
        if (serves && (backend->needs & ~features) == 0 && position-- == 0) {
            return backend;
        }
    }
    return NULL;
}

const mkl_backend *mkl_named_backend(mkl_hash_id hash, const char *name) {
    const mkl_backend *backend;
    for (unsigned position = 0; (backend = mkl_usable_backend(hash, position)); position++) {
        if (strcmp(backend->name, name) == 0) {
            break;
        }
    }
    return backend;
}

static int64_t nanoseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The best of a few turns: the first warms the unit up, and any may be interrupted. */
static int64_t time_per_chain(const mkl_backend *backend, const mkl_params *params) {
    enum { TURNS = 5, STEPS = 24 };
    static const uint8_t id[MKL_ID_BYTES];
    mkl_chain chains[MKL_MAX_LANES] = {0};
    int64_t best = INT64_MAX;
    for (unsigned turn = 0; turn < TURNS; turn++) {
        int64_t started = nanoseconds();
        backend->walk(params, id, chains, STEPS);
        int64_t taken = nanoseconds() - started;
        best = taken < best ? taken : best;
    }
    return best / backend->lanes;
}

const mkl_backend *mkl_race(const mkl_backend *favourite, const mkl_backend *challenger,
                            const mkl_params *params) {
    int64_t to_beat = time_per_chain(favourite, params);
    return time_per_chain(challenger, params) < to_beat - to_beat / 8 ? challenger : favourite;
}

/* Features do not tell: a Cortex-A9's NEON is half as wide inside as its registers. */
const mkl_backend *mkl_fastest_backend(const mkl_params *params) {
    static _Atomic(const mkl_backend *) winners[MKL_HASH_COUNT];
    const mkl_backend *winner = atomic_load(&winners[params->hash]);
    if (!winner) {
        const mkl_backend *next;
        winner = mkl_usable_backend(params->hash, 0);
        for (unsigned at = 1;
             (next = mkl_usable_backend(params->hash, at)) && next != &mkl_portable; at++) {
            winner = mkl_race(winner, next, params);
        }
        atomic_store(&winners[params->hash], winner);
    }
    return winner;
}

const char *mkl_cpu_backend(mkl_hash_id hash, unsigned position) {
    const mkl_backend *backend = mkl_usable_backend(hash, position);
    return backend ? backend->name : NULL;
}

static mkl_sha256_blocks *fastest_sha256_blocks(void) {
    const mkl_backend *backend;
    for (unsigned position = 0; (backend = mkl_usable_backend(MKL_SHA256, position)); position++) {
        if (backend->sha256_blocks) {
            return backend->sha256_blocks;
        }
    }
    return mkl_sha256_software;
}

/* The processor's own instructions plug into device/ as a chip's would. */
void mkl_sha256_hook(uint32_t state[8], const uint8_t *blocks, size_t count) {
    static _Atomic(mkl_sha256_blocks *) chosen;
    mkl_sha256_blocks *function = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (!function) {
        function = fastest_sha256_blocks();
        atomic_store_explicit(&chosen, function, memory_order_relaxed);
    }
    function(state, blocks, count);
}
