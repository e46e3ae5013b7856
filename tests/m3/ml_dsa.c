/*
 * The streaming ML-DSA verifier. A case is a set's name, a key or else its digest, a context, a
 * signature (followed by the key, after a digest), and a message.
 */
#include "board.h"
#include <merklink/ml_dsa_stream.h>

static mkl_ml_dsa_stream stream;
static field name, key, context;
static mkl_source signature, message;
static mkl_status status;

static void verify(void) {
    const bool is_digest = key.length == MKL_ML_DSA_DIGEST_BYTES;
    mkl_ml_dsa_stream_begin(&stream, (const char *)name.bytes, is_digest ? NULL : key.bytes,
                            is_digest ? key.bytes : NULL, key.length, context.bytes,
                            context.length);
    status = mkl_ml_dsa_stream_read(&stream, &signature, &message);
}

bool run(void) {
    while (input_is_left()) {
        name = next_field();
        key = next_field();
        context = next_field();
        signature = next_source();
        message = next_source();
        measure(verify);
        print_number("status", status);
        print_number("state", sizeof stream);
        end_line();
    }
    return true;
}
