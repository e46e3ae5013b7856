/* The CPU engine: checks a job, and shares its leaves out among threads. */
#include "cpu/jobs.h"
#include "cpu/traces.h"
#include "hss/lms.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 256,
    BATCH_LEAVES = 1 << 15, /* bounds the memory */
    SHARE_STEPS = 1 << 15,  /* about a millisecond: worth a thread, and no long wait at the end */
};

typedef struct {
    mkl_engine interface;
    unsigned threads;
    const mkl_backend *named[MKL_HASH_COUNT]; /* NULL: the fastest */
} cpu_engine;

static const mkl_backend *backend_for(const cpu_engine *cpu, const mkl_params *params) {
    return cpu->named[params->hash] ? cpu->named[params->hash] : mkl_fastest_backend(params);
}

typedef struct {
    const mkl_backend *backend;
    mkl_leaves_job job;
    uint8_t *leaves;
    uint32_t share;
    _Atomic uint32_t taken;
} batch;

static void *take_shares(void *context) {
    batch *work = context;
    for (uint32_t at; (at = atomic_fetch_add(&work->taken, work->share)) < work->job.count;) {
        mkl_leaves_job share = work->job;
        share.first += at;
        share.count = share.count - at < work->share ? share.count - at : work->share;
        mkl_run_leaves(work->backend, &share, work->leaves + (size_t)at * share.params->n);
    }
    mkl_wipe_traces();
    return NULL;
}

static void run_batch(batch *work, unsigned threads) {
    pthread_t helpers[MAX_THREADS];
    unsigned started = 0;
    atomic_store(&work->taken, 0);
    /* Where a thread cannot be had, the others take its shares. */
    while (started + 1 < threads && (started + 1) * work->share < work->job.count &&
           pthread_create(&helpers[started], NULL, take_shares, work) == 0) {
        started++;
    }
    take_shares(work);
    while (started) {
        pthread_join(helpers[--started], NULL);
    }
}

static uint32_t leaves_per_share(const mkl_params *params, const mkl_backend *backend) {
    const unsigned lanes = mkl_leaves_to_fill(backend);
    return (SHARE_STEPS / (params->p << params->w) / lanes + 1) * lanes;
}

static mkl_status cpu_leaves(const mkl_engine *engine, const mkl_leaves_job *job,
                             mkl_leaf_sink *sink, void *sink_context) {
    const cpu_engine *cpu = (const cpu_engine *)engine;
    const mkl_params *params = job->params;
    if ((uint64_t)job->first + job->count > mkl_leaf_count(params) || job->count == 0) {
        return MKL_ERR_ARGUMENT;
    }
    const uint32_t most = job->count < BATCH_LEAVES ? job->count : BATCH_LEAVES;
    batch work = {.backend = backend_for(cpu, params), .job = *job};
    work.share = leaves_per_share(params, work.backend);
    work.leaves = malloc((size_t)most * params->n);
    if (!work.leaves) {
        return MKL_ERR_MEMORY;
    }
    for (uint32_t left = job->count; left; left -= work.job.count) {
        work.job.count = left < most ? left : most;
        run_batch(&work, cpu->threads);
        sink(sink_context, work.leaves, work.job.count);
        work.job.first += work.job.count;
    }
    free(work.leaves);
    return MKL_OK;
}

static bool is_sound(const mkl_chains_job *job) {
    bool sound = !job->seed != !job->values && job->q < mkl_leaf_count(job->params);
    for (unsigned i = 0; i < job->params->p; i++) {
        sound &= job->starts[i] <= (job->seed ? 0 : job->stops[i]);
        sound &= job->stops[i] <= mkl_chain_steps(job->params);
    }
    return sound;
}

static mkl_status cpu_chains(const mkl_engine *engine, const mkl_chains_job *job, uint8_t *ends) {
    if (!is_sound(job)) {
        return MKL_ERR_ARGUMENT;
    }
    mkl_run_chains(backend_for((const cpu_engine *)engine, job->params), job, ends);
    if (job->seed) {
        mkl_wipe_traces();
    }
    return MKL_OK;
}

mkl_status mkl_cpu_engine_new(mkl_engine **engine, unsigned threads, const char *backend) {
    cpu_engine cpu = {.interface = {cpu_leaves, cpu_chains}};
    bool known = !backend;
    *engine = NULL;
    for (unsigned hash = 0; backend && hash < MKL_HASH_COUNT; hash++) {
        const mkl_backend *found = mkl_named_backend((mkl_hash_id)hash, backend);
        known |= found != NULL;
        cpu.named[hash] = found ? found : &mkl_portable;
    }
    if (!known) {
        return MKL_ERR_ARGUMENT;
    }
    cpu.threads = threads ? threads : mkl_cpu_cores();
    cpu.threads = cpu.threads < MAX_THREADS ? cpu.threads : MAX_THREADS;

    cpu_engine *made = malloc(sizeof *made);
    if (!made) {
        return MKL_ERR_MEMORY;
    }
    *made = cpu;
    *engine = &made->interface;
    return MKL_OK;
}

void mkl_cpu_engine_free(mkl_engine *engine) {
    free(engine);
}
