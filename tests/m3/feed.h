/*
 * A whole program for a verifier whose key may be streamed. The includer defines BUFFER_BYTES,
 * `stream`, begin(), and STREAM(call), which names the other calls. A case is a key or its digest,
 * whether it is a digest, the size of a piece, the head, the message and the tail. If the size is
 * 0, the verifier reads for itself, and the head is its whole source.
 */
#ifndef TESTS_M3_FEED_H
#define TESTS_M3_FEED_H

#include "board.h"

static field key, head, message, tail;
static bool is_digest;
static size_t piece_bytes;
static mkl_status status;

/* Each piece is copied, as a port would deliver it, so that the buffer counts as RAM. */
static void feed(field whole, bool is_message) {
    uint32_t buffer[BUFFER_BYTES / 4];
    for (size_t at = 0, length; at < whole.length; at += length) {
        length = whole.length - at < piece_bytes ? whole.length - at : piece_bytes;
        for (size_t i = 0; i < length; i += 4) {
            __builtin_memcpy(&buffer[i / 4], whole.bytes + at + i, 4);
        }
        if (is_message) {
            STREAM(message)(&stream, (const uint8_t *)buffer, length);
        } else {
            STREAM(signature)(&stream, (const uint8_t *)buffer, length);
        }
    }
}

static void verify(void) {
    begin(key, is_digest);
    if (piece_bytes) {
        feed(head, false);
        feed(message, true);
        feed(tail, false);
        status = STREAM(finish)(&stream);
    } else {
        status = STREAM(read)(&stream, &(mkl_source){read_flash, (void *)head.bytes, head.length},
                              &(mkl_source){read_flash, (void *)message.bytes, message.length});
    }
}

bool run(void) {
    while (input_is_left()) {
        key = next_field();
        is_digest = next_number();
        piece_bytes = next_number();
        head = next_field();
        message = next_field();
        tail = next_field();
        if (piece_bytes > BUFFER_BYTES) {
            return false;
        }
        measure(verify);
        print_number("status", status);
        print_number("state", sizeof stream);
        end_line();
    }
    return true;
}

#endif
