/* ARMv8's SHA-2 instructions. A state is a to d, and then e to h. */
#define LANES 3
#include "cpu/ots_sha256_instructions.h"

#include <arm_neon.h>

MKL_INLINE state pack(quad abcd, quad efgh) {
    return (state){abcd, efgh};
}

MKL_INLINE quad unpack(state s, unsigned half) {
    return half ? s.second : s.first;
}

MKL_INLINE quad pick(state s, unsigned half, quad_bytes places) {
    return (quad)vqtbl1q_u8((uint8x16_t)unpack(s, half), (uint8x16_t)(places ^ 3));
}

MKL_INLINE quad swap_bytes(quad words) {
    return (quad)vrev32q_u8((uint8x16_t)words);
}

MKL_INLINE quad extend(quad w[], unsigned t, quad last) {
    return w[t] = vsha256su1q_u32(vsha256su0q_u32(w[t - 4], w[t - 3]), w[t - 2], last);
}

MKL_INLINE state four_rounds(state s, const quad w[], unsigned t) {
    const quad w_plus_k = w[t] + load(&sha256_k[4 * t]);
    return (state){vsha256hq_u32(s.first, s.second, w_plus_k),
                   vsha256h2q_u32(s.second, s.first, w_plus_k)};
}

static unsigned walk_first_chains(keys_in_hand *keys) {
    (void)keys;
    return 0;
}

const mkl_backend mkl_sha256_armv8 = {
    .name = "armv8-sha2", .needs = MKL_CPU_SHA2, SHA256_ON_INSTRUCTIONS};
