/*
 * Falcon 1.2's algorithm 16, Verify. The key h and the signature's s2 are unpacked as they arrive,
 * and the hashed message c is never stored.
 */
#include <merklink/falcon_stream.h>

#include "bytes.h"
#include "falcon/ring.h"
#include "hash/sponge.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
#define Q FALCON_Q

enum {
    AWAIT_BEGIN,
    AWAIT_KEY_TYPE,
    AWAIT_KEY,
    AWAIT_SIGNATURE_TYPE,
    AWAIT_NONCE,
    AWAIT_MESSAGE,
    AWAIT_S2,
    AWAIT_PADDING_OR_END,
    AWAIT_PADDING,
    AWAIT_NOTHING
};
enum {
    LOG_512 = 9,
    LOG_1024 = 10,
    COMPRESSED = 0x30, /* a signature's first byte is this plus log n */
    KEY_BITS = 14,
    SIGN_AND_LOW_BITS = 8,
    MOST_ZEROS = 15, /* so that a coefficient of s2 is below 2,048 */
};

/* From the specification's table 3.3. */
static uint32_t norm_bound(const mkl_falcon_stream *stream) {
    return stream->log_n == LOG_512 ? 34034726 : 70265242;
}

static uint32_t padded_bytes(const mkl_falcon_stream *stream) {
    return stream->log_n == LOG_512 ? 666 : 1280;
}

static size_t key_bytes(unsigned log_n) {
    return 1 + ((size_t)KEY_BITS << log_n) / 8;
}

static bool is_built(unsigned log_n) {
    return log_n == LOG_512 || (log_n == LOG_1024 && MKL_FALCON_LARGEST == 1024);
}

static bool hashes_key(const mkl_falcon_stream *stream) {
    return MKL_CHOSEN(MKL_SHA256) && stream->key_digest;
}

/* A take_ function that is given a length returns how many bytes it used: one at least. */
static size_t take_key(mkl_falcon_stream *stream, const uint8_t *piece, size_t length) {
    const unsigned n = 1U << stream->log_n;
    uint32_t bits = stream->bits, bit_count = stream->bit_count, count = stream->coefficients;
    size_t used = 0;
    while (used < length && count < n) {
        bits = bits << 8 | piece[used++];
        bit_count += 8;
        if (bit_count >= KEY_BITS) {
            bit_count -= KEY_BITS;
            const uint32_t value = bits >> bit_count & ((1U << KEY_BITS) - 1);
            stream->h[count++] = (uint16_t)value;
            if (value >= Q) {
                stream->status = MKL_ERR_TYPE;
            }
        }
    }
    stream->bits = bits;
    stream->bit_count = bit_count;
    stream->coefficients = (uint16_t)(count & (n - 1));
    if (hashes_key(stream)) {
        mkl_hash_update(&stream->of.key, piece, used);
    }
    if (count == n) {
        stream->awaited = AWAIT_SIGNATURE_TYPE;
    }
    return used;
}

static void take_key_type(mkl_falcon_stream *stream, const uint8_t *type) {
    stream->log_n = *type;
    stream->awaited = AWAIT_KEY;
    if (!is_built(*type)) {
        stream->status = MKL_ERR_TYPE;
    } else if (hashes_key(stream)) {
        mkl_hash_start(&stream->of.key, &mkl_sha256, MKL_FALCON_DIGEST_BYTES);
        mkl_hash_update(&stream->of.key, type, 1);
    }
}

static void take_signature_type(mkl_falcon_stream *stream, uint8_t type) {
    if (type != COMPRESSED + stream->log_n) {
        stream->status = MKL_ERR_TYPE;
    }
    if (hashes_key(stream)) {
        uint8_t *digest = (uint8_t *)stream->s2; /* which is still free */
        mkl_hash_finish(&stream->of.key, digest);
        if (memcmp(digest, stream->key_digest, MKL_FALCON_DIGEST_BYTES) != 0) {
            stream->status = MKL_ERR_OTHER_KEY;
        }
    }
    mkl_sponge_start(&stream->of.message, MKL_SHAKE256_RATE);
    stream->signature_bytes = 1;
    stream->awaited = AWAIT_NONCE;
}

static size_t take_nonce(mkl_falcon_stream *stream, const uint8_t *piece, size_t length) {
    size_t used = MKL_FALCON_HEAD_BYTES - stream->signature_bytes;
    if (length < used) {
        used = length;
    } else {
        stream->awaited = AWAIT_MESSAGE;
    }
    mkl_sponge_absorb(&stream->of.message, piece, used);
    stream->signature_bytes += (uint32_t)used;
    return used;
}

