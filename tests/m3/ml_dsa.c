/* The streaming ML-DSA verifier. A case starts with a set's name and a context. */
#include "board.h"
#include <merklink/ml_dsa_stream.h>

#define BUFFER_BYTES    40
#define STREAM(call)    mkl_ml_dsa_stream_##call
#define READ_SETTINGS() (name = next_field(), context = next_field())

static mkl_ml_dsa_stream stream;
static field name, context;

static void begin(field key, bool is_digest) {
    mkl_ml_dsa_stream_begin(&stream, (const char *)name.bytes, is_digest ? NULL : key.bytes,
                            is_digest ? key.bytes : NULL, key.length, context.bytes,
                            context.length);
}

#include "feed.h"
