/*
 * Falcon-512 and Falcon-1024 verification for small devices: no heap, and input in pieces of any
 * size. This is experimental. It is Falcon 1.2, from round 3 of NIST's competition, and will not
 * verify the signatures of the coming standard, FN-DSA (FIPS 206).
 *
 * The signature's head is its first 41 bytes. The message follows, and then the signature's tail.
 * A signature is compressed, and may be padded with zeros to 666 or 1,280 bytes.
 */
#ifndef MERKLINK_FALCON_STREAM_H
#define MERKLINK_FALCON_STREAM_H

#include <merklink/hash_state.h>

#define MKL_FALCON_HEAD_BYTES   41
#define MKL_FALCON_DIGEST_BYTES 32

/* The members are private. */
typedef struct {
    mkl_status status;
    uint8_t awaited;
    uint8_t log_n;
    uint16_t coefficients; /* how many of h, or of s2, are in */
    uint32_t bits;         /* that are not yet part of a coefficient */
    uint32_t bit_count;
    uint32_t signature_bytes; /* so far */
    uint32_t squared_norm;    /* so far */
    const uint8_t *key_digest;
    union {
        mkl_hash key;
        mkl_sponge message;
    } of;
    uint16_t h[MKL_FALCON_LARGEST];
    uint16_t s2[MKL_FALCON_LARGEST];
} mkl_falcon_stream;

/*
 * Begin with a public key; give the head, the message and the tail; then finish. The first error
 * sticks and every later call returns it, so only mkl_falcon_stream_finish() must be checked. Until
 * that returns MKL_OK, the message is anybody's. MKL_ERR_TYPE for a key that is malformed, or
 * of a set above MKL_FALCON_LARGEST.
 */
MKL_API mkl_status mkl_falcon_stream_begin_sized(mkl_falcon_stream *stream, size_t stream_size,
                                                 const uint8_t *key, const uint8_t *key_digest,
                                                 size_t length);
/* The size catches a caller that was compiled with another configuration: MKL_ERR_ARGUMENT. */
static inline mkl_status mkl_falcon_stream_begin(mkl_falcon_stream *stream, const uint8_t *key,
                                                 size_t length) {
    return mkl_falcon_stream_begin_sized(stream, sizeof *stream, key, NULL, length);
}
/*
 * Begins with only the key's SHA-256, which must last until the head is in. The head is then the
 * key, followed by the signature's first 41 bytes. Any other key gives MKL_ERR_OTHER_KEY.
 * MKL_ERR_TYPE if the build lacks SHA-256.
 */
static inline mkl_status mkl_falcon_stream_begin_with_digest(mkl_falcon_stream *stream,
                                                             const uint8_t *key_digest) {
    return mkl_falcon_stream_begin_sized(stream, sizeof *stream, NULL, key_digest,
                                         MKL_FALCON_DIGEST_BYTES);
}
MKL_API mkl_status mkl_falcon_stream_signature(mkl_falcon_stream *stream, const uint8_t *piece,
                                               size_t length);
/* MKL_ERR_ORDER anywhere but between the head and the tail. */
MKL_API mkl_status mkl_falcon_stream_message(mkl_falcon_stream *stream, const uint8_t *piece,
                                             size_t length);
MKL_API MKL_CHECKED mkl_status mkl_falcon_stream_finish(const mkl_falcon_stream *stream);

/*
 * For a stream just begun: reads a signature and its message, each byte once. If the stream has
 * only the key's digest, the key follows the signature in `signature`.
 */
MKL_API MKL_CHECKED mkl_status mkl_falcon_stream_read(mkl_falcon_stream *stream,
                                                      const mkl_source *signature,
                                                      const mkl_source *message);

#endif
