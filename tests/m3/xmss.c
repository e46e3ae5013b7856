/* The streaming XMSS verifier. A case is a set's name, a key, a signature and a message. */
#include "board.h"
#include <merklink/xmss_stream.h>

static mkl_xmss_stream stream;
static field name, key;
static mkl_source signature, message;
static mkl_status status;

static void verify(void) {
    mkl_xmss_stream_begin(&stream, (const char *)name.bytes, key.bytes, key.length);
    status = mkl_xmss_stream_read(&stream, &signature, &message);
}

bool run(void) {
    while (input_is_left()) {
        name = next_field();
        key = next_field();
        signature = next_source();
        message = next_source();
        measure(verify);
        print_number("status", status);
        print_number("state", sizeof stream);
        end_line();
    }
    return true;
}
