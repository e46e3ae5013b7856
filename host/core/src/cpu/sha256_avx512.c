/* Sixteen chains. The compiler finds AVX-512's rotates and three-input logic by itself. */
#define LANES 16
#include "cpu/ots_sha256_lanes.h"
#include "cpu/xmss_sha256_lanes.h"

const mkl_backend mkl_sha256_avx512 = {.name = "avx512",
                                       .hash = MKL_SHA256,
                                       .needs = MKL_CPU_AVX512,
                                       .lanes = LANES,
                                       .walk = walk_lanes,
                                       .ots_keys = ots_keys_lanes,
                                       .slh_walk = slh_walk_lanes,
                                       .digest = digest_lanes,
                                       .xmss_walk = xmss_walk_lanes};
