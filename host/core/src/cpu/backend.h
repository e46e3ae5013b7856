/* A back end is one way to walk several chains at once. This is all that a new one must supply. */
#ifndef MKL_BACKEND_H
#define MKL_BACKEND_H

#include "cpu/features.h"
#include "hash/hash.h"
#include <merklink/engine.h>
#include <merklink/slh_stream.h>
#include <stdbool.h>

#define MKL_MAX_LANES     16
#define MKL_MAX_KEY_LANES 48

/* One step is value = H(I || u32str(q) || u16str(i) || u8str(j) || value); j = j + 1 mod 256. */
typedef struct {
    uint8_t value[MKL_MAX_N];
    uint32_t q;
    uint16_t i;
    uint8_t j;
} mkl_chain;

/* Takes `steps` steps, one or more, on each of the back end's `lanes` chains. */
typedef void mkl_walk(const mkl_params *params, const uint8_t *id, mkl_chain *chains,
                      unsigned steps);

/*
 * RFC 8554's algorithm 1 for the `key_lanes` leaves from `job->first` on: writes each one's K. A
 * lane keeps to one leaf, so that the ends of its chains are hashed in the lane that made them.
 */
typedef void mkl_ots_keys(const mkl_leaves_job *job, uint8_t (*keys)[MKL_MAX_N]);

/* In SLH-DSA, one step is value = F(PK.seed, address, value); the hash address then counts up. */
typedef struct {
    uint8_t value[MKL_MAX_N];
    mkl_slh_address address;
} mkl_slh_chain;

/* As mkl_walk. The hash address must not carry out of its low 16 bits before the last step. */
typedef void mkl_slh_walk(const mkl_slh_key *key, mkl_slh_chain *chains, unsigned steps);

/*
 * A value of XMSS with n = 32, and the words 3 to 6 of its address in a single tree. On a chain, a
 * step is that of RFC 8391's algorithm 2.
 */
typedef struct {
    uint8_t value[MKL_MAX_N];
    uint32_t type, leaf, chain_or_height, step_or_index;
} mkl_xmss_chain;

/* As mkl_walk. `after_seed` is SHA-256's state after the first block of PRF(SEED, ...). */
typedef void mkl_xmss_walk(const uint32_t after_seed[8], mkl_xmss_chain *chains, unsigned steps);

/* Hashes `lanes` padded messages of `count` blocks, which lie end to end, each from `start`. */
typedef void mkl_digest(const mkl_hash_words *start, const uint8_t *blocks, size_t count,
                        uint8_t (*digests)[MKL_MAX_N]);

/* As merklink/sha256_hook.h describes. */
typedef void mkl_sha256_blocks(uint32_t state[8], const uint8_t *blocks, size_t count);

typedef struct {
    const char *name;
    mkl_hash_id hash;
    unsigned needs; /* MKL_CPU_* */
    unsigned lanes;
    mkl_walk *walk;
    mkl_ots_keys *ots_keys; /* without it, the ends of chains are hashed one leaf at a time */
    unsigned key_lanes;     /* a multiple of `lanes`, or 0 without `ots_keys` */
    mkl_sha256_blocks *sha256_blocks; /* for single messages, if it beats portable C there too */
    /* Only a back end of one lane may lack these. SHA-512's back ends have just `digest`. */
    mkl_slh_walk *slh_walk;
    mkl_digest *digest;
    mkl_xmss_walk *xmss_walk; /* without it, XMSS's chains go through `digest` */
} mkl_backend;

/* Serves every hash. */
extern const mkl_backend mkl_portable;

extern const mkl_backend mkl_sha256_scalar, mkl_shake256_scalar;
extern const mkl_backend mkl_sha256_avx2, mkl_shake256_avx2;
extern const mkl_backend mkl_sha256_avx512, mkl_shake256_avx512;
extern const mkl_backend mkl_sha512_avx2, mkl_sha512_avx512;
extern const mkl_backend mkl_sha256_neon, mkl_shake256_neon;
extern const mkl_backend mkl_sha256_shani, mkl_sha256_armv8;

/* The back ends that can run here, portable C last; NULL past that. */
const mkl_backend *mkl_usable_backend(mkl_hash_id hash, unsigned position);
/* NULL if none of that name can run here. */
const mkl_backend *mkl_named_backend(mkl_hash_id hash, const char *name);

/* Times both. The challenger must win by more than noise could give it. */
const mkl_backend *mkl_race(const mkl_backend *favourite, const mkl_backend *challenger,
                            const mkl_params *params);
/* The winner among the usable back ends, which race once in a process for each hash. */
const mkl_backend *mkl_fastest_backend(const mkl_params *params);

#endif
