/* Four chains. */
#define LANES 4
#include "cpu/ots_shake256_lanes.h"

const mkl_backend mkl_shake256_avx2 = {.name = "avx2",
                                       .hash = MKL_SHAKE256,
                                       .needs = MKL_CPU_AVX2,
                                       .lanes = LANES,
                                       .walk = walk_lanes,
                                       .ots_keys = ots_keys_lanes,
                                       .slh_walk = slh_walk_lanes,
                                       .digest = digest_lanes};
