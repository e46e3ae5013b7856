/* Sixteen chains. The compiler finds AVX-512's rotates and three-input logic by itself. */
#define LANES                16
#define SHA256_VECTOR_ROUNDS mkl_sha256_avx512_rounds
#include "cpu/sha256_vectors.h" /* first, for VECTORS */

#include "cpu/ots_sha256_lanes.h"

const mkl_backend mkl_sha256_avx512 = {.name = "avx512", .needs = MKL_CPU_AVX512, SHA256_IN_LANES};
