/* FIPS 180-4, cut to n bytes: SHA-512 for SLH-DSA, and SHA-384 for the prover's SDS-OTS. */
#include "hash/thumb2.h"
#include "hash/words.h"

#if (MKL_HASHES) & MKL_WITH_SHA512
typedef uint64_t sha512_word;
#include "hash/sha512_rounds.h"

enum { LENGTH_AT = 112 };

static void start(mkl_hash_words *words) {
    static const uint64_t iv[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                   0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                   0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
    memcpy(words->u64, iv, sizeof iv);
}

static void start_384(mkl_hash_words *words) {
    static const uint64_t iv[8] = {0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                                   0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                                   0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
    memcpy(words->u64, iv, sizeof iv);
}

static void absorb(mkl_hash_words *words, const uint8_t *blocks, size_t count) {
    for (; count; count--, blocks += SHA512_BLOCK_BYTES) {
#if MKL_THUMB2_HASHES
        mkl_sha512_thumb2(words->u64, blocks, sha512_k);
#else
        uint64_t w[16];
        for (unsigned t = 0; t < 16; t++) {
            w[t] = mkl_load_u64(blocks + 8 * t);
        }
        sha512_compress(words->u64, w);
#endif
    }
}

static void finish(mkl_hash *hash, uint8_t *digest) {
    mkl_block_clear(hash, SHA512_BLOCK_BYTES);
    hash->block[hash->pending] = 0x80;
    if (hash->pending >= LENGTH_AT) {
        hash->absorb(&hash->words, hash->block, 1);
        memset(hash->block, 0, SHA512_BLOCK_BYTES);
    }
    mkl_store_u64(hash->block + SHA512_BLOCK_BYTES - 8, hash->length << 3);
    hash->absorb(&hash->words, hash->block, 1);
    for (unsigned i = 0; i < hash->n / 8; i++) {
        mkl_store_u64(digest + 8 * i, hash->words.u64[i]);
    }
}

const mkl_hash_function mkl_sha512 = {SHA512_BLOCK_BYTES, start, absorb, finish};
const mkl_hash_function mkl_sha384 = {SHA512_BLOCK_BYTES, start_384, absorb, finish};
#endif
