/* Polynomials modulo X^256 + 1 and q, and the number-theoretic transform (FIPS 204, section 7.5).
 */
#ifndef MKL_ML_DSA_RING_H
#define MKL_ML_DSA_RING_H

#include <merklink/ml_dsa_stream.h>

#include "hash/hash.h"

#define ML_DSA_N 256
#define ML_DSA_Q 8380417

/* a b / 2^32 modulo q, by Montgomery's method. Its size is below q if that of b is. */
MKL_INLINE int32_t mkl_ml_dsa_times(int32_t a, int32_t b) {
    const uint32_t minus_q_inverse = 0xfc7fdfff;
#ifdef __thumb2__
    /* GCC takes five instructions or more for these three. */
    int32_t low;
    int32_t high;
    __asm__("smull %0, %1, %2, %3" : "=r"(low), "=r"(high) : "r"(a), "r"(b));
    __asm__("smlal %0, %1, %2, %3"
            : "+r"(low), "+r"(high)
            : "r"((uint32_t)low * minus_q_inverse), "r"(ML_DSA_Q));
    return high;
#else
    const int64_t product = (int64_t)a * b;
    const int32_t multiple = (int32_t)((uint32_t)product * minus_q_inverse);
    return (int32_t)((product + (int64_t)multiple * ML_DSA_Q) >> 32);
#endif
}

MKL_INLINE int32_t mkl_ml_dsa_get(const mkl_ml_dsa_row *row, unsigned i) {
    return row->low[i] | row->high[i] << 16;
}

/* For -q < value < 32 q. What is stored is congruent to it, not negative, and below 2^23 + 2^18. */
MKL_INLINE void mkl_ml_dsa_put(mkl_ml_dsa_row *row, unsigned i, int32_t value) {
    value -= (value >> 23) * ML_DSA_Q;
    row->low[i] = (uint16_t)value;
    row->high[i] = (uint8_t)(value >> 16);
}

/* Algorithm 41. A coefficient's size grows by less than 8 q. */
void mkl_ml_dsa_ntt(int32_t poly[ML_DSA_N]);
/*
 * Algorithm 42, on a row of results of mkl_ml_dsa_times(), whose division by 2^32 it undoes.
 * Each coefficient comes out from 0 to q - 1.
 */
void mkl_ml_dsa_inverse_ntt(int32_t poly[ML_DSA_N], const mkl_ml_dsa_row *row);

#endif