/* Adds up s1 = c - s2 h, with c from algorithm 3, HashToPoint. */
static bool is_short(mkl_falcon_stream *stream) {
    mkl_falcon_multiply(stream->s2, stream->h, stream->log_n);
    const uint16_t *product = stream->s2, *const end = product + (1U << stream->log_n);
    const uint32_t bound = norm_bound(stream);
    uint32_t norm = stream->squared_norm;
    uint8_t *const block = (uint8_t *)stream->h; /* which is free again */
    mkl_sponge_pad(&stream->of.message);
    for (unsigned at = MKL_SHAKE256_RATE; product < end && norm <= bound; at += 2) {
        if (at == MKL_SHAKE256_RATE) {
            mkl_sponge_squeeze(&stream->of.message, block, MKL_SHAKE256_RATE);
            at = 0;
        }
        const uint32_t c = (uint32_t)block[at] << 8 | block[at + 1];
        if (c < 5 * Q) {
            const uint32_t shifted = (c + Q + Q / 2 - *product++) * FALCON_SCALE;
            const uint32_t s1 = mkl_falcon_reduce(shifted * FALCON_Q_INVERSE) - Q / 2;
            norm += s1 * s1; /* right for a negative s1 too */
        }
    }
    return norm <= bound;
}

/* Algorithm 18, Decompress. A coefficient has nine bits at least, so a byte ends one at most. */
static bool decompress(mkl_falcon_stream *stream, uint8_t byte) {
    const uint32_t bits = stream->bits = stream->bits << 8 | byte;
    stream->bit_count += 8;
    const uint32_t unary_bits = stream->bit_count - SIGN_AND_LOW_BITS;
    uint32_t left = unary_bits;
    while (left && !(bits >> (left - 1) & 1)) {
        left--;
    }
    const uint32_t zeros = unary_bits - left;
    if (!left || zeros > MOST_ZEROS) {
        return zeros <= MOST_ZEROS;
    }
    const bool is_negative = bits >> unary_bits & 0x80;
    const uint32_t size = zeros << 7 | (bits >> unary_bits & 0x7f);
    stream->bit_count = left - 1;
    stream->s2[stream->coefficients++] = (uint16_t)(is_negative ? Q - size : size);
    stream->squared_norm += size * size;
    return (size || !is_negative) && stream->squared_norm <= norm_bound(stream);
}

static size_t take_s2(mkl_falcon_stream *stream, const uint8_t *piece, size_t length) {
    size_t used = 0;
    bool is_sound, is_whole;
    do {
        is_sound = decompress(stream, piece[used++]);
        is_whole = stream->coefficients >> stream->log_n;
    } while (is_sound && !is_whole && used < length);
    stream->signature_bytes += (uint32_t)used;
    stream->awaited = AWAIT_S2;
    if (is_sound && is_whole) {
        is_sound = !(stream->bits & ((1U << stream->bit_count) - 1)) && is_short(stream);
        stream->awaited = AWAIT_PADDING_OR_END;
    }
    if (!is_sound) {
        stream->status = MKL_ERR_MISMATCH;
    }
    return used;
}

static void take_padding(mkl_falcon_stream *stream, uint8_t byte) {
    if (byte || stream->signature_bytes >= padded_bytes(stream)) {
        stream->status = MKL_ERR_TRAILING;
    }
    const bool is_last = ++stream->signature_bytes == padded_bytes(stream);
    stream->awaited = is_last ? AWAIT_NOTHING : AWAIT_PADDING;
}

mkl_status mkl_falcon_stream_signature(mkl_falcon_stream *stream, const uint8_t *piece,
                                       size_t length) {
    while (length && stream->status == MKL_OK) {
        size_t used = 1;
        if (stream->awaited == AWAIT_BEGIN) {
            stream->status = MKL_ERR_ORDER;
        } else if (stream->awaited == AWAIT_KEY_TYPE) {
            take_key_type(stream, piece);
        } else if (stream->awaited == AWAIT_KEY) {
            used = take_key(stream, piece, length);
        } else if (stream->awaited == AWAIT_SIGNATURE_TYPE) {
            take_signature_type(stream, *piece);
        } else if (stream->awaited == AWAIT_NONCE) {
            used = take_nonce(stream, piece, length);
        } else if (stream->awaited <= AWAIT_S2) {
            used = take_s2(stream, piece, length);
        } else {
            take_padding(stream, *piece);
        }
        piece += used;
        length -= used;
    }
    return stream->status;
}

