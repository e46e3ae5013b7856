/*
 * The five calls of a streaming verifier, for whichever schemes MKL_SCHEMES names. Each scheme's
 * own header says what its head and its tail are.
 */
#ifndef MERKLINK_ANY_STREAM_H
#define MERKLINK_ANY_STREAM_H

#include <merklink/falcon_stream.h>
#include <merklink/ml_dsa_stream.h>
#include <merklink/slh_stream.h>
#include <merklink/stream.h>
#include <merklink/xmss_stream.h>

/* These numbers never change, so a boot loader may store them. */
typedef enum {
    MKL_HSS = 1,
    MKL_SLH_DSA = 2,
    MKL_ML_DSA = 3,
    MKL_XMSS = 4,
    MKL_FALCON = 5
} mkl_scheme_id;

/* What a signature is checked against. Fill it in by name, and leave the other members zero. */
typedef struct {
    mkl_scheme_id scheme;
    const uint8_t *bytes; /* the public key */
    size_t length;
    const char *set;        /* for all but HSS; see each scheme's header */
    const uint8_t *context; /* for SLH-DSA and ML-DSA; it must last until the head is in */
    size_t context_length;
    /*
     * In place of `bytes`, for a scheme with large keys: the key's hash, of `length` bytes, which
     * must last as long as the stream. The key then travels with the signature, where the scheme's
     * header says. For mkl_stream_read(), it follows the standard signature in the same source.
     */
    const uint8_t *digest;
} mkl_stream_key;

/* The members are private. */
typedef struct {
    mkl_scheme_id scheme; /* or 0, if none was begun */
    mkl_status refusal;   /* why not */
    union {
#define MKL_SCHEME(id, name) mkl_##name##_stream name;
#include <merklink/schemes.def>
#undef MKL_SCHEME
    } of;
} mkl_stream;

/*
 * Begin with a key; give the head, the message and the tail; then finish. The first error sticks,
 * so only mkl_stream_finish() must be checked. MKL_ERR_TYPE for a scheme that the build lacks, and
 * MKL_ERR_ARGUMENT if the key lacks a member that its scheme needs, or has one that it cannot
 * check.
 */
MKL_API mkl_status mkl_stream_begin_sized(mkl_stream *stream, size_t stream_size,
                                          const mkl_stream_key *key);
/* The size catches a caller that was compiled with another configuration: MKL_ERR_ARGUMENT. */
static inline mkl_status mkl_stream_begin(mkl_stream *stream, const mkl_stream_key *key) {
    return mkl_stream_begin_sized(stream, sizeof *stream, key);
}
MKL_API mkl_status mkl_stream_signature(mkl_stream *stream, const uint8_t *piece, size_t length);
MKL_API mkl_status mkl_stream_message(mkl_stream *stream, const uint8_t *piece, size_t length);
MKL_API MKL_CHECKED mkl_status mkl_stream_finish(const mkl_stream *stream);

/* For a stream just begun: reads a standard signature and its message, each byte once. */
MKL_API MKL_CHECKED mkl_status mkl_stream_read(mkl_stream *stream, const mkl_source *signature,
                                               const mkl_source *message);

#endif
