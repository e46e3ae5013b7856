/*
 * Verifiers for Rainbow I-classic and GeMSS-128. BOTH ARE BROKEN, so a signature that passes here
 * proves nothing. They exist to be measured beside Gonzalez et al.'s, and no build of the library
 * holds them.
 *
 * Their keys are too large to store, so a stream begins with the key's SHA-256, and the key is the
 * tail. Rainbow's head is its signature. GeMSS's is its signature and three hints: see gemss.c.
 */
#ifndef MKL_BROKEN_STREAM_H
#define MKL_BROKEN_STREAM_H

#include <merklink/hash_state.h>

#define MKL_BROKEN_DIGEST_BYTES   32
#define MKL_BROKEN_MAX_HEAD_BYTES 96

typedef struct mkl_broken_scheme mkl_broken_scheme;
extern const mkl_broken_scheme mkl_broken_rainbow;
extern const mkl_broken_scheme mkl_broken_gemss; /* it needs MKL_WITH_SHAKE256, for Keccak */

/* The members are private. */
typedef struct {
    mkl_status status;
    uint8_t awaited;
    uint8_t i, j;       /* the term x_i x_j, whose coefficients are arriving */
    uint8_t term_value; /* its value */
    uint32_t term_at;   /* how many bytes of its coefficients are in */
    uint32_t at;        /* how many bytes of the head, or of the key, are in */
    const mkl_broken_scheme *scheme;
    const uint8_t *key_digest;
    uint8_t head[MKL_BROKEN_MAX_HEAD_BYTES];
    uint8_t targets[4][32]; /* what the message asks of the equations */
    uint8_t x[188];
    uint8_t multiples[16]; /* of x_i */
    uint8_t sums[16][32];  /* for each value, the sum of the coefficients of the terms with it */
    union {
        mkl_hash sha256;
        mkl_sponge sha3;
    } of;
} mkl_broken_stream;

/*
 * Begin with the key's digest, which must last as long as the stream; give the head, the message
 * and the key; then finish. The first error sticks. Any other key gives MKL_ERR_OTHER_KEY.
 */
mkl_status mkl_broken_stream_begin(mkl_broken_stream *stream, const mkl_broken_scheme *scheme,
                                   const uint8_t *key_digest);
mkl_status mkl_broken_stream_signature(mkl_broken_stream *stream, const uint8_t *piece,
                                       size_t length);
mkl_status mkl_broken_stream_message(mkl_broken_stream *stream, const uint8_t *piece,
                                     size_t length);
MKL_CHECKED mkl_status mkl_broken_stream_finish(const mkl_broken_stream *stream);

/*
 * For a stream just begun. `signature` holds a standard signature, and then the key. GeMSS's key is
 * read three times to find the hints, and once more for the verdict.
 */
MKL_CHECKED mkl_status mkl_broken_stream_read(mkl_broken_stream *stream,
                                              const mkl_source *signature,
                                              const mkl_source *message);
/* For a sender: after mkl_broken_stream_read(), writes the head and returns its length. */
size_t mkl_broken_stream_head(const mkl_broken_stream *stream,
                              uint8_t head[MKL_BROKEN_MAX_HEAD_BYTES]);

#endif
