/* As wide_sha256.c. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define LANES 8
#include "cpu/ots_shake256_lanes.h"

const mkl_backend wide_shake256 = {.name = "eight lanes, narrow instructions",
                                   .hash = MKL_SHAKE256,
                                   .lanes = LANES,
                                   .walk = walk_lanes,
                                   .ots_keys = ots_keys_lanes,
                                   .slh_walk = slh_walk_lanes,
                                   .digest = digest_lanes};
