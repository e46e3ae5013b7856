/* The verifier of the broken scheme that SCHEME names, for pieces of up to BUFFER_BYTES. */
#include "../../device/broken/broken_stream.h"
#include "board.h"

#define STREAM(call) mkl_broken_stream_##call

static mkl_broken_stream stream;

static void begin(field digest, bool is_digest) {
    (void)is_digest; /* it always is */
    mkl_broken_stream_begin(&stream, &SCHEME, digest.bytes);
}

#include "feed.h"
