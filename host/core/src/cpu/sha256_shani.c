/* The back end on x86's SHA extensions, and its chains for XMSS. */
#include "cpu/ots_sha256_shani.h"

MKL_INLINE void pad_96_bytes(quad w[4]) {
    w[2] = (quad){0x80000000};
    w[3] = (quad){0, 0, 0, 8 * 96};
}

/* A chain's address in the form that PRF takes it, and the rounds that no step changes. */
typedef struct {
    quad words_4_to_7;
    state after_six_rounds;
} xmss_address;

/* PRF in each lane. `increment` then takes each address to the next one that is drawn from. */
static __attribute__((noinline)) void draw(xmss_address addresses[LANES], quad increment,
                                           const state *seeded, quad drawn[LANES][2]) {
    state s[LANES];
    quad w[LANES][16];
    EACH_LANE {
        w[lane][0] = (quad){0};
        w[lane][1] = addresses[lane].words_4_to_7;
        pad_96_bytes(w[lane]);
        addresses[lane].words_4_to_7 += increment;
        s[lane] = addresses[lane].after_six_rounds;
        s[lane].first =
            two_rounds(s[lane].first, s[lane].second, last_two(w[lane][1] + load(&sha256_k[4])));
    }
    finish(s, w, 2);
    EACH_LANE {
        s[lane] = add(s[lane], *seeded);
        drawn[lane][0] = unpack(s[lane], 0);
        drawn[lane][1] = unpack(s[lane], 1);
    }
}

/* xmss_sha256_lanes.h shows a step's four blocks. */
static void xmss_walk(const uint32_t after_seed[8], mkl_xmss_chain *chains, unsigned steps) {
    const state seeded = load_state(after_seed), iv = load_state(sha256_iv);
    const quad zeros[2] = {0};
    const state seeded_zeros = four_rounds(seeded, zeros, 0);
    const state iv_zeros = four_rounds(four_rounds(iv, zeros, 0), zeros, 1);

    xmss_address addresses[LANES];
    state value[LANES];
    EACH_LANE {
        mkl_xmss_chain *chain = &chains[lane];
        value[lane] = load_value(chain->value);
        const quad words = {chain->leaf, chain->chain_or_height, chain->step_or_index};
        addresses[lane] = (xmss_address){words, seeded_zeros};
        addresses[lane].after_six_rounds.second =
            two_rounds(seeded_zeros.second, seeded_zeros.first, words + load(&sha256_k[4]));
        chain->step_or_index += steps;
    }
    for (; steps; steps--) {
        quad key[LANES][2], mask[LANES][2], w[LANES][16];
        state s[LANES], keyed[LANES];
        draw(addresses, (quad){0, 0, 0, 1}, &seeded, key);
        draw(addresses, (quad){0, 0, 1, -1U}, &seeded, mask);
        EACH_LANE {
            s[lane] = iv_zeros;
            w[lane][0] = w[lane][1] = (quad){0};
            w[lane][2] = key[lane][0];
            w[lane][3] = key[lane][1];
        }
        finish(s, w, 2);
        EACH_LANE {
            s[lane] = keyed[lane] = add(s[lane], iv);
            w[lane][0] = mask[lane][0] ^ unpack(value[lane], 0);
            w[lane][1] = mask[lane][1] ^ unpack(value[lane], 1);
            pad_96_bytes(w[lane]);
        }
        finish(s, w, 0);
        EACH_LANE {
            value[lane] = add(s[lane], keyed[lane]);
        }
    }
    EACH_LANE {
        store_value(chains[lane].value, value[lane]);
    }
}

const mkl_backend mkl_sha256_shani = {
    .name = "sha-ni", .needs = MKL_CPU_SHANI, SHA256_ON_INSTRUCTIONS, .xmss_walk = xmss_walk};
