/*
 * A libFuzzer target for the Falcon verifier or, with -DBROKEN=scheme, for a broken one. It reads
 * a genuine stream from the files head, message, tail and digest in the folder it runs in.
 *
 * An input is a script of four-byte steps. A step alters a byte of the stream, or gives the next
 * piece of it, or of the message. Besides crashes, this reports a wrong verdict either way.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef BROKEN
#include "../../device/broken/broken_stream.h"
#define STREAM(call)  mkl_broken_stream_##call
#define BEGIN(stream) mkl_broken_stream_begin(stream, &BROKEN, digest.bytes)
typedef mkl_broken_stream any_stream;
#else
#include <merklink/falcon_stream.h>
#define STREAM(call)  mkl_falcon_stream_##call
#define BEGIN(stream) mkl_falcon_stream_begin_with_digest(stream, digest.bytes)
typedef mkl_falcon_stream any_stream;
#endif

typedef struct {
    uint8_t bytes[400000];
    size_t length;
} sample;

enum { ALTER, GIVE_STREAM, GIVE_MESSAGE, GIVE_REST, KINDS_OF_STEP };

static sample genuine, message, digest, altered;
static size_t head_length;

static void append(sample *to, const char *name) {
    FILE *file = fopen(name, "rb");
    if (!file) {
        abort();
    }
    to->length += fread(to->bytes + to->length, 1, sizeof to->bytes - to->length, file);
    fclose(file);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    append(&genuine, "head");
    head_length = genuine.length;
    append(&genuine, "tail");
    append(&message, "message");
    append(&digest, "digest");
    return 0;
}

/* From a copy of the exact size, so that ASan sees a read beyond it. */
static void give(any_stream *stream, const sample *from, size_t *at, size_t length) {
    length = length < from->length - *at ? length : from->length - *at;
    uint8_t *piece = malloc(length + !length);
    memcpy(piece, from->bytes + *at, length);
    (from == &message ? STREAM(message) : STREAM(signature))(stream, piece, length);
    free(piece);
    *at += length;
}

int LLVMFuzzerTestOneInput(const uint8_t *script, size_t length) {
    any_stream stream;
    size_t at = 0, message_at = 0;
    bool is_in_order = true, is_altered = false;
    altered.length = genuine.length;
    memcpy(altered.bytes, genuine.bytes, genuine.length);
    BEGIN(&stream);
    for (; length >= 4; script += 4, length -= 4) {
        const size_t number = (size_t)script[1] << 8 | script[2], before = at;
        const unsigned kind = script[0] % KINDS_OF_STEP;
        if (kind == ALTER) {
            altered.bytes[(at + number) % altered.length] ^= script[3];
        } else if (kind == GIVE_MESSAGE) {
            is_in_order &= at == head_length;
            give(&stream, &message, &message_at, number);
        } else {
            const size_t rest = (at < head_length ? head_length : altered.length) - at;
            give(&stream, &altered, &at, kind == GIVE_REST ? rest : number);
        }
        is_altered |= memcmp(altered.bytes + before, genuine.bytes + before, at - before) != 0;
    }
    const bool is_whole = at == genuine.length && message_at == message.length;
    if ((STREAM(finish)(&stream) == MKL_OK) != (is_whole && is_in_order && !is_altered)) {
        abort();
    }
    return 0;
}
