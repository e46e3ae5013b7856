/* Falcon's polynomials: modulo x^n + 1, with coefficients from 0 to q - 1. */
#ifndef MKL_FALCON_RING_H
#define MKL_FALCON_RING_H

#include "hash/hash.h"

#define FALCON_Q         12289U
#define FALCON_Q_INVERSE 0x8ffd001U /* modulo 2^32 */
#define FALCON_SCALE     1337U      /* -2^32 modulo q */

_Static_assert((uint32_t)(FALCON_Q *FALCON_Q_INVERSE) == 1, "the inverse of q");
_Static_assert(((1ULL << 32) + FALCON_SCALE) % FALCON_Q == 0, "the scale");

/*
 * Plantard's reduction, which needs no division and no long product. Given x * FALCON_Q_INVERSE,
 * for an x below 2^32 - 2^16 q, it returns x / FALCON_SCALE modulo q.
 */
MKL_INLINE uint32_t mkl_falcon_reduce(uint32_t x_over_q) {
    return ((x_over_q >> 16) * FALCON_Q + FALCON_Q) >> 16;
}

/* Replaces a by the product of a and b, and overwrites b. */
void mkl_falcon_multiply(uint16_t *a, uint16_t *b, unsigned log_n);

#endif
