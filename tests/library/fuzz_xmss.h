/* For fuzz_parsers.c: an input is an XMSS or XMSS^MT key, and then a signature. */
#include "xmss/signing.h"
#include "xmss/xmss_hashes.h"
#include <merklink/any_stream.h>

enum { XMSS_N = 32, XMSS_KEY = 68, XMSS_HEAD = 36, XMSS_PATH = XMSS_KEY + XMSS_HEAD + 67 * XMSS_N };
static const uint8_t XMSS_MESSAGE[] = {'f', 'u', 'z', 'z'};
static uint8_t xmss_sample[XMSS_PATH + 10 * XMSS_N];

/* Leaf 0 of a tree in which the seeds, r and every sibling are zeros. */
static void sign_with_xmss(void) {
    static const uint8_t zeros[XMSS_N];
    uint8_t pair[2 * XMSS_N] = {0}, digest[XMSS_N];
    mkl_xmss_leaves(NULL, zeros, zeros, 0, 1, pair);
    for (uint32_t height = 0; height < 10; height++) {
        mkl_xmss_parents(NULL, zeros, height, 0, 1, pair, pair);
    }
    xmss_sample[3] = 1;
    memcpy(xmss_sample + 4, pair, XMSS_N);
    mkl_xmss_hasher hasher = {0};
    CHECK(mkl_xmss_find_set(&hasher.params, "XMSS", 1) == MKL_OK);
    mkl_xmss_start(&hasher, MKL_XMSS_H_MSG, zeros);
    mkl_xmss_update(&hasher, pair, sizeof pair); /* the root, and the index */
    mkl_xmss_update(&hasher, XMSS_MESSAGE, sizeof XMSS_MESSAGE);
    mkl_xmss_finish(&hasher, digest);
    mkl_xmss_sign_digest(NULL, zeros, zeros, 0, digest, xmss_sample + XMSS_KEY + XMSS_HEAD);
}

static void try_as_xmss(const uint8_t *data, size_t length) {
    static const size_t key_lengths[] = {52, XMSS_KEY, 132};
    /* The seeds for HSS start with a set's number too, and would cost a verification each. */
    if (length < 132 || data[length - 1] != 0) {
        return;
    }
    const bool genuine = length == sizeof xmss_sample && memcmp(data, xmss_sample, length) == 0;
    for (unsigned form = 0; form < 6; form++) {
        const size_t key_length = key_lengths[form / 2], rest = length - key_length;
        const mkl_stream_key as = {.scheme = MKL_XMSS,
                                   .bytes = data,
                                   .length = key_length,
                                   .set = form % 2 ? "XMSSMT" : "XMSS"};
        static mkl_stream stream;
        if (mkl_stream_begin(&stream, &as) != MKL_OK) {
            continue;
        }
        const size_t whole_head = mkl_xmss_stream_head_bytes(&stream.of.xmss);
        const size_t head = whole_head < rest ? whole_head : rest;
        mkl_stream_signature(&stream, data + key_length, head);
        mkl_stream_message(&stream, XMSS_MESSAGE, sizeof XMSS_MESSAGE);
        mkl_stream_signature(&stream, data + key_length + head, rest - head);
        CHECK((mkl_stream_finish(&stream) == MKL_OK) == (genuine && form % 2 == 0));
    }
}
