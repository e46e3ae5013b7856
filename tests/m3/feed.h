/*
 * A whole program for a verifier whose key may be streamed. The includer defines BUFFER_BYTES,
 * `stream`, begin(), and STREAM(call), which names the other calls. A case is a key or its digest,
 * whether it is a digest, the size of a piece, the head, the message and the tail. If the size is
 * 0, the verifier reads for itself, and the head is its whole source. If the includer defines
 * READ_SETTINGS(), that reads any fields that come before these.
 */
#ifndef TESTS_M3_FEED_H
#define TESTS_M3_FEED_H

#include "board.h"

enum { HEAD, MESSAGE, TAIL, PARTS };

static field key, parts[PARTS];
static mkl_source sources[PARTS];
static bool is_digest;
static size_t piece_bytes;

/* Each piece is copied, as a port would deliver it, so that the buffer counts as RAM. */
__attribute__((noinline)) static void feed(void) {
    uint32_t buffer[BUFFER_BYTES / 4];
    for (field *part = parts; part < parts + PARTS; part++) {
        while (part->length) {
            const size_t length = part->length < piece_bytes ? part->length : piece_bytes;
            const uint8_t *const bytes = part->bytes;
            for (size_t i = 0; i < length; i += 4) {
                __builtin_memcpy(&buffer[i / 4], bytes + i, 4);
            }
            part->bytes += length;
            part->length -= length;
            (part == &parts[MESSAGE] ? STREAM(message)
                                     : STREAM(signature))(&stream, (const uint8_t *)buffer, length);
        }
    }
    verdict = STREAM(finish)(&stream);
}

static void verify(void) {
    begin(key, is_digest);
    if (piece_bytes) {
        feed();
    } else {
        verdict = STREAM(read)(&stream, &sources[HEAD], &sources[MESSAGE]);
    }
}

static void read_case(void) {
#ifdef READ_SETTINGS
    READ_SETTINGS();
#endif
    key = next_field();
    is_digest = next_number();
    piece_bytes = next_number();
    for (unsigned i = 0; i < PARTS; i++) {
        parts[i] = next_field();
        sources[i] = (mkl_source){read_flash, (void *)parts[i].bytes, parts[i].length};
    }
    if (piece_bytes > BUFFER_BYTES) {
        fault();
    }
}

bool run(void) {
    return verify_each(read_case, verify, sizeof stream);
}

#endif
