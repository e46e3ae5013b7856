/*
 * Moves bytes in and out of a hash's block. A small C library does that one byte at a time, which
 * would cost the fast build a quarter of its speed, so that build moves whole words.
 */
#ifndef MKL_HASH_WORDS_H
#define MKL_HASH_WORDS_H

#include "bytes.h"
#include "hash/hash.h"

#if MKL_FAST_HASHES && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
MKL_INLINE void mkl_block_copy(uint8_t *to, const uint8_t *from, size_t length) {
    if (length & 1) {
        *to++ = *from++;
    }
    if (length & 2) {
        __builtin_memcpy(to, from, 2);
        to += 2, from += 2;
    }
    if (length & 4) {
        __builtin_memcpy(to, from, 4);
        to += 4, from += 4;
    }
    if (length >= 8) {
        const uint8_t *const end = from + (length & ~(size_t)7);
        do {
            __builtin_memcpy(to, from, 4);
            __builtin_memcpy(to + 4, from + 4, 4);
            to += 8, from += 8;
        } while (from != end);
    }
}

/* Zeroes the block from `pending` to `end`, which is a multiple of 4. */
MKL_INLINE void mkl_block_clear(mkl_hash *hash, unsigned end) {
    static const uint32_t zero = 0;
    uint8_t *at = hash->block + hash->pending;
    for (unsigned odd = -hash->pending % 4; odd; odd--) {
        *at++ = 0;
    }
    for (; at != hash->block + end; at += 4) {
        __builtin_memcpy(at, &zero, 4);
    }
}

/* SHA-256's eight words. */
MKL_INLINE void mkl_state_copy(uint32_t to[8], const uint32_t from[8]) {
    typedef struct {
        uint32_t words[8];
    } state;
    *(state *)to = *(const state *)from;
}

MKL_INLINE void mkl_word_store(uint8_t *out, uint32_t value) {
    value = __builtin_bswap32(value);
    __builtin_memcpy(out, &value, 4);
}

MKL_INLINE uint64_t mkl_lane_load(const uint8_t *in) {
    uint32_t low, high;
    __builtin_memcpy(&low, in, 4);
    __builtin_memcpy(&high, in + 4, 4);
    return (uint64_t)high << 32 | low;
}
#else
#define mkl_block_copy memcpy
#define mkl_word_store mkl_store_u32
#define mkl_lane_load  mkl_load_le64

#define mkl_state_copy(to, from) memcpy(to, from, 32)

MKL_INLINE void mkl_block_clear(mkl_hash *hash, unsigned end) {
    memset(hash->block + hash->pending, 0, end - hash->pending);
}
#endif

#endif
