/* The fast build's assembly, for the Cortex-M3 and later. Other processors get unrolled C. */
#ifndef MKL_THUMB2_H
#define MKL_THUMB2_H

#include "hash/hash.h"

#if MKL_FAST_HASHES && defined(__thumb2__) && defined(__ARMEL__) && defined(__ARM_FEATURE_UNALIGNED)
#define MKL_THUMB2_HASHES 1
#else
#define MKL_THUMB2_HASHES 0
#endif

/* GCC would put a canary even into a naked function, in its caller's frame. */
#if __has_attribute(no_stack_protector)
#define MKL_ASSEMBLY __attribute__((naked, noinline, used, no_stack_protector))
#else
#define MKL_ASSEMBLY __attribute__((naked, noinline, used))
#endif
#define MKL_IN_REGISTER __attribute__((unused))

void mkl_sha256_thumb2(uint32_t state[8], const uint8_t *blocks, size_t count);
void mkl_sha512_thumb2(uint64_t state[8], const uint8_t *block, const uint64_t k[80]);
void mkl_keccak_thumb2(uint64_t lanes[25]);

#endif
