/* What decoder.c and encoder.c prove of the frame code, and the link's proofs take for granted. */
#ifndef TESTS_PROOFS_FRAME_PROMISES_H
#define TESTS_PROOFS_FRAME_PROMISES_H

#include "frame.h"
#include "proof.h"

/* Besides, a frame's payload can be read, and nothing but the decoder and the frame is written. */
static inline bool feed_has_kept_promise(size_t count, size_t used, const mlb_frame *frame) {
    return used <= count && (used > 0 || count == 0) &&
           (frame->kind == MLB_NO_FRAME || frame->size <= MLB_MAX_PAYLOAD);
}

/* The encoder neither writes nor returns more. */
static inline size_t most_encoded(const mlb_frame *frame) {
    return frame->size + MLB_FRAME_OVERHEAD;
}

/* The payload gets an object of its own, so that one byte too many is out of bounds. */
static inline size_t feed_as_promised(const uint8_t *bytes, size_t count, mlb_frame *frame) {
    PROVE(__CPROVER_r_ok(bytes, count));
    mlb_frame any;
    const size_t used = nondet_size();
    ASSUME(feed_has_kept_promise(count, used, &any));
    *frame = any;
    if (any.kind != MLB_NO_FRAME) {
        frame->payload = any_bytes(any.size);
    }
    return used;
}

#endif