mkl_status mkl_falcon_stream_begin_sized(mkl_falcon_stream *stream, size_t stream_size,
                                         const uint8_t *key, const uint8_t *key_digest,
                                         size_t length) {
    if (stream_size != sizeof *stream || !key == !key_digest ||
        (key_digest && length != MKL_FALCON_DIGEST_BYTES)) {
        return stream->status = MKL_ERR_ARGUMENT;
    }
    memset(stream, 0, offsetof(mkl_falcon_stream, of));
    stream->awaited = AWAIT_KEY_TYPE;
    stream->key_digest = key_digest;
    if (key_digest) {
        return stream->status = hashes_key(stream) ? MKL_OK : MKL_ERR_TYPE;
    }
    if (length && !is_built(*key)) {
        return stream->status = MKL_ERR_TYPE;
    }
    if (!length || length < key_bytes(*key)) {
        return stream->status = MKL_ERR_TRUNCATED;
    }
    if (length > key_bytes(*key)) {
        return stream->status = MKL_ERR_TRAILING;
    }
    take_key_type(stream, key);
    take_key(stream, key + 1, length - 1);
    return stream->status;
}

mkl_status mkl_falcon_stream_message(mkl_falcon_stream *stream, const uint8_t *piece,
                                     size_t length) {
    if (stream->status == MKL_OK && stream->awaited != AWAIT_MESSAGE) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        mkl_sponge_absorb(&stream->of.message, piece, length);
    }
    return stream->status;
}

mkl_status mkl_falcon_stream_finish(const mkl_falcon_stream *stream) {
    const bool is_whole =
        stream->awaited == AWAIT_PADDING_OR_END || stream->awaited == AWAIT_NOTHING;
    return stream->status == MKL_OK && !is_whole ? MKL_ERR_TRUNCATED : stream->status;
}

static void pour(mkl_falcon_stream *stream, const mkl_source *source, size_t at, size_t end,
                 mkl_status (*into)(mkl_falcon_stream *, const uint8_t *, size_t)) {
    uint8_t piece[64];
    for (size_t length; at < end && stream->status == MKL_OK; at += length) {
        length = end - at < sizeof piece ? end - at : sizeof piece;
        stream->status = source->read(source->context, at, piece, length);
        (void)into(stream, piece, length);
    }
}

/* Returns where the signature ends. Its first byte tells how long a key that follows it is. */
static size_t pour_key(mkl_falcon_stream *stream, const mkl_source *source, uint8_t type) {
    const unsigned log_n = (unsigned)type - COMPRESSED;
    if (!is_built(log_n)) {
        stream->status = MKL_ERR_TYPE;
    } else if (source->length < MKL_FALCON_HEAD_BYTES + key_bytes(log_n)) {
        stream->status = MKL_ERR_TRUNCATED;
    } else {
        const size_t start = source->length - key_bytes(log_n);
        pour(stream, source, start, source->length, mkl_falcon_stream_signature);
        if (stream->status == MKL_OK && stream->log_n != log_n) {
            stream->status = MKL_ERR_TYPE;
        }
        return start;
    }
    return 0;
}

mkl_status mkl_falcon_stream_read(mkl_falcon_stream *stream, const mkl_source *signature,
                                  const mkl_source *message) {
    if (stream->status != MKL_OK) {
        return stream->status;
    }
    if (signature->length < MKL_FALCON_HEAD_BYTES) {
        return stream->status = MKL_ERR_TRUNCATED;
    }
    uint8_t type = 0;
    size_t end = signature->length;
    stream->status = signature->read(signature->context, 0, &type, 1);
    if (stream->status == MKL_OK && hashes_key(stream)) {
        end = pour_key(stream, signature, type);
    }
    (void)mkl_falcon_stream_signature(stream, &type, 1);
    pour(stream, signature, 1, MKL_FALCON_HEAD_BYTES, mkl_falcon_stream_signature);
    pour(stream, message, 0, message->length, mkl_falcon_stream_message);
    pour(stream, signature, MKL_FALCON_HEAD_BYTES, end, mkl_falcon_stream_signature);
    return mkl_falcon_stream_finish(stream);
}
#endif
