/*
 * FIPS 204's algorithm 8, as one step for each field of the key and of the signature.
 *
 * stream->w gathers A z - c t1 2^d, transformed. It starts as t1, is multiplied by -c 2^d, and
 * then gains one column of A for each polynomial of z. So neither t1, z nor A is ever held whole.
 */
#ifndef MKL_ML_DSA_STEPS_H
#define MKL_ML_DSA_STEPS_H

#include <merklink/ml_dsa_stream.h>
#include <stdbool.h>

#define ML_DSA_T1_BITS    10
#define ML_DSA_WORK_BYTES 1024 /* a field ends here in stream->work.bytes */

/* Table 1, under its names. */
typedef struct mkl_ml_dsa_set {
    uint8_t k;
    uint8_t l;
    uint8_t tau;
    uint8_t beta;
    uint8_t omega;
    uint8_t c_tilde_bytes;
    uint8_t z_bits; /* gamma1 is 2^(z_bits - 1) */
    uint8_t w1_bits;
    uint8_t w1_values; /* (q - 1) / (2 gamma2) */
} mkl_ml_dsa_set;

static inline size_t mkl_ml_dsa_signature_bytes(const mkl_ml_dsa_set *set) {
    return set->c_tilde_bytes + (size_t)set->l * set->z_bits * 256 / 8 + set->omega + set->k;
}

/* stream->item says which polynomial the field is. A step that returns false refuses it. */
void mkl_ml_dsa_take_t1(mkl_ml_dsa_stream *stream, const uint8_t *field);
/* This takes stream->c_tilde. */
void mkl_ml_dsa_take_challenge(mkl_ml_dsa_stream *stream);
MKL_CHECKED bool mkl_ml_dsa_take_z(mkl_ml_dsa_stream *stream, const uint8_t *field);
/* Between the last polynomial of z and the hints. */
void mkl_ml_dsa_decompose(mkl_ml_dsa_stream *stream);
/* The last step, which gives the verdict. */
MKL_CHECKED bool mkl_ml_dsa_take_hints(mkl_ml_dsa_stream *stream, const uint8_t *field);

#endif
