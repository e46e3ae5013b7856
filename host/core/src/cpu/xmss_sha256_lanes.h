/* XMSS's chains on SHA-256, one in each 32-bit lane of a vector. A step takes four blocks. */
#ifndef MKL_XMSS_SHA256_LANES_H
#define MKL_XMSS_SHA256_LANES_H

#include "cpu/slh_sha256_lanes.h"

/* The second block of a message of 96 bytes, but for its first eight words. */
static void pad_96_bytes(lane_words block[16]) {
    memset(block, 0, 16 * sizeof *block);
    block[8].all += 0x80000000;
    block[15].all += 8 * 96;
}

static void xmss_walk_lanes(const uint32_t after_seed[8], mkl_xmss_chain *chains, unsigned steps) {
    lane_words address[16], key[16] = {0}, masked[16], value[8];
    pad_96_bytes(address);
    pad_96_bytes(masked);
    for (unsigned lane = 0; lane < LANES; lane++) {
        address[4].lane[lane] = chains[lane].leaf;
        address[5].lane[lane] = chains[lane].chain;
        address[6].lane[lane] = chains[lane].step;
        chains[lane].step += steps;
        for (unsigned k = 0; k < 8; k++) {
            value[k].lane[lane] = mkl_load_u32(chains[lane].value + 4 * k);
        }
    }
    for (; steps; steps--, address[6].all += 1) {
        start_lanes(key + 8, after_seed);
        compress(key + 8, address);
        address[7].all ^= 1;
        start_lanes(masked, after_seed);
        compress(masked, address);
        address[7].all ^= 1;
        for (unsigned k = 0; k < 8; k++) {
            masked[k].all ^= value[k].all;
        }
        start_lanes(value, sha256_iv);
        compress(value, key);
        compress(value, masked);
    }
    for (unsigned lane = 0; lane < LANES; lane++) {
        store_digest(chains[lane].value, value, lane);
    }
}

#endif
