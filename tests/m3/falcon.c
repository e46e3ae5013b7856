/* The streaming Falcon verifier. */
#include <merklink/falcon_stream.h>

#include "board.h"

#define BUFFER_BYTES 64
#define STREAM(call) mkl_falcon_stream_##call

static mkl_falcon_stream stream;

static void begin(field key, bool is_digest) {
    if (is_digest) {
        mkl_falcon_stream_begin_with_digest(&stream, key.bytes);
    } else {
        mkl_falcon_stream_begin(&stream, key.bytes, key.length);
    }
}

#include "feed.h"
