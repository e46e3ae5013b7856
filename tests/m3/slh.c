/*
 * The streaming SLH-DSA verifier. A case is a set's name, a key, a signature, a message, and
 * whether it was signed through the internal interface.
 */
#include "board.h"
#include "slh/hashes.h"

static mkl_slh_stream stream;
static field name, key;
static mkl_source signature, message;
static bool internal;

static void verify(void) {
    mkl_slh_stream_begin(&stream, (const char *)name.bytes, key.bytes, key.length, NULL, 0);
    if (internal) {
        stream.context_length = MKL_SLH_INTERNAL;
    }
    verdict = mkl_slh_stream_read(&stream, &signature, &message);
}

static void read_case(void) {
    name = next_field();
    key = next_field();
    signature = next_source();
    message = next_source();
    internal = next_number();
}

bool run(void) {
    return verify_each(read_case, verify, sizeof stream);
}
