/*
 * A cursor over CBOR in flash. zcbor wants its input in memory, where an envelope does not fit, so
 * it is handed the head of one item at a time. Only definite lengths and shortest forms pass.
 *
 * The first error sticks, and later calls give 0 or an empty span. So only the end needs a check.
 */
#ifndef MKL_CBOR_H
#define MKL_CBOR_H

#include "flash_io.h"

enum {
    MKL_CBOR_UNSIGNED,
    MKL_CBOR_NEGATIVE,
    MKL_CBOR_BYTES,
    MKL_CBOR_TEXT,
    MKL_CBOR_ARRAY,
    MKL_CBOR_MAP,
    MKL_CBOR_TAG,
    MKL_CBOR_SIMPLE,
    MKL_CBOR_NONE,
};
enum { MKL_CBOR_TRUE = 21, MKL_CBOR_NULL = 22 };

typedef struct {
    uint64_t argument; /* of the last head */
    const mkl_flash *flash;
    mkl_span left;
    bool failed;
} mkl_cbor;

static inline void mkl_cbor_require(mkl_cbor *cbor, bool holds) {
    if (!holds) {
        cbor->failed = true;
    }
}

/* Requires that all before has been read, and goes on in `span`. */
void mkl_cbor_open(mkl_cbor *cbor, const mkl_span *span);
/* The same for the content of the byte string that fills `span`: CDDL's `bstr .cbor`. */
void mkl_cbor_unwrap(mkl_cbor *cbor, const mkl_span *span);
/* Whether everything was well formed, and has been read. */
MKL_CHECKED bool mkl_cbor_done(const mkl_cbor *cbor);

/* Reads a head, and returns its major type. */
unsigned mkl_cbor_head(mkl_cbor *cbor);
/* Reads a head of this type, and returns its argument, or UINT32_MAX if that is larger. */
uint32_t mkl_cbor_expect(mkl_cbor *cbor, unsigned type);
/* Passes over a string, and gives its content. Text must be ASCII. */
void mkl_cbor_string(mkl_cbor *cbor, unsigned type, mkl_span *content);
/* Passes over an integer, a string, or arrays of these with at most 32 items in all. */
void mkl_cbor_skip(mkl_cbor *cbor, mkl_span *item);

/*
 * Reads a map whose keys and values can be skipped. `keys` is a string of the wanted keys'
 * encodings: of one byte, or of three for a negative one. values[i] becomes the value of the key
 * at place i, or empty. Returns how many other keys there were.
 */
uint32_t mkl_cbor_map(mkl_cbor *cbor, const char *keys, mkl_span *values);

#endif
