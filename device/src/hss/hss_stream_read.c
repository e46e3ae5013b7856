/* Brings a standard signature into stream order by reading it out of turn. */
#include "hss/hss_stream.h"
#include "hss/lms.h"

static mkl_status read_on(const mkl_source *source, size_t *at, uint8_t *out, size_t length) {
    size_t offset = *at;
    *at += length;
    if (*at > source->length) {
        return MKL_ERR_TRUNCATED;
    }
    return source->read(source->context, offset, out, length);
}

static void read_message(mkl_hss_stream *stream, const mkl_source *message) {
    for (size_t at = 0; at < message->length && stream->status == MKL_OK;) {
        size_t left = message->length - at;
        size_t length = left < sizeof stream->child ? left : sizeof stream->child;
        /* The bottom tree has no child, so that room is free. */
        stream->status = read_on(message, &at, stream->child, length);
        (void)mkl_hss_stream_message(stream, stream->child, length);
    }
}

mkl_status mkl_hss_stream_read(mkl_hss_stream *stream, const mkl_source *signature,
                               const mkl_source *message) {
    size_t at = 0;
    size_t after = 4; /* reads what follows the LMS signature in hand: its child's key */
    while (stream->status == MKL_OK && stream->awaited != MKL_AWAIT_NOTHING) {
        if (stream->awaited == MKL_AWAIT_Q) {
            at = after;
            after += mkl_lms_signature_size(&stream->params);
        }
        if (mkl_hss_stream_at_message(stream)) {
            read_message(stream, message);
        }
        bool of_child =
            stream->awaited == MKL_AWAIT_CHILD_TYPES || stream->awaited == MKL_AWAIT_CHILD;
        size_t length = 0;
        uint8_t *field = mkl_hss_stream_field(stream, &length);
        if (stream->status == MKL_OK) {
            stream->status = read_on(signature, of_child ? &after : &at, field, length);
        }
        if (stream->status == MKL_OK) {
            mkl_hss_stream_advance(stream);
        }
    }
    if (stream->status == MKL_OK && at != signature->length) {
        stream->status = MKL_ERR_TRAILING;
    }
    return mkl_hss_stream_finish(stream);
}
