/* The two jobs on one thread: keeping a back end's lanes full. */
#ifndef MKL_JOBS_H
#define MKL_JOBS_H

#include "cpu/backend.h"
#include <merklink/engine.h>

/* Any multiple of this many leaves fills the lanes to the last. */
static inline unsigned mkl_leaves_to_fill(const mkl_backend *backend) {
    return backend->ots_keys ? backend->key_lanes : backend->lanes;
}

void mkl_run_leaves(const mkl_backend *backend, const mkl_leaves_job *job, uint8_t *leaves);
void mkl_run_chains(const mkl_backend *backend, const mkl_chains_job *job, uint8_t *ends);

#endif
