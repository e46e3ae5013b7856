/*
 * ML-DSA verification (FIPS 204, pure mode) for small devices: no heap, and input in pieces of any
 * size. It needs MKL_WITH_SHAKE256.
 *
 * The head is the public key if the stream began with only its digest, and is empty otherwise. The
 * message follows, and the tail is the whole signature, in its standard order.
 */
#ifndef MERKLINK_ML_DSA_STREAM_H
#define MERKLINK_ML_DSA_STREAM_H

#include <merklink/hash_state.h>

/* A key's digest is FIPS 204's tr: the first 64 bytes of the key's SHAKE256. */
#define MKL_ML_DSA_DIGEST_BYTES      64
#define MKL_ML_DSA_MAX_CONTEXT_BYTES 255

/* The members of these two are private. A row holds 256 coefficients of 24 bits. */
typedef struct {
    uint16_t low[256];
    uint8_t high[256];
} mkl_ml_dsa_row;

typedef struct {
    mkl_status status;
    uint8_t awaited;
    uint8_t item; /* which polynomial of t1, or of z */
    uint8_t context_length;
    uint16_t filled;
    const struct mkl_ml_dsa_set *set;
    const uint8_t *digest;
    const uint8_t *context;
    uint8_t rho[32];
    uint8_t mu[64];
    uint8_t c_tilde[MKL_ML_DSA_LARGEST == 44 ? 32 : 64];
    mkl_sponge sponge;
    union {
        int32_t poly[256];
        uint8_t bytes[1024 + 4];
    } work;
    mkl_ml_dsa_row w[MKL_ML_DSA_LARGEST / 10];
} mkl_ml_dsa_stream;

/*
 * Begin with a set's name, such as "ML-DSA-44", and with either the key or its digest, of `length`
 * bytes; the other is NULL. The digest and the context must last until the head is in. Then give
 * the head, the message and the tail, and finish. The first error sticks and every later call
 * returns it, so only mkl_ml_dsa_stream_finish() must be checked. A streamed key that does not have
 * the digest is MKL_ERR_OTHER_KEY, and a set beyond MKL_ML_DSA_LARGEST is MKL_ERR_TYPE.
 */
MKL_API mkl_status mkl_ml_dsa_stream_begin_sized(mkl_ml_dsa_stream *stream, size_t stream_size,
                                                 const char *set_name, const uint8_t *key,
                                                 const uint8_t *digest, size_t length,
                                                 const uint8_t *context, size_t context_length);
/* The size catches a caller that was compiled with another configuration: MKL_ERR_ARGUMENT. */
static inline mkl_status mkl_ml_dsa_stream_begin(mkl_ml_dsa_stream *stream, const char *set_name,
                                                 const uint8_t *key, const uint8_t *digest,
                                                 size_t length, const uint8_t *context,
                                                 size_t context_length) {
    return mkl_ml_dsa_stream_begin_sized(stream, sizeof *stream, set_name, key, digest, length,
                                         context, context_length);
}
MKL_API mkl_status mkl_ml_dsa_stream_signature(mkl_ml_dsa_stream *stream, const uint8_t *piece,
                                               size_t length);
/* MKL_ERR_ORDER anywhere but between the head and the tail. */
MKL_API mkl_status mkl_ml_dsa_stream_message(mkl_ml_dsa_stream *stream, const uint8_t *piece,
                                             size_t length);
MKL_API MKL_CHECKED mkl_status mkl_ml_dsa_stream_finish(const mkl_ml_dsa_stream *stream);

/*
 * For a stream just begun: reads a signature and its message, each byte once. If the stream began
 * with a digest, the key follows the signature in its source.
 */
MKL_API MKL_CHECKED mkl_status mkl_ml_dsa_stream_read(mkl_ml_dsa_stream *stream,
                                                      const mkl_source *signature,
                                                      const mkl_source *message);

#endif
