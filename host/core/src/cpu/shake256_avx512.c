/* Eight chains. The whole state fits in AVX-512's 32 registers. */
#define LANES 8
#include "cpu/ots_shake256_lanes.h"

const mkl_backend mkl_shake256_avx512 = {.name = "avx512",
                                         .hash = MKL_SHAKE256,
                                         .needs = MKL_CPU_AVX512,
                                         .lanes = LANES,
                                         .walk = walk_lanes,
                                         .ots_keys = ots_keys_lanes,
                                         .slh_walk = slh_walk_lanes,
                                         .digest = digest_lanes};
