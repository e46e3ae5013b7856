#include "hash/sponge.h"

#include "hash/hash.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
#define IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

MKL_INLINE uint8_t *byte_at(mkl_sponge *sponge, size_t at) {
    return (uint8_t *)sponge->lanes + (IS_LITTLE_ENDIAN ? at : at ^ 7);
}

/* Moves past as many of `length` bytes as the block has left, and returns where they end. */
static size_t advance(mkl_sponge *sponge, size_t length) {
    const size_t left = sponge->rate - sponge->at;
    return sponge->at += (unsigned)(length < left ? length : left);
}

/* A full block waits until more is needed, so that the last one squeezed costs no permutation. */
MKL_INLINE size_t make_room(mkl_sponge *sponge) {
    if (sponge->at == sponge->rate) {
        mkl_keccak_permute(sponge->lanes);
        sponge->at = 0;
    }
    return sponge->at;
}

void mkl_sponge_start(mkl_sponge *sponge, unsigned rate) {
    for (unsigned i = 0; i < 25; i++) {
        sponge->lanes[i] = 0;
    }
    sponge->rate = rate;
    sponge->at = 0;
}

void mkl_sponge_absorb(mkl_sponge *sponge, const uint8_t *bytes, size_t length) {
    while (length) {
        size_t at = make_room(sponge);
        const size_t end = advance(sponge, length);
        length -= end - at;
        for (; IS_LITTLE_ENDIAN && at + 4 <= end; at += 4, bytes += 4) {
            uint32_t word;
            uint32_t more;
            __builtin_memcpy(&word, byte_at(sponge, at), 4);
            __builtin_memcpy(&more, bytes, 4);
            word ^= more;
            __builtin_memcpy(byte_at(sponge, at), &word, 4);
        }
        for (; at < end; at++) {
            *byte_at(sponge, at) ^= *bytes++;
        }
    }
}

MKL_INLINE void pad(mkl_sponge *sponge, uint8_t suffix) {
    *byte_at(sponge, make_room(sponge)) ^= suffix;
    *byte_at(sponge, sponge->rate - 1) ^= 0x80;
    sponge->at = sponge->rate;
}

void mkl_sponge_pad(mkl_sponge *sponge) {
    pad(sponge, 0x1f);
}

void mkl_sponge_pad_sha3(mkl_sponge *sponge) {
    pad(sponge, 0x06);
}

void mkl_sponge_squeeze(mkl_sponge *sponge, uint8_t *out, size_t length) {
    while (length) {
        size_t at = make_room(sponge);
        const size_t end = advance(sponge, length);
        length -= end - at;
        for (; IS_LITTLE_ENDIAN && at + 4 <= end; at += 4, out += 4) {
            __builtin_memcpy(out, byte_at(sponge, at), 4);
        }
        for (; at < end; at++) {
            *out++ = *byte_at(sponge, at);
        }
    }
}
#endif
