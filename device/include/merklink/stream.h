/*
 * HSS verification for small devices: no heap, no engine, and input in pieces of any size.
 *
 * A chain cannot be walked until the digest of what it signs is known, so in *stream order*, what
 * a tree signs stands right after its C. RFC 8554's fields are otherwise unchanged:
 *
 *   Nspk
 *   for each upper level:  q, LM-OTS type, C,  the child's public key,  y, LMS type, path
 *   for the bottom level:  q, LM-OTS type, C,  the message,             y, LMS type, path
 *
 * The signature's bytes before the message are its head, and the rest its tail.
 */
#ifndef MERKLINK_STREAM_H
#define MERKLINK_STREAM_H

#include <merklink/hash_state.h>

/* The members are private. */
typedef struct {
    mkl_status status;
    uint8_t awaited;
    uint8_t filled;
    uint8_t levels_below;
    uint8_t child_n;
    uint16_t chain;
    uint32_t number; /* q, and on the way up, r */
    mkl_params params;
    uint8_t field[MKL_MAX_N];
    uint8_t value[MKL_MAX_N + 2]; /* Q || Cksm(Q), and on the way up, T[r] */
    uint8_t key[MKL_MAX_PUBLIC_KEY_BYTES - 4];
    uint8_t child[MKL_MAX_PUBLIC_KEY_BYTES - 4];
    uint8_t roots_due; /* the trees whose roots have yet to match */
    mkl_hash hash;
} mkl_hss_stream;

/*
 * Begin with an HSS public key; give the head, the message and the tail; then finish. The first
 * error sticks and every later call returns it, so only mkl_hss_stream_finish() must be checked.
 * Until that returns MKL_OK, the message is anybody's.
 */
MKL_API mkl_status mkl_hss_stream_begin_sized(mkl_hss_stream *stream, size_t stream_size,
                                              const uint8_t *key, size_t length);
/* The size catches a caller that was compiled with other MKL_HASHES: MKL_ERR_ARGUMENT. */
static inline mkl_status mkl_hss_stream_begin(mkl_hss_stream *stream, const uint8_t *key,
                                              size_t length) {
    return mkl_hss_stream_begin_sized(stream, sizeof *stream, key, length);
}
MKL_API mkl_status mkl_hss_stream_signature(mkl_hss_stream *stream, const uint8_t *piece,
                                            size_t length);
/* MKL_ERR_ORDER anywhere but between the head and the tail. */
MKL_API mkl_status mkl_hss_stream_message(mkl_hss_stream *stream, const uint8_t *piece,
                                          size_t length);
/*
 * Each root is compared twice, and this call needs both results. To withstand a glitch in your own
 * test of the verdict, call it twice and test each result.
 */
MKL_API MKL_CHECKED mkl_status mkl_hss_stream_finish(const mkl_hss_stream *stream);

/* For a sender: copies a standard signature to `ordered`, which is as long and apart from it. */
MKL_API MKL_CHECKED mkl_status mkl_hss_stream_order(uint8_t *ordered, size_t *head_length,
                                                    const uint8_t *signature, size_t length);

/* For a stream just begun: reads a standard signature and its message, each byte once. */
MKL_API MKL_CHECKED mkl_status mkl_hss_stream_read(mkl_hss_stream *stream,
                                                   const mkl_source *signature,
                                                   const mkl_source *message);

#endif
