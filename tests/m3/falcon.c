/* The streaming Falcon verifier, through the table of schemes as a boot loader would call it. */
#include <merklink/any_stream.h>

#include "board.h"

#define BUFFER_BYTES 64
#define STREAM(call) mkl_stream_##call

static mkl_stream stream;

static void begin(field key, bool is_digest) {
    mkl_stream_begin(&stream, &(mkl_stream_key){.scheme = MKL_FALCON,
                                                .bytes = is_digest ? NULL : key.bytes,
                                                .digest = is_digest ? key.bytes : NULL,
                                                .length = key.length});
}

#include "feed.h"
