/* SHA-256 (FIPS 180-4), cut to n bytes (RFC 9858, section 2.1). */
#include "hash/thumb2.h"
#include "hash/words.h"
#include <merklink/sha256_hook.h>

typedef uint32_t sha256_word;
#include "hash/sha256_rounds.h"

enum { BLOCK_BYTES = 64, LENGTH_AT = 56 };

static void start(mkl_hash_words *words) {
    mkl_state_copy(words->u32, sha256_iv);
}

#if MKL_THUMB2_HASHES
#define compress mkl_sha256_thumb2
#else
#if defined(__OPTIMIZE_SIZE__) && !MKL_FAST_HASHES
/* One round's code, through which the working variables move. */
MKL_INLINE void all_rounds(uint32_t v[8], uint32_t *w) {
    for (unsigned t = 0; t < 64; t++) {
        if (t >= 16) {
            sha256_schedule(w, t);
        }
        sha256_round(v, w[t % 16] + sha256_k[t], 0);
        uint32_t a = v[7];
#pragma GCC unroll 7
        for (unsigned i = 7; i > 0; i--) {
            v[i] = v[i - 1];
        }
        v[0] = a;
    }
    /* Else the compiler keeps a copy of the state on the stack, to save reading it again. */
    __asm__ volatile("" ::: "memory");
}
#else
MKL_INLINE void all_rounds(uint32_t v[8], uint32_t *w) {
    sha256_rounds(v, w, 0, 64);
}
#endif

MKL_INLINE void compress(uint32_t state[8], const uint8_t *blocks, size_t count) {
    for (; count; count--, blocks += BLOCK_BYTES) {
        uint32_t w[16];
        uint32_t v[8];
        for (unsigned t = 0; t < 16; t++) {
            w[t] = mkl_load_u32(blocks + 4 * t);
        }
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            v[i] = state[i];
        }
        all_rounds(v, w);
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            state[i] += v[i];
        }
    }
}
#endif

#if MKL_SHA256_HOOK
void mkl_sha256_software(uint32_t state[8], const uint8_t *blocks, size_t count) {
    compress(state, blocks, count);
}
#endif

static void absorb(mkl_hash_words *words, const uint8_t *blocks, size_t count) {
#if MKL_SHA256_HOOK
    mkl_sha256_hook(words->u32, blocks, count);
#else
    compress(words->u32, blocks, count);
#endif
}

static void finish(mkl_hash *hash, uint8_t *digest) {
    mkl_block_clear(hash, BLOCK_BYTES);
    hash->block[hash->pending] = 0x80;
    if (hash->pending >= LENGTH_AT) {
        hash->absorb(&hash->words, hash->block, 1);
        memset(hash->block, 0, LENGTH_AT);
    }
    mkl_word_store(hash->block + LENGTH_AT, (uint32_t)(hash->length >> 29));
    mkl_word_store(hash->block + LENGTH_AT + 4, (uint32_t)(hash->length << 3));
    hash->absorb(&hash->words, hash->block, 1);
    for (unsigned i = 0; i < hash->n / 4; i++) {
        mkl_word_store(digest + 4 * i, hash->words.u32[i]);
    }
}

const mkl_hash_function mkl_sha256 = {BLOCK_BYTES, start, absorb, finish};
