/*
 * XMSS and XMSS^MT verification (RFC 8391, SP 800-208) for small devices: no heap, and input in
 * pieces of any size.
 *
 * The signature's head is its index and the n bytes of r. The message follows, and then the rest.
 */
#ifndef MERKLINK_XMSS_STREAM_H
#define MERKLINK_XMSS_STREAM_H

#include <merklink/hash_state.h>

/* The sets with n = 64 need one of these hashes. */
#define MKL_XMSS_MAX_N ((MKL_HASHES) & (MKL_WITH_SHA512 | MKL_WITH_SHAKE256) ? 64 : 32)

/* The members of these three are private. */
typedef struct {
    uint8_t hash;
    uint8_t n;
    uint8_t padding_bytes;
    uint8_t index_bytes;
    uint8_t layers;
    uint8_t tree_height;
} mkl_xmss_params;

typedef struct {
    mkl_xmss_params params;
    uint8_t address[32];
    uint8_t seed[MKL_XMSS_MAX_N];
    uint8_t after_seed[MKL_XMSS_MAX_N]; /* SHA-2's state after PRF's first block */
    mkl_hash hash;
} mkl_xmss_hasher;

typedef struct {
    mkl_status status;
    uint8_t awaited;
    uint8_t filled;
    uint8_t item; /* which chain, or which height */
    uint8_t layer;
    uint64_t index; /* of the node, among those of its height in the whole hypertree */
    mkl_xmss_hasher hasher;
    uint8_t root[MKL_XMSS_MAX_N];
    uint8_t field[MKL_XMSS_MAX_N];
    uint8_t node[MKL_XMSS_MAX_N + 2]; /* while a layer signs it, its checksum follows */
    uint8_t waiting[MKL_XMSS_MAX_N == 64 ? 8 : 7][MKL_XMSS_MAX_N]; /* the L-tree's, by height */
} mkl_xmss_stream;

/*
 * Begin with a public key; give the head, the message and the tail; then finish. The first error
 * sticks and every later call returns it, so only mkl_xmss_stream_finish() must be checked. Until
 * that returns MKL_OK, the message is anybody's.
 *
 * XMSS and XMSS^MT give their sets the same numbers, so `set` must say "XMSS" or "XMSSMT". It may
 * be a whole name, such as "XMSSMT-SHA2_20/2_256": a key of another set is then MKL_ERR_TYPE.
 */
MKL_API mkl_status mkl_xmss_stream_begin_sized(mkl_xmss_stream *stream, size_t stream_size,
                                               const char *set, const uint8_t *key, size_t length);
/* The size catches a caller that was compiled with other MKL_HASHES: MKL_ERR_ARGUMENT. */
static inline mkl_status mkl_xmss_stream_begin(mkl_xmss_stream *stream, const char *set,
                                               const uint8_t *key, size_t length) {
    return mkl_xmss_stream_begin_sized(stream, sizeof *stream, set, key, length);
}
MKL_API mkl_status mkl_xmss_stream_signature(mkl_xmss_stream *stream, const uint8_t *piece,
                                             size_t length);
/* MKL_ERR_ORDER anywhere but between the head and the tail. */
MKL_API mkl_status mkl_xmss_stream_message(mkl_xmss_stream *stream, const uint8_t *piece,
                                           size_t length);
MKL_API MKL_CHECKED mkl_status mkl_xmss_stream_finish(const mkl_xmss_stream *stream);

/* For a stream just begun: the length of the head, or 0 if the key was refused. */
MKL_API size_t mkl_xmss_stream_head_bytes(const mkl_xmss_stream *stream);

/* For a stream just begun: reads a signature and its message, each byte once. */
MKL_API MKL_CHECKED mkl_status mkl_xmss_stream_read(mkl_xmss_stream *stream,
                                                    const mkl_source *signature,
                                                    const mkl_source *message);

#endif
