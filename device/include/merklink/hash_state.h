/*
 * A hash in progress, as large as the build's hashes need. The members are private: they are here
 * so that a caller can keep a stream on its stack.
 */
#ifndef MERKLINK_HASH_STATE_H
#define MERKLINK_HASH_STATE_H

#include <merklink/base.h>
#include <merklink/config.h>

#define MKL_BY_LARGEST_HASH(shake256, sha512, sha256)                                              \
    ((MKL_HASHES) == MKL_WITH_SHA256                          ? (sha256)                           \
     : !((MKL_HASHES) & ~(MKL_WITH_SHA256 | MKL_WITH_SHA512)) ? (sha512)                           \
                                                              : (shake256))

typedef union {
    uint32_t u32[MKL_BY_LARGEST_HASH(50, 16, 8)];
    uint64_t u64[MKL_BY_LARGEST_HASH(25, 8, 4)];
} mkl_hash_words;

typedef void mkl_absorb(mkl_hash_words *words, const uint8_t *blocks, size_t count);

typedef struct mkl_hash {
    const struct mkl_hash_function *function;
    mkl_absorb *absorb;
    unsigned n;
    unsigned pending;
    uint64_t length;
    mkl_hash_words words;
    uint8_t block[MKL_BY_LARGEST_HASH(136, 128, 64)];
} mkl_hash;

/* SHAKE for the schemes that draw long outputs from it. */
typedef struct {
    uint64_t lanes[25];
    unsigned rate;
    unsigned at;
} mkl_sponge;

#endif
