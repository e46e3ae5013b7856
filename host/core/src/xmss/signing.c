#include "xmss/signing.h"

#include "cpu/backend.h"
#include "cpu/traces.h"
#include "xmss/xmss_hashes.h"
#include <merklink/sha256_hook.h>

enum { N = 32, CHAINS = 2 * N + 3, L_TREE_HEIGHT = 7, BLOCK_BYTES = 64, MOST_BLOCKS = 3 };

/* So that its secrets lie in the stack that its caller wipes. */
#define OWN_FRAME __attribute__((noinline))

/* One key's hashes, one in each lane of a back end. */
typedef struct {
    const mkl_backend *backend;
    unsigned count;
    const uint8_t *public_seed;
    mkl_hash_words initial, after_public_seed, after_secret_seed;
} xmss_lanes;

static mkl_hash_words after_key(uint8_t function, const uint8_t *key) {
    uint8_t block[BLOCK_BYTES] = {[N - 1] = function};
    mkl_hash_words words = {0};
    memcpy(block + N, key, N);
    mkl_sha256.start(&words);
    mkl_sha256.absorb(&words, block, 1);
    return words;
}

/* `secret_seed` may be NULL, if no chain is to be started. */
static void begin(xmss_lanes *lanes, const char *name, const uint8_t *public_seed,
                  const uint8_t *secret_seed) {
    const mkl_backend *named = name ? mkl_named_backend(MKL_SHA256, name) : NULL;
    /* LMS's chains are so like these that their race decides for both. */
    lanes->backend = named ? named : mkl_fastest_backend(&(mkl_params){.hash = MKL_SHA256, .n = N});
    lanes->count = lanes->backend->lanes;
    lanes->public_seed = public_seed;
    mkl_sha256.start(&lanes->initial);
    lanes->after_public_seed = after_key(MKL_XMSS_PRF, public_seed);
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
static void pad(const xmss_lanes *lanes, messages *all, unsigned earlier, unsigned length) {
    all->blocks = length / BLOCK_BYTES + 1;
    memset(all->bytes, 0, lanes->count * all->blocks * BLOCK_BYTES);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        message_of(all, lane)[length] = 0x80;
        mkl_store_u16(message_of(all, lane + 1) - 2, 8 * (earlier + length));
    }
}

static void hash_messages(const xmss_lanes *lanes, const mkl_hash_words *start, messages *all,
                          mkl_xmss_chain *results) {
    if (!lanes->backend->digest) { /* then there is one lane */
        uint32_t state[8];
        memcpy(state, start->u32, sizeof state);
        mkl_sha256_software(state, all->bytes, all->blocks);
        for (unsigned k = 0; k < 8; k++) {
            mkl_store_u32(results->value + 4 * k, state[k]);
        }
        return;
    }
    uint8_t digests[MKL_MAX_LANES][N];
    lanes->backend->digest(start, all->bytes, all->blocks, digests);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        memcpy(results[lane].value, digests[lane], N);
    }
}

/* Over zeros. */
static void write_address(uint8_t *out, const mkl_xmss_chain *of) {
    mkl_store_u32(out + 4 * MKL_XMSS_TYPE, of->type);
    mkl_store_u32(out + 4 * MKL_XMSS_LEAF, of->leaf);
    mkl_store_u32(out + 4 * MKL_XMSS_CHAIN_OR_HEIGHT, of->chain_or_height);
    mkl_store_u32(out + 4 * MKL_XMSS_STEP_OR_INDEX, of->step_or_index);
}

/*
 * Replaces each node's value with F(value), or with algorithm 7's H(left, value) unless `left` is
 * NULL. The node's address gives the key and the masks.
 */
static void masked_hash(const xmss_lanes *lanes, const mkl_xmss_chain *left,
                        mkl_xmss_chain *nodes) {
    const unsigned inputs = left ? 2 : 1;
    messages for_prf, keyed;
    pad(lanes, &for_prf, BLOCK_BYTES, N);
    pad(lanes, &keyed, 0, (2 + inputs) * N);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        write_address(message_of(&for_prf, lane), &nodes[lane]);
        message_of(&keyed, lane)[N - 1] = left ? MKL_XMSS_H : MKL_XMSS_F;
    }
    for (unsigned part = 0; part <= inputs; part++) {
        const mkl_xmss_chain *input = part == inputs ? nodes : left;
        mkl_xmss_chain drawn[MKL_MAX_LANES];
        hash_messages(lanes, &lanes->after_public_seed, &for_prf, drawn);
        for (unsigned lane = 0; lane < lanes->count; lane++) {
            for (unsigned i = 0; part && i < N; i++) {
                drawn[lane].value[i] ^= input[lane].value[i];
            }
            memcpy(message_of(&keyed, lane) + (1 + part) * N, drawn[lane].value, N);
            message_of(&for_prf, lane)[N - 1]++; /* keyAndMask */
        }
    }
    hash_messages(lanes, &lanes->initial, &keyed, nodes);
}

/* Each chain is at step 0. */
static void start_chains(const xmss_lanes *lanes, mkl_xmss_chain *chains) {
    messages all;
    pad(lanes, &all, BLOCK_BYTES, 2 * N);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        memcpy(message_of(&all, lane), lanes->public_seed, N);
        write_address(message_of(&all, lane) + N, &chains[lane]);
    }
    hash_messages(lanes, &lanes->after_secret_seed, &all, chains);
}

