/* What the proofs of the verifier and of its hashes promise each other. */
#ifndef TESTS_PROOFS_HSS_PROMISES_H
#define TESTS_PROOFS_HSS_PROMISES_H

#include "proof.h"

/* The verifier refuses every other hash before it starts one. */
#define N_IS_VALID(n) ((n) == 24 || (n) == 32)
#define PARAMS_ARE_VALID(set)                                                                      \
    (((set).hash == MKL_SHA256 || (set).hash == MKL_SHAKE256) && N_IS_VALID((set).n) &&            \
     ((set).w == 1 || (set).w == 2 || (set).w == 4 || (set).w == 8) && (set).h <= 25 &&            \
     (set).ls < 16 && 0 < (set).p && (set).p <= MKL_MAX_P &&                                       \
     (set).p * (set).w <= 8 * ((set).n + 2))

/* A hash that has been begun and not finished. */
#define HASH_IS_VALID(hash, block_bytes) (N_IS_VALID((hash).n) && (hash).pending < (block_bytes))

/* The loop of a hash function over `count` blocks. */
#define BLOCKS_LOOP(state)                                                                         \
    ASSIGNS(count, blocks, state)                                                                  \
    INVARIANT(count <= AT_ENTRY(count) && __CPROVER_same_object(blocks, AT_ENTRY(blocks)))         \
    INVARIANT(OFFSET(blocks) == (AT_ENTRY(count) - count) * BLOCK) DECREASES(count)

#endif
