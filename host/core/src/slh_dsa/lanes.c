/* Shares SLH-DSA's hashes out among a back end's lanes. */
#include "cpu/traces.h"
#include "slh_dsa/work.h"

#include <limits.h>
#include <stdlib.h>

mkl_slh_work *mkl_slh_work_new(const mkl_slh_params *params, const uint8_t *public_key,
                               const uint8_t *sk_seed) {
    mkl_slh_work *work = calloc(1, sizeof *work);
    if (work) {
        const mkl_hash_id wide = mkl_slh_wide_hash(params);
        mkl_slh_load_key(&work->key, params, public_key);
        mkl_slh_start_seeded(&work->seeded, wide, &work->key);
        work->sk_seed = sk_seed;
        /* LMS's chains are so like these that their race decides for both. */
        work->narrow = mkl_fastest_backend(&(mkl_params){.hash = params->hash, .n = MKL_MAX_N});
        work->wide = wide == params->hash ? work->narrow : mkl_usable_backend(wide, 0);
    }
    return work;
}

void mkl_slh_work_free(mkl_slh_work *work) {
    if (work && work->sk_seed) {
        mkl_wipe(work, sizeof *work);
        mkl_wipe_traces();
    }
    free(work);
}

static void walk(const mkl_slh_work *work, mkl_slh_chain *chains, unsigned steps) {
    if (work->narrow->slh_walk) {
        work->narrow->slh_walk(&work->key, chains, steps);
    } else { /* then there is one lane */
        mkl_slh_chain_on(&work->key, chains->address, chains->value, steps);
        chains->address.step_or_index += steps;
    }
}

void mkl_slh_walk_all(mkl_slh_work *work, unsigned count, unsigned steps) {
    for (unsigned first = 0; first < count; first += work->narrow->lanes) {
        walk(work, work->chains + first, steps);
    }
}

void mkl_slh_prf(mkl_slh_work *work, unsigned count) {
    uint8_t seed[MKL_MAX_N] = {0};
    memcpy(seed, work->sk_seed, work->key.params.n);
    for (unsigned i = 0; i < count; i++) {
        memcpy(work->chains[i].value, seed, sizeof seed);
    }
    mkl_slh_walk_all(work, count, 1);
}

/* A lane takes the next chain as soon as its own ends. */
void mkl_slh_walk_each(mkl_slh_work *work, unsigned count, const unsigned *steps) {
    const unsigned lanes = work->narrow->lanes;
    mkl_slh_chain *walking = work->chains + MKL_SLH_MAX_CHAINS;
    unsigned held[MKL_MAX_LANES] = {0};
    unsigned left[MKL_MAX_LANES] = {0};
    for (unsigned next = 0;;) {
        unsigned stride = UINT_MAX;
        for (unsigned lane = 0; lane < lanes; lane++) {
            for (; !left[lane] && next < count; next++) {
                walking[lane] = work->chains[next];
                held[lane] = next;
                left[lane] = steps[next];
            }
            stride = left[lane] && left[lane] < stride ? left[lane] : stride;
        }
        if (stride == UINT_MAX) {
            return;
        }
        walk(work, walking, stride);
        for (unsigned lane = 0; lane < lanes; lane++) {
            if (left[lane]) {
                left[lane] -= stride;
                work->chains[held[lane]] = walking[lane];
            }
        }
    }
}

/* memcpy() of a length unknown to the compiler costs as much as a tenth of a hash. */
static void copy_value(uint8_t *to, const uint8_t *from, unsigned n) {
    memcpy(to, from, 16);
    memcpy(to + n - 16, from + n - 16, 16);
}

void mkl_slh_collect(const mkl_slh_work *work, unsigned count, uint8_t *out) {
    const unsigned n = work->key.params.n;
    for (unsigned i = 0; i < count; i++) {
        copy_value(out + i * n, work->chains[i].value, n);
    }
}

/* Writes all that surrounds `length` bytes of address and values, for each lane. Returns blocks. */
static unsigned pad_lanes(mkl_slh_work *work, unsigned length) {
    const mkl_hash *seeded = &work->seeded;
    const bool sponge = work->key.params.hash == MKL_SHAKE256;
    const unsigned block_bytes = seeded->function->block_bytes;
    const unsigned end = seeded->pending + length;
    const unsigned blocks = (end + (sponge ? 0 : block_bytes / 8)) / block_bytes + 1;
    const unsigned size = blocks * block_bytes;
    for (unsigned lane = 0; lane < work->wide->lanes; lane++) {
        uint8_t *message = work->padded + lane * size;
        memcpy(message, seeded->block, seeded->pending);
        memset(message + end, 0, size - end);
        message[end] = sponge ? 0x1f : 0x80;
        if (sponge) {
            message[size - 1] |= 0x80;
        } else {
            mkl_store_u64(message + size - 8, 8 * (seeded->length + length));
        }
    }
    return blocks;
}

static void t_in_lanes(mkl_slh_work *work, const mkl_slh_address *addresses, unsigned count,
                       const uint8_t *values, unsigned l, uint8_t *out) {
    const unsigned n = work->key.params.n;
    const mkl_hash_id hash = work->key.params.hash;
    const unsigned address_bytes =
        hash == MKL_SHA256 ? MKL_SLH_COMPRESSED_BYTES : MKL_SLH_ADDRESS_BYTES;
    const unsigned blocks = pad_lanes(work, address_bytes + l * n);
    const unsigned size = blocks * work->seeded.function->block_bytes;
    for (unsigned first = 0; first < count; first += work->wide->lanes) {
        const unsigned busy = count - first < work->wide->lanes ? count - first : work->wide->lanes;
        uint8_t digests[MKL_MAX_LANES][MKL_MAX_N];
        for (unsigned lane = 0; lane < busy; lane++) {
            uint8_t *at = work->padded + lane * size + work->seeded.pending;
            at += mkl_slh_write_address(at, &addresses[first + lane], hash);
            memcpy(at, values + (first + lane) * l * n, l * n);
        }
        work->wide->digest(&work->seeded.words, work->padded, blocks, digests);
        for (unsigned lane = 0; lane < busy; lane++) {
            copy_value(out + (first + lane) * n, digests[lane], n);
        }
    }
}

void mkl_slh_t(mkl_slh_work *work, const mkl_slh_address *addresses, unsigned count,
               const uint8_t *values, unsigned l, uint8_t *out) {
    const unsigned n = work->key.params.n;
    if (work->wide->digest && count > 1) {
        t_in_lanes(work, addresses, count, values, l, out);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        mkl_hash hash;
        mkl_slh_t_begin(&hash, &work->key, &addresses[i], l);
        mkl_hash_update(&hash, values + i * l * n, l * n);
        mkl_hash_finish(&hash, out + i * n);
    }
}
