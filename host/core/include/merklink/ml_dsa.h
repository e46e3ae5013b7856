/* What a host does with ML-DSA besides verifying, which is in merklink/ml_dsa_stream.h. */
#ifndef MERKLINK_ML_DSA_H
#define MERKLINK_ML_DSA_H

#include <merklink/ml_dsa_stream.h>
#include <stdbool.h>

/* sizeof(mkl_ml_dsa_stream), for a caller in another language. */
MKL_API size_t mkl_ml_dsa_stream_size(void);

/*
 * Whether a signature looks like this public key's, without its message. It guards against
 * mistakes, and verifies nothing: anyone can make a signature that passes.
 */
MKL_API bool mkl_ml_dsa_recognizes(const char *set_name, const uint8_t *key, size_t key_length,
                                   const uint8_t *signature, size_t length);

#endif
