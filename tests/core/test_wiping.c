/* A job leaves no piece of the seed on the stack, or in a register. */
#include "cpu/jobs.h"
#include "hss/lms.h"
#include "support.h"
#include <pthread.h>
#include <signal.h>

enum { UNTOUCHED = 0xa5 };
static _Alignas(4096) uint8_t own_stack[16 * MKL_DEEPEST_CALLEE_BYTES];

static uint8_t id[MKL_ID_BYTES];
static uint8_t seed[MKL_MAX_N];
static uint8_t results[MKL_MAX_P * MKL_MAX_N];

typedef struct {
    const mkl_backend *backend;
    const mkl_engine *engine;
    mkl_leaves_job job;
} trial;

static void run_on_own_stack(void *(*work)(void *), trial *tried) {
    pthread_attr_t attributes;
    pthread_t thread;
    memset(own_stack, UNTOUCHED, sizeof own_stack);
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, own_stack, sizeof own_stack) == 0);
    CHECK(pthread_create(&thread, &attributes, work, tried) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

/* Four bytes of it in a row, in either order. */
static bool stack_holds_the_seed(void) {
    for (size_t at = 0; at + 4 <= sizeof own_stack; at++) {
        const uint32_t found = mkl_load_u32(own_stack + at);
        const bool is_blank = found == 0 || found == UNTOUCHED * 0x01010101U;
        for (size_t from = 0; !is_blank && from + 4 <= sizeof seed; from++) {
            const uint32_t piece = mkl_load_u32(seed + from);
            if (found == piece || found == __builtin_bswap32(piece)) {
                return true;
            }
        }
    }
    return false;
}

/* The engine wipes only so much stack after a job, and the seed lies at the deep end. */
static void *leaves_without_the_wipe(void *context) {
    const trial *tried = context;
    mkl_run_leaves(tried->backend, &tried->job, results);
    const volatile uint8_t *deepest = own_stack;
    while (*deepest == UNTOUCHED) {
        deepest++;
    }
    CHECK((uintptr_t)__builtin_frame_address(0) - (uintptr_t)deepest < MKL_DEEPEST_CALLEE_BYTES);
    return NULL;
}

static void ignore_signal(int number) {
    (void)number;
}

static void ignore_leaves(void *context, const uint8_t *leaves, uint32_t count) {
    (void)context, (void)leaves, (void)count;
}

/* To handle a signal, the kernel writes every register to the stack. */
static void show_the_registers(void) {
    const struct sigaction action = {.sa_handler = ignore_signal};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

static void *leaves_on_the_engine(void *context) {
    const trial *tried = context;
    CHECK(tried->engine->leaves(tried->engine, &tried->job, ignore_leaves, NULL) == MKL_OK);
    show_the_registers();
    return NULL;
}

static void *chains_on_the_engine(void *context) {
    static const uint8_t zeros[MKL_MAX_P];
    const trial *tried = context;
    const mkl_chains_job job = {tried->job.params, id, seed, NULL, zeros, zeros, 0};
    CHECK(tried->engine->chains(tried->engine, &job, results) == MKL_OK);
    show_the_registers();
    return NULL;
}

/* Returns whether the seed stayed behind without the wipe, which depends on the compiler. */
static bool leaves_no_trace(const mkl_backend *backend, const mkl_params *params) {
    printf("%s\n", backend->name);
    mkl_engine *engine;
    CHECK(mkl_cpu_engine_new(&engine, 1, backend->name) == MKL_OK);
    /* Leaves that fill the lanes are made in one way, and a single one in the other. */
    const uint32_t counts[] = {backend->ots_keys ? backend->key_lanes : 2, 1};
    bool needed = false;
    for (size_t i = 0; i < COUNT(counts); i++) {
        trial tried = {backend, engine, {params, id, seed, 0, counts[i]}};
        run_on_own_stack(leaves_without_the_wipe, &tried);
        needed |= stack_holds_the_seed();
        run_on_own_stack(leaves_on_the_engine, &tried);
        CHECK(!stack_holds_the_seed());
        run_on_own_stack(chains_on_the_engine, &tried);
        CHECK(!stack_holds_the_seed());
    }
    mkl_cpu_engine_free(engine);
    return needed;
}

int main(void) {
    random_bytes(id, sizeof id);
    random_bytes(seed, sizeof seed);
    const mkl_params sets[] = {params_of(0, 10, 1), params_of(2, 10, 1)};
    bool search_has_found_it = false;
    for (const mkl_params *params = sets; params < sets + COUNT(sets); params++) {
        const mkl_backend *backend;
        for (unsigned at = 0; (backend = mkl_usable_backend(params->hash, at)); at++) {
            search_has_found_it |= leaves_no_trace(backend, params);
        }
    }
    CHECK(search_has_found_it);
    return 0;
}
