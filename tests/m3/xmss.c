/* The streaming XMSS verifier. A case is a set's name, a key, a signature and a message. */
#include "board.h"
#include <merklink/xmss_stream.h>

static mkl_xmss_stream stream;
static field name, key;
static mkl_source signature, message;

static void verify(void) {
    mkl_xmss_stream_begin(&stream, (const char *)name.bytes, key.bytes, key.length);
    verdict = mkl_xmss_stream_read(&stream, &signature, &message);
}

static void read_case(void) {
    name = next_field();
    key = next_field();
    signature = next_source();
    message = next_source();
}

bool run(void) {
    return verify_each(read_case, verify, sizeof stream);
}
