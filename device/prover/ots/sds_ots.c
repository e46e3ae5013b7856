/*
 * SDS-OTS, for comparison only (docs/design/attestation.md). The digits are as in Roman et al.,
 * section 2.3. Their chains overlap; here each hash names its purpose, key, chain and step.
 */
#include "bytes.h"
#include "chains.h"

#if (MKL_HASHES) & MKL_WITH_SHA512
enum { N = 48, NIBBLES = 2 * N, STEPS = 96, CHECKSUM_CHAIN = 16, P = CHECKSUM_CHAIN + 1 };
enum { FOR_START, FOR_STEP, FOR_KEY, FOR_MESSAGE };

/* Starts SHA-384(purpose || name || u16str(chain) || u16str(step) || ...). */
static void begin(mkl_hash *hash, uint8_t purpose, const uint8_t *name, unsigned chain,
                  unsigned step) {
    uint8_t place[4];
    mkl_store_u32(place, chain << 16 | step);
    mkl_hash_start(hash, &mkl_sha384, N);
    mkl_hash_update(hash, &purpose, 1);
    mkl_hash_update(hash, name, MKL_OTS_SEED_BYTES);
    mkl_hash_update(hash, place, sizeof place);
}

static void begin_digest(mkl_hash *hash, const uint8_t *name, const uint8_t *randomizer) {
    (void)randomizer;
    begin(hash, FOR_MESSAGE, name, 0, 0);
}

static void begin_key(mkl_hash *hash, const uint8_t *name) {
    begin(hash, FOR_KEY, name, 0, 0);
}

/* Adds up the tens and units of each place, from 1 to 96, where the digest has this nibble. */
static unsigned digit_of_nibble(const uint8_t *digest, unsigned nibble) {
    unsigned sum = 0;
    for (unsigned place = 1; place <= NIBBLES; place++) {
        unsigned byte = digest[(place - 1) / 2];
        if ((place % 2 ? byte / 16 : byte % 16) == nibble) {
            sum += place / 10 + place % 10;
        }
    }
    return sum % STEPS + 1;
}

static unsigned digit(const mkl_params *params, const uint8_t *digest, unsigned chain) {
    (void)params;
    if (chain != CHECKSUM_CHAIN) {
        return digit_of_nibble(digest, chain);
    }
    unsigned checksum = 0;
    for (unsigned nibble = 0; nibble < CHECKSUM_CHAIN; nibble++) {
        checksum += STEPS - digit_of_nibble(digest, nibble);
    }
    return checksum;
}

static void start(mkl_ots_link *link, const uint8_t *seed) {
    mkl_hash hash;
    begin(&hash, FOR_START, link->name, link->chain, 0);
    mkl_hash_update(&hash, seed, MKL_OTS_SEED_BYTES);
    mkl_hash_finish(&hash, link->value);
}

static void walk(mkl_ots_link *link, unsigned from, unsigned to) {
    for (unsigned step = from; step < to; step++) {
        mkl_hash hash;
        begin(&hash, FOR_STEP, link->name, link->chain, step);
        mkl_hash_update(&hash, link->value, N);
        mkl_hash_finish(&hash, link->value);
    }
}

static const mkl_ots_chains chains = {
    .params = {.n = N, .p = P},
    .steps = STEPS,
    .steps_of_last = CHECKSUM_CHAIN * STEPS,
    .begin_digest = begin_digest,
    .digit = digit,
    .start = start,
    .walk = walk,
    .begin_key = begin_key,
};

const mkl_ots mkl_experimental_sds_ots = {5, N, (P * N), MKL_OTS_ON(chains)};
#endif
