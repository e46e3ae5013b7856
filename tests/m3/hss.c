/*
 * The streaming HSS verifier. A case is a key, a size of piece, a head, a message and a tail. With
 * FROM_FLASH, it is a key, a standard signature and a message. THROUGH_TABLE calls any_stream.h.
 */
#include "board.h"
#include <merklink/any_stream.h>

#ifdef THROUGH_TABLE
#define CALL(name) mkl_stream_##name
#define BEGIN()    mkl_stream_begin(&stream, &key)
static mkl_stream stream;
#else
#define CALL(name) mkl_hss_stream_##name
#define BEGIN()    mkl_hss_stream_begin(&stream, key.bytes, key.length)
static mkl_hss_stream stream;
#endif
static mkl_stream_key key = {.scheme = MKL_HSS};

#ifdef FROM_FLASH
static mkl_source signature, message;

static void read_signed(void) {
    signature = next_source();
    message = next_source();
}

static void verify(void) {
    BEGIN();
    verdict = CALL(read)(&stream, &signature, &message);
}
#else
static size_t piece_size;
static field parts[3];

static void read_signed(void) {
    piece_size = next_number();
    for (unsigned i = 0; i < 3; i++) {
        parts[i] = next_field();
    }
}

static void verify(void) {
    BEGIN();
    for (field *part = parts; part < parts + 3; part++) {
        while (part->length) {
            size_t size = part->length < piece_size ? part->length : piece_size;
            (part == &parts[1] ? CALL(message) : CALL(signature))(&stream, part->bytes, size);
            part->bytes += size;
            part->length -= size;
        }
    }
    verdict = CALL(finish)(&stream);
}
#endif

static void read_case(void) {
    const field bytes = next_field();
    key.bytes = bytes.bytes;
    key.length = bytes.length;
    read_signed();
}

bool run(void) {
    return verify_each(read_case, verify, sizeof stream);
}
