/* SHAKE256 (FIPS 202) with n bytes of output (RFC 9858, sections 2.2 and 2.3). */
#include "hash/thumb2.h"
#include "hash/words.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
typedef uint64_t keccak_word;
#include "hash/keccak_rounds.h"

void mkl_keccak_permute(uint64_t lanes[25]) {
#if MKL_THUMB2_HASHES
    mkl_keccak_thumb2(lanes);
#else
    keccak_permute(lanes);
#endif
}

static void start(mkl_hash_words *words) {
#if MKL_FAST_HASHES
#pragma GCC unroll 25
    for (unsigned i = 0; i < 25; i++) {
        words->u64[i] = 0;
    }
#else
    memset(words->u64, 0, sizeof words->u64);
#endif
}

static void absorb(mkl_hash_words *words, const uint8_t *blocks, size_t count) {
    for (; count; count--, blocks += SHAKE256_RATE_BYTES) {
        for (unsigned i = 0; i < SHAKE256_RATE_BYTES / 8; i++) {
            words->u64[i] ^= mkl_lane_load(blocks + 8 * i);
        }
        mkl_keccak_permute(words->u64);
    }
}

static void finish(mkl_hash *hash, uint8_t *digest) {
    mkl_block_clear(hash, SHAKE256_RATE_BYTES);
    hash->block[hash->pending] = 0x1f;
    hash->block[SHAKE256_RATE_BYTES - 1] |= 0x80;
    hash->absorb(&hash->words, hash->block, 1);
    for (unsigned i = 0; i < hash->n / 8; i++) {
        mkl_store_le64(digest + 8 * i, hash->words.u64[i]);
    }
}

const mkl_hash_function mkl_shake256 = {SHAKE256_RATE_BYTES, start, absorb, finish};
#endif
