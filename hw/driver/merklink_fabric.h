/*
 * An mkl_engine over merklink_engine's registers and one buffer; see docs/guides/own-design.md.
 * It needs no heap, no timer and no library. One thread at a time may use a fabric, and a leaf sink
 * must not give it another job.
 */
#ifndef MERKLINK_FABRIC_H
#define MERKLINK_FABRIC_H

#include "merklink_registers.h"

#include <merklink/engine.h>
#include <stdbool.h>

/* A buffer of this size serves every parameter set. One set needs 64 bytes for each of p chains. */
#define MKL_FABRIC_BUFFER_BYTES ((size_t)MKL_MAX_P * MKL_RECORD_CHAIN_BYTES)
#define MKL_FABRIC_ALIGNMENT    MKL_RECORD_CHAIN_BYTES

typedef struct {
    /* An access to the buffer must not move before a read, nor after a write. */
    uint32_t (*read)(void *context, uint32_t offset);
    void (*write)(void *context, uint32_t offset, uint32_t value);

    /* Memory that the engine can reach, and its address on the engine's bus. Both are aligned. */
    uint8_t *buffer;
    uint32_t buffer_address;
    uint32_t buffer_bytes;

    /*
     * Both NULL, if the buffer is uncached or coherent. `flush` writes the cache's lines to memory,
     * and `invalidate` drops them. Each range is aligned at both ends.
     */
    void (*flush)(void *context, uint8_t *start, size_t length);
    void (*invalidate)(void *context, uint8_t *start, size_t length);

    /* NULL, or sleeps between two polls and returns how many of the engine's clocks surely passed.
     */
    uint32_t (*pause)(void *context);

    void *context;
} mkl_fabric_port;

typedef struct {
    mkl_engine engine; /* what the library's functions take */
    mkl_fabric_port port;
    uint32_t serves; /* bit t is set if LM-OTS type t is served */
    uint64_t cycles; /* of all jobs so far, by the engine's own counter */

    /* The cause of the last MKL_ERR_ENGINE. A job that ran out of time has MKL_ERROR_ABORTED. */
    uint32_t errors;
    bool stuck; /* the abort did not take either: reset the engine before you free the buffer */
} mkl_fabric;

/*
 * MKL_ERR_ARGUMENT if the port is incomplete or its buffer unfit. MKL_ERR_ENGINE if no engine with
 * this interface's version answers. The fabric must stay where it is while it is in use.
 *
 * A job gives MKL_ERR_ARGUMENT where the CPU engine does, MKL_ERR_MEMORY if the buffer is too small
 * for its chains, and MKL_ERR_ENGINE for any other failure.
 */
MKL_API MKL_CHECKED mkl_status mkl_fabric_open(mkl_fabric *fabric, const mkl_fabric_port *port);

#endif
