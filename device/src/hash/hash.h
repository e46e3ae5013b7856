/* H, one message at a time. A hash function supplies only its blocks and its padding. */
#ifndef MKL_HASH_H
#define MKL_HASH_H

#include <merklink/hash_state.h>

#define MKL_INLINE     static inline __attribute__((always_inline))
#define MKL_CHOSEN(id) ((MKL_HASHES) >> (id)&1U)

enum {
#define MKL_HASH(id, ...) id##_ROW,
#include <merklink/hashes.def>
#undef MKL_HASH
    MKL_HASH_COUNT
};

typedef struct mkl_hash_function {
    unsigned block_bytes;
    void (*start)(mkl_hash_words *words);
    mkl_absorb *absorb;
    /* Pads and absorbs the bytes still pending, then writes n bytes. */
    void (*finish)(mkl_hash *hash, uint8_t *digest);
} mkl_hash_function;

#define MKL_HASH(id, function, ...) extern const mkl_hash_function function;
#include <merklink/hashes.def>
#undef MKL_HASH

/* No LMS set has SHA-512, so it has no row. Its id is its bit in MKL_HASHES. */
#define MKL_SHA512 ((mkl_hash_id)15)
extern const mkl_hash_function mkl_sha512, mkl_sha384;

/* Keccak-f[1600], for sponges of other rates and for squeezing. Lane (x, y) is lanes[x + 5y]. */
void mkl_keccak_permute(uint64_t lanes[25]);

/* Starts a plain hash, whose digest is cut to n bytes. */
void mkl_hash_start(mkl_hash *hash, const mkl_hash_function *function, unsigned n);
/* The same for a row of hashes.def that MKL_HASHES names. */
void mkl_hash_start_chosen(mkl_hash *hash, mkl_hash_id id, unsigned n);
/* Starts H(I || u32str(number) || u16str(label) || ...), the shape of every hash in LMS. */
void mkl_hash_begin(mkl_hash *hash, const mkl_params *params, const uint8_t *id, uint32_t number,
                    unsigned label);
void mkl_hash_update(mkl_hash *hash, const uint8_t *bytes, size_t length);
void mkl_hash_finish(mkl_hash *hash, uint8_t *digest);

#endif
