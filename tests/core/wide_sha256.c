/* The AVX-512 back end's source without its compiler flag, so that any processor can run it. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define LANES 16
#include "cpu/ots_sha256_lanes.h"

const mkl_backend wide_sha256 = {.name = "sixteen lanes, narrow instructions",
                                 .lanes = LANES,
                                 .walk = walk_lanes,
                                 .ots_keys = ots_keys_lanes,
                                 .slh_walk = slh_walk_lanes,
                                 .digest = digest_lanes};
