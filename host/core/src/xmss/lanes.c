#include "xmss/lanes.h"

#include "xmss/xmss_hashes.h"
#include <merklink/sha256_hook.h>

enum { N = MKL_XMSS_N, BLOCK_BYTES = 64, MOST_BLOCKS = 3 };

static mkl_hash_words after_key(uint8_t function, const uint8_t *key) {
    const uint8_t padding[N] = {[N - 1] = function};
    mkl_hash hash = {0};
    mkl_hash_start(&hash, &mkl_sha256, N);
    mkl_hash_update(&hash, padding, N);
    mkl_hash_update(&hash, key, N);
    return hash.words;
}

void mkl_xmss_lanes_begin(mkl_xmss_lanes *lanes, const char *backend, const uint8_t *public_seed,
                          const uint8_t *secret_seed) {
    const mkl_backend *named = backend ? mkl_named_backend(MKL_SHA256, backend) : NULL;
    /* LMS's chains are so like these that their race decides for both. */
    *lanes = (mkl_xmss_lanes){
        .backend = named ? named : mkl_fastest_backend(&(mkl_params){.hash = MKL_SHA256, .n = N}),
        .public_seed = public_seed,
        .after_public_seed = after_key(MKL_XMSS_PRF, public_seed),
    };
    mkl_sha256.start(&lanes->initial);
    if (secret_seed) {
        lanes->after_secret_seed = after_key(MKL_XMSS_PRF_KEYGEN, secret_seed);
    }
}

/* A padded message for each lane. The caller fills in the first `length` bytes of each. */
typedef struct {
    size_t blocks;
    uint8_t bytes[MKL_MAX_LANES * MOST_BLOCKS * BLOCK_BYTES];
} messages;

static uint8_t *message_of(messages *all, unsigned lane) {
    return all->bytes + lane * all->blocks * BLOCK_BYTES;
}

/* `earlier` bytes are in the state that the hashes start from. */
static void pad(const mkl_xmss_lanes *lanes, messages *all, unsigned earlier, unsigned length) {
    all->blocks = length / BLOCK_BYTES + 1;
    memset(all->bytes, 0, lanes->backend->lanes * all->blocks * BLOCK_BYTES);
    for (unsigned lane = 0; lane < lanes->backend->lanes; lane++) {
        message_of(all, lane)[length] = 0x80;
        mkl_store_u16(message_of(all, lane + 1) - 2, 8 * (earlier + length));
    }
}

static void digest(const mkl_xmss_lanes *lanes, const mkl_hash_words *start, messages *all,
                   mkl_xmss_node *digests) {
    if (lanes->backend->digest) {
        lanes->backend->digest(start, all->bytes, all->blocks, digests);
        return;
    }
    for (unsigned lane = 0; lane < lanes->backend->lanes; lane++) {
        uint32_t state[8];
        memcpy(state, start->u32, sizeof state);
        mkl_sha256_software(state, message_of(all, lane), all->blocks);
        for (unsigned k = 0; k < 8; k++) {
            mkl_store_u32(digests[lane] + 4 * k, state[k]);
        }
    }
}

/* Over zeros. */
static void write_address(uint8_t *out, mkl_xmss_address address) {
    mkl_store_u32(out + 4 * MKL_XMSS_TYPE, address.type);
    mkl_store_u32(out + 4 * MKL_XMSS_LEAF, address.leaf);
    mkl_store_u32(out + 4 * MKL_XMSS_CHAIN_OR_HEIGHT, address.chain_or_height);
    mkl_store_u32(out + 4 * MKL_XMSS_STEP_OR_INDEX, address.step_or_index);
}

static mkl_xmss_address address_of(const mkl_xmss_chain *chain) {
    return (mkl_xmss_address){MKL_XMSS_OTS, chain->leaf, chain->chain, chain->step};
}

/* F if `right` is NULL, and else H, with the key and the masks that the addresses give. */
void mkl_xmss_join(const mkl_xmss_lanes *lanes, const mkl_xmss_address *addresses,
                   mkl_xmss_node *left, mkl_xmss_node *right, mkl_xmss_node *parents) {
    const unsigned count = lanes->backend->lanes, inputs = right ? 2 : 1;
    messages for_prf, keyed;
    pad(lanes, &for_prf, BLOCK_BYTES, N);
    pad(lanes, &keyed, 0, (2 + inputs) * N);
    for (unsigned lane = 0; lane < count; lane++) {
        write_address(message_of(&for_prf, lane), addresses[lane]);
        message_of(&keyed, lane)[N - 1] = right ? MKL_XMSS_H : MKL_XMSS_F;
    }
    for (unsigned part = 0; part <= inputs; part++) {
        mkl_xmss_node drawn[MKL_MAX_LANES];
        digest(lanes, &lanes->after_public_seed, &for_prf, drawn);
        for (unsigned lane = 0; lane < count; lane++) {
            if (part) {
                const uint8_t *input = part == 1 ? left[lane] : right[lane];
                for (unsigned i = 0; i < N; i++) {
                    drawn[lane][i] ^= input[i];
                }
            }
            memcpy(message_of(&keyed, lane) + (1 + part) * N, drawn[lane], N);
            message_of(&for_prf, lane)[N - 1]++; /* keyAndMask */
        }
    }
    digest(lanes, &lanes->initial, &keyed, parents);
}

void mkl_xmss_start_chains(const mkl_xmss_lanes *lanes, mkl_xmss_chain *chains) {
    messages all;
    mkl_xmss_node secrets[MKL_MAX_LANES];
    pad(lanes, &all, BLOCK_BYTES, 2 * N);
    for (unsigned lane = 0; lane < lanes->backend->lanes; lane++) {
        chains[lane].step = 0;
        memcpy(message_of(&all, lane), lanes->public_seed, N);
        write_address(message_of(&all, lane) + N, address_of(&chains[lane]));
    }
    digest(lanes, &lanes->after_secret_seed, &all, secrets);
    for (unsigned lane = 0; lane < lanes->backend->lanes; lane++) {
        memcpy(chains[lane].value, secrets[lane], N);
    }
}

void mkl_xmss_walk_chains(const mkl_xmss_lanes *lanes, mkl_xmss_chain *chains, unsigned steps) {
    const unsigned count = lanes->backend->lanes;
    if (lanes->backend->xmss_walk) {
        lanes->backend->xmss_walk(lanes->after_public_seed.u32, chains, steps);
        return;
    }
    for (; steps; steps--) {
        mkl_xmss_address addresses[MKL_MAX_LANES] = {0};
        mkl_xmss_node values[MKL_MAX_LANES] = {0};
        for (unsigned lane = 0; lane < count; lane++) {
            addresses[lane] = address_of(&chains[lane]);
            memcpy(values[lane], chains[lane].value, N);
        }
        mkl_xmss_join(lanes, addresses, values, NULL, values);
        for (unsigned lane = 0; lane < count; lane++) {
            memcpy(chains[lane].value, values[lane], N);
            chains[lane].step++;
        }
    }
}
