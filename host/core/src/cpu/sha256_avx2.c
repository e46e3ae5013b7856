/* Eight chains. */
#define LANES 8
#include "cpu/ots_sha256_lanes.h"
#include "cpu/xmss_sha256_lanes.h"

const mkl_backend mkl_sha256_avx2 = {.name = "avx2",
                                     .hash = MKL_SHA256,
                                     .needs = MKL_CPU_AVX2,
                                     .lanes = LANES,
                                     .walk = walk_lanes,
                                     .ots_keys = ots_keys_lanes,
                                     .slh_walk = slh_walk_lanes,
                                     .digest = digest_lanes,
                                     .xmss_walk = xmss_walk_lanes};
