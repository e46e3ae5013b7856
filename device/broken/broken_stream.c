/* The order of a stream, and the check on its key. */
#include "hash/hash.h"
#include "quadratic.h"

enum { AWAIT_BEGIN, AWAIT_HEAD, AWAIT_MESSAGE, AWAIT_KEY, AWAIT_NOTHING };

static size_t head_bytes(const mkl_broken_scheme *scheme) {
    return scheme->signature_bytes + (size_t)scheme->hints * scheme->hint_bytes;
}

mkl_status mkl_broken_stream_begin(mkl_broken_stream *stream, const mkl_broken_scheme *scheme,
                                   const uint8_t *key_digest) {
    memset(stream, 0, offsetof(mkl_broken_stream, sums));
    stream->scheme = scheme;
    stream->key_digest = key_digest;
    stream->awaited = AWAIT_HEAD;
    scheme->start_message(stream);
    return stream->status;
}

static void start_key(mkl_broken_stream *stream) {
    stream->at = 0;
    mkl_quadratic_start(stream);
    stream->scheme->start_key(stream);
    mkl_hash_start(&stream->of.sha256, &mkl_sha256, MKL_BROKEN_DIGEST_BYTES);
    stream->awaited = AWAIT_KEY;
}

static mkl_status evaluate(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    stream->scheme->take_key(stream, piece, length);
    stream->at += (uint32_t)length;
    return MKL_OK;
}

static mkl_status take_key(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    if (length > stream->scheme->key_bytes - stream->at) {
        return MKL_ERR_TRAILING;
    }
    mkl_hash_update(&stream->of.sha256, piece, length);
    evaluate(stream, piece, length);
    if (stream->at < stream->scheme->key_bytes) {
        return MKL_OK;
    }
    uint8_t digest[MKL_BROKEN_DIGEST_BYTES];
    mkl_hash_finish(&stream->of.sha256, digest);
    stream->awaited = AWAIT_NOTHING;
    if (memcmp(digest, stream->key_digest, sizeof digest) != 0) {
        return MKL_ERR_OTHER_KEY;
    }
    return stream->scheme->meets_targets(stream) ? MKL_OK : MKL_ERR_MISMATCH;
}

mkl_status mkl_broken_stream_signature(mkl_broken_stream *stream, const uint8_t *piece,
                                       size_t length) {
    if (stream->awaited == AWAIT_BEGIN) {
        stream->status = MKL_ERR_ORDER;
    }
    for (; length && stream->awaited == AWAIT_HEAD; length--) {
        stream->head[stream->at++] = *piece++;
        if (stream->at == head_bytes(stream->scheme)) {
            stream->awaited = AWAIT_MESSAGE;
        }
    }
    if (length && stream->status == MKL_OK) {
        if (stream->awaited == AWAIT_MESSAGE) {
            stream->scheme->set_targets(stream);
            start_key(stream);
        }
        stream->status = take_key(stream, piece, length);
    }
    return stream->status;
}

mkl_status mkl_broken_stream_message(mkl_broken_stream *stream, const uint8_t *piece,
                                     size_t length) {
    if (stream->status == MKL_OK && stream->awaited != AWAIT_MESSAGE) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        stream->scheme->take_message(stream, piece, length);
    }
    return stream->status;
}

mkl_status mkl_broken_stream_finish(const mkl_broken_stream *stream) {
    const bool unfinished = stream->status == MKL_OK && stream->awaited != AWAIT_NOTHING;
    return unfinished ? MKL_ERR_TRUNCATED : stream->status;
}

static void pour(mkl_broken_stream *stream, const mkl_source *source, size_t at,
                 mkl_status (*into)(mkl_broken_stream *, const uint8_t *, size_t)) {
    uint8_t piece[512];
    for (size_t length; at < source->length && stream->status == MKL_OK; at += length) {
        length = source->length - at < sizeof piece ? source->length - at : sizeof piece;
        stream->status = source->read(source->context, at, piece, length);
        if (stream->status == MKL_OK) {
            (void)into(stream, piece, length);
        }
    }
}

mkl_status mkl_broken_stream_read(mkl_broken_stream *stream, const mkl_source *signature,
                                  const mkl_source *message) {
    if (stream->status != MKL_OK || stream->awaited != AWAIT_HEAD) {
        return stream->status = stream->status == MKL_OK ? MKL_ERR_ORDER : stream->status;
    }
    const mkl_broken_scheme *scheme = stream->scheme;
    const size_t key_at = scheme->signature_bytes, whole = key_at + scheme->key_bytes;
    if (signature->length != whole) {
        return stream->status = signature->length < whole ? MKL_ERR_TRUNCATED : MKL_ERR_TRAILING;
    }
    stream->status = signature->read(signature->context, 0, stream->head, key_at);
    stream->awaited = AWAIT_MESSAGE;
    pour(stream, message, 0, mkl_broken_stream_message);
    scheme->set_targets(stream);
    for (unsigned hint = 0; hint < scheme->hints; hint++) {
        start_key(stream);
        pour(stream, signature, key_at, evaluate);
        scheme->find_hint(stream, hint);
    }
    start_key(stream);
    pour(stream, signature, key_at, mkl_broken_stream_signature);
    return mkl_broken_stream_finish(stream);
}

size_t mkl_broken_stream_head(const mkl_broken_stream *stream,
                              uint8_t head[MKL_BROKEN_MAX_HEAD_BYTES]) {
    memcpy(head, stream->head, head_bytes(stream->scheme));
    return head_bytes(stream->scheme);
}