static void walk_chains(const xmss_lanes *lanes, mkl_xmss_chain *chains, unsigned steps) {
    if (lanes->backend->xmss_walk) {
        lanes->backend->xmss_walk(lanes->after_public_seed.u32, chains, steps);
        return;
    }
    for (; steps; steps--) {
        masked_hash(lanes, NULL, chains);
        for (unsigned lane = 0; lane < lanes->count; lane++) {
            chains[lane].step_or_index++;
        }
    }
}

/* A leaf in each lane, so that all take the same way through their chains and their L-trees. */
static void leaf_in_each_lane(const xmss_lanes *lanes, uint32_t first, mkl_xmss_chain *nodes) {
    mkl_xmss_chain waiting[L_TREE_HEIGHT + 1][MKL_MAX_LANES];
    for (uint32_t chain = 0; chain < CHAINS; chain++) {
        for (unsigned lane = 0; lane < lanes->count; lane++) {
            nodes[lane] = (mkl_xmss_chain){.leaf = first + lane, .chain_or_height = chain};
        }
        start_chains(lanes, nodes);
        walk_chains(lanes, nodes, MKL_XMSS_LAST_STEP);
        /* Algorithm 8, in the order that the streaming verifier takes. */
        uint32_t height = 0;
        for (uint32_t at = chain; at % 2 || (chain == CHAINS - 1 && at); at /= 2, height++) {
            if (at % 2) {
                for (unsigned lane = 0; lane < lanes->count; lane++) {
                    nodes[lane].type = MKL_XMSS_L_TREE;
                    nodes[lane].chain_or_height = height;
                    nodes[lane].step_or_index = at / 2;
                }
                masked_hash(lanes, waiting[height], nodes);
            }
        }
        memcpy(waiting[height], nodes, lanes->count * sizeof *nodes);
    }
}

OWN_FRAME static void make_leaves(const char *backend, const uint8_t *public_seed,
                                  const uint8_t *secret_seed, uint32_t first, uint32_t count,
                                  uint8_t *leaves) {
    xmss_lanes lanes;
    begin(&lanes, backend, public_seed, secret_seed);
    for (uint32_t done = 0; done < count;) {
        mkl_xmss_chain nodes[MKL_MAX_LANES];
        leaf_in_each_lane(&lanes, first + done, nodes);
        for (unsigned lane = 0; lane < lanes.count && done < count; lane++, done++) {
            memcpy(leaves + (size_t)done * N, nodes[lane].value, N);
        }
    }
}

void mkl_xmss_leaves(const char *backend, const uint8_t *public_seed, const uint8_t *secret_seed,
                     uint32_t first, uint32_t count, uint8_t *leaves) {
    make_leaves(backend, public_seed, secret_seed, first, count, leaves);
    mkl_wipe_traces();
}

void mkl_xmss_parents(const char *backend, const uint8_t *public_seed, uint32_t height,
                      uint32_t first, uint32_t count, const uint8_t *children, uint8_t *parents) {
    xmss_lanes lanes;
    mkl_xmss_chain left[MKL_MAX_LANES] = {0}, nodes[MKL_MAX_LANES] = {0};
    begin(&lanes, backend, public_seed, NULL);
    for (uint32_t done = 0; done < count;) {
        for (unsigned lane = 0; lane < lanes.count && done + lane < count;
             lane++, children += 2 * N) {
            nodes[lane] = (mkl_xmss_chain){{0}, MKL_XMSS_HASH_TREE, 0, height, first + done + lane};
            memcpy(left[lane].value, children, N);
            memcpy(nodes[lane].value, children + N, N);
        }
        masked_hash(&lanes, left, nodes);
        for (unsigned lane = 0; lane < lanes.count && done < count; lane++, done++) {
            memcpy(parents + (size_t)done * N, nodes[lane].value, N);
        }
    }
}

/* Every chain goes to its end, and its value is copied out as it passes its digit. */
OWN_FRAME static void sign_digest(const char *backend, const uint8_t *public_seed,
                                  const uint8_t *secret_seed, uint32_t leaf, const uint8_t *digest,
                                  uint8_t *values) {
    xmss_lanes lanes;
    uint8_t digits[N + 2];
    begin(&lanes, backend, public_seed, secret_seed);
    memcpy(digits, digest, N);
    mkl_xmss_add_checksum(digits, N);
    for (uint32_t done = 0; done < CHAINS; done += lanes.count) {
        mkl_xmss_chain chains[MKL_MAX_LANES];
        for (unsigned lane = 0; lane < MKL_MAX_LANES; lane++) {
            chains[lane] = (mkl_xmss_chain){.leaf = leaf, .chain_or_height = done + lane};
        }
        start_chains(&lanes, chains);
        for (unsigned step = 0; step <= MKL_XMSS_LAST_STEP; step++) {
            if (step) {
                walk_chains(&lanes, chains, 1);
            }
            for (unsigned lane = 0; lane < lanes.count && done + lane < CHAINS; lane++) {
                if (mkl_xmss_digit(digits, done + lane) == step) {
                    memcpy(values + (size_t)(done + lane) * N, chains[lane].value, N);
                }
            }
        }
    }
}

void mkl_xmss_sign_digest(const char *backend, const uint8_t *public_seed,
                          const uint8_t *secret_seed, uint32_t leaf, const uint8_t *digest,
                          uint8_t *values) {
    sign_digest(backend, public_seed, secret_seed, leaf, digest, values);
    mkl_wipe_traces();
}

size_t mkl_xmss_stream_size(void) {
    return sizeof(mkl_xmss_stream);
}
