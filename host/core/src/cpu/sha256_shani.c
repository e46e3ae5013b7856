/*
 * SHA-256 on x86's SHA extensions. One chain leaves the unit waiting on its own results, so
 * several take turns. A value goes from one step's state to the next step's block by shuffles,
 * and never through memory.
 */
#ifndef __clang__
/* Three chains just overflow the registers, and on x86 GCC minds that only if asked. */
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "bytes.h"
#include "cpu/backend.h"
#include "hash/sha256_constants.h"
#include "hss/lms.h"
#include "slh/address.h"

#include <immintrin.h>

#define LANES     3
#define EACH_LANE _Pragma("GCC unroll 4") for (unsigned lane = 0; lane < LANES; lane++)

/* The working variables as the instructions want them, highest element first. */
typedef struct {
    __m128i abef;
    __m128i cdgh;
} state;

MKL_INLINE __m128i load(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

MKL_INLINE __m128i swap_bytes(__m128i words) {
    return _mm_shuffle_epi8(words,
                            _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

MKL_INLINE state pack(__m128i abcd, __m128i efgh) {
    return (state){_mm_shuffle_epi32(_mm_unpacklo_epi64(abcd, efgh), 0x1b),
                   _mm_shuffle_epi32(_mm_unpackhi_epi64(abcd, efgh), 0x1b)};
}

MKL_INLINE __m128i unpack_abcd(state s) {
    return _mm_shuffle_epi32(_mm_unpackhi_epi64(s.cdgh, s.abef), 0x1b);
}

MKL_INLINE __m128i unpack_efgh(state s) {
    return _mm_shuffle_epi32(_mm_unpacklo_epi64(s.cdgh, s.abef), 0x1b);
}

MKL_INLINE void store_value(uint8_t *out, state value) {
    _mm_storeu_si128((__m128i *)out, swap_bytes(unpack_abcd(value)));
    _mm_storeu_si128((__m128i *)out + 1, swap_bytes(unpack_efgh(value)));
}

MKL_INLINE state add(state a, state b) {
    return (state){_mm_add_epi32(a.abef, b.abef), _mm_add_epi32(a.cdgh, b.cdgh)};
}

/* Rounds 4 * quad to 4 * quad + 3, with the message in a ring of four quads. */
MKL_INLINE void four_rounds(state *s, __m128i w[4], unsigned quad) {
    if (quad >= 4) {
        __m128i last = w[(quad - 1) % 4];
        __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(w[quad % 4], w[(quad - 3) % 4]),
                                    _mm_alignr_epi8(last, w[(quad - 2) % 4], 4));
        w[quad % 4] = _mm_sha256msg2_epu32(sum, last);
    }
    __m128i w_plus_k = _mm_add_epi32(w[quad % 4], load(&sha256_k[4 * quad]));
    s->cdgh = _mm_sha256rnds2_epu32(s->cdgh, s->abef, w_plus_k);
    s->abef = _mm_sha256rnds2_epu32(s->abef, s->cdgh, _mm_shuffle_epi32(w_plus_k, 0x0e));
}

static void absorb(uint32_t words[8], const uint8_t *blocks, size_t count) {
    state chained = pack(load(words), load(words + 4));
    for (; count; count--, blocks += 64) {
        state s = chained;
        __m128i w[4];
#pragma GCC unroll 16
        for (unsigned quad = 0; quad < 16; quad++) {
            if (quad < 4) {
                w[quad] = swap_bytes(load(blocks + 16 * quad));
            }
            four_rounds(&s, w, quad);
        }
        chained = add(chained, s);
    }
    _mm_storeu_si128((__m128i *)words, unpack_abcd(chained));
    _mm_storeu_si128((__m128i *)(words + 4), unpack_efgh(chained));
}

/*
 * Message words 4 to 15 from a step's result. The value starts at the block's 24th byte, so each
 * word straddles two of the result's. In the masks, -1 gives a zero.
 */
MKL_INLINE void place_value(__m128i w[4], state value, __m128i q_i_j, unsigned n) {
    /* Each is a 128-bit big-endian number, and the 16 bytes that straddle them a third. */
    __m128i high = _mm_unpackhi_epi64(value.cdgh, value.abef);
    __m128i low = _mm_unpacklo_epi64(value.cdgh, value.abef);
    __m128i head = _mm_setr_epi8(-1, -1, -1, -1, 15, -1, -1, -1, 11, 12, 13, 14, 7, 8, 9, 10);
    w[1] = _mm_or_si128(q_i_j, _mm_shuffle_epi8(high, head));
    __m128i middle = _mm_alignr_epi8(high, low, 7);
    if (n == 32) {
        __m128i tail = _mm_setr_epi8(3, 4, 5, 6, -1, 0, 1, 2, -1, -1, -1, -1, -1, -1, -1, -1);
        w[2] = _mm_shuffle_epi32(middle, 0x1b);
        w[3] = _mm_or_si128(_mm_shuffle_epi8(low, tail), _mm_setr_epi32(0, 0x80, 0, 8 * 55));
    } else {
        __m128i tail = _mm_setr_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, -1, 1, 2, 3);
        w[2] = _mm_or_si128(_mm_shuffle_epi8(middle, tail), _mm_setr_epi32(0, 0, 0, 0x80));
        w[3] = _mm_setr_epi32(0, 0, 0, 8 * 47);
    }
}

MKL_INLINE state after_first_quad(__m128i id_words) {
    __m128i w[4] = {id_words};
    state s = pack(load(sha256_iv), load(sha256_iv + 4));
    four_rounds(&s, w, 0);
    return s;
}

MKL_INLINE void step_values(__m128i id_words, state after_id, __m128i q_i_j[LANES],
                            state value[LANES], unsigned n, unsigned steps) {
    const state iv = pack(load(sha256_iv), load(sha256_iv + 4));
    for (; steps; steps--) {
        __m128i w[LANES][4];
        EACH_LANE {
            w[lane][0] = id_words;
            place_value(w[lane], value[lane], q_i_j[lane], n);
            q_i_j[lane] = _mm_add_epi8(q_i_j[lane], _mm_setr_epi32(0, 0x100, 0, 0));
            value[lane] = after_id;
        }
#pragma GCC unroll 16
        for (unsigned quad = 1; quad < 16; quad++) {
            EACH_LANE {
                four_rounds(&value[lane], w[lane], quad);
            }
        }
        EACH_LANE {
            value[lane] = add(value[lane], iv);
        }
    }
}

MKL_INLINE void take_steps(const uint8_t *id, mkl_chain *chains, unsigned n, unsigned steps) {
    const __m128i id_words = swap_bytes(load(id));
    state value[LANES];
    __m128i q_i_j[LANES];
    EACH_LANE {
        mkl_chain *chain = &chains[lane];
        value[lane] = pack(swap_bytes(load(chain->value)), swap_bytes(load(chain->value + 16)));
        q_i_j[lane] = _mm_setr_epi32((int)chain->q, chain->i << 16 | chain->j << 8, 0, 0);
        chain->j = (uint8_t)(chain->j + steps);
    }
    step_values(id_words, after_first_quad(id_words), q_i_j, value, n, steps);
    EACH_LANE {
        store_value(chains[lane].value, value[lane]);
    }
}

static void walk(const mkl_params *params, const uint8_t *id, mkl_chain *chains, unsigned steps) {
    if (params->n == 32) {
        take_steps(id, chains, 32, steps);
    } else {
        take_steps(id, chains, 24, steps);
    }
}

/* As place_value(), for SLH-DSA, whose value starts a byte sooner and whose length counts PK.seed.
 */
MKL_INLINE void slh_place_value(__m128i w[4], state value, __m128i address_end, unsigned n) {
    __m128i high = _mm_unpackhi_epi64(value.cdgh, value.abef);
    __m128i low = _mm_unpacklo_epi64(value.cdgh, value.abef);
    __m128i head = _mm_setr_epi8(-1, -1, -1, -1, 14, 15, -1, -1, 10, 11, 12, 13, 6, 7, 8, 9);
    w[1] = _mm_or_si128(address_end, _mm_shuffle_epi8(high, head));
    w[3] =
        _mm_setr_epi32(0, n == 32 ? 0x8000 : 0, 0, (int)(8 * (64 + MKL_SLH_COMPRESSED_BYTES + n)));
    __m128i middle = _mm_alignr_epi8(high, low, 6);
    if (n == 32) {
        __m128i tail = _mm_setr_epi8(2, 3, 4, 5, -1, -1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1);
        w[2] = _mm_shuffle_epi32(middle, 0x1b);
        w[3] = _mm_or_si128(_mm_shuffle_epi8(low, tail), w[3]);
    } else if (n == 24) {
        __m128i tail = _mm_setr_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, -1, -1, 2, 3);
        w[2] = _mm_or_si128(_mm_shuffle_epi8(middle, tail), _mm_setr_epi32(0, 0, 0, 0x8000));
    } else {
        __m128i tail = _mm_setr_epi8(2, 3, 4, 5, -1, -1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1);
        w[2] = _mm_or_si128(_mm_shuffle_epi8(high, tail), _mm_setr_epi32(0, 0x8000, 0, 0));
    }
}

static void slh_walk(const mkl_slh_key *key, mkl_slh_chain *chains, unsigned steps) {
    const state after_seed = pack(load(key->after_seed), load(key->after_seed + 4));
    state value[LANES];
    state after_start[LANES];
    __m128i address_start[LANES];
    __m128i address_end[LANES];
    EACH_LANE {
        mkl_slh_chain *chain = &chains[lane];
        uint32_t words[6];
        mkl_slh_compress(words, &chain->address);
        chain->address.step_or_index += steps;
        address_start[lane] =
            _mm_setr_epi32((int)words[0], (int)words[1], (int)words[2], (int)words[3]);
        address_end[lane] = _mm_setr_epi32((int)words[4], (int)words[5], 0, 0);
        value[lane] = pack(swap_bytes(load(chain->value)), swap_bytes(load(chain->value + 16)));
        __m128i w[4] = {address_start[lane]};
        after_start[lane] = after_seed;
        four_rounds(&after_start[lane], w, 0);
    }
    for (const unsigned n = key->params.n; steps; steps--) {
        __m128i w[LANES][4];
        EACH_LANE {
            w[lane][0] = address_start[lane];
            slh_place_value(w[lane], value[lane], address_end[lane], n);
            address_end[lane] = _mm_add_epi32(address_end[lane], _mm_setr_epi32(0, 0x10000, 0, 0));
            value[lane] = after_start[lane];
        }
#pragma GCC unroll 16
        for (unsigned quad = 1; quad < 16; quad++) {
            EACH_LANE {
                four_rounds(&value[lane], w[lane], quad);
            }
        }
        EACH_LANE {
            value[lane] = add(value[lane], after_seed);
        }
    }
    EACH_LANE {
        store_value(chains[lane].value, value[lane]);
    }
}

/* Absorbs `count` blocks in each lane. The lanes' messages start `stride` bytes apart. */
MKL_INLINE void absorb_lanes(state chained[LANES], const uint8_t *blocks, size_t stride,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        state s[LANES];
        __m128i w[LANES][4];
        memcpy(s, chained, sizeof s);
#pragma GCC unroll 16
        for (unsigned quad = 0; quad < 16; quad++) {
            EACH_LANE {
                if (quad < 4) {
                    w[lane][quad] = swap_bytes(load(blocks + lane * stride + 64 * i + 16 * quad));
                }
                four_rounds(&s[lane], w[lane], quad);
            }
        }
        EACH_LANE {
            chained[lane] = add(chained[lane], s[lane]);
        }
    }
}

static void digest(const mkl_hash_words *start, const uint8_t *blocks, size_t count,
                   uint8_t (*digests)[MKL_MAX_N]) {
    state chained[LANES];
    EACH_LANE {
        chained[lane] = pack(load(start->u32), load(start->u32 + 4));
    }
    absorb_lanes(chained, blocks, 64 * count, count);
    EACH_LANE {
        store_value(digests[lane], chained[lane]);
    }
}

/* The ends of eight chains are whole blocks for either n, so what is left over is always as long.
 */
enum { BATCH_CHAINS = 8, KEY_PREFIX_BYTES = MKL_ID_BYTES + 6 };
typedef uint8_t key_text[BATCH_CHAINS * MKL_MAX_N + 64];

/* Walks chains `from` to `to` - 1 of each lane's leaf, and puts their ends after the prefix. */
MKL_INLINE void write_ends(const mkl_leaves_job *job, unsigned from, unsigned to, unsigned n,
                           key_text text[LANES]) {
    uint8_t padded_seed[MKL_MAX_N] = {0};
    memcpy(padded_seed, job->seed, n);
    const state seed = pack(swap_bytes(load(padded_seed)), swap_bytes(load(padded_seed + 16)));
    const __m128i id_words = swap_bytes(load(job->id));
    const state after_id = after_first_quad(id_words);
    const unsigned steps = 1 + mkl_chain_steps(job->params);
    for (unsigned i = from; i < to; i++) {
        state value[LANES];
        __m128i q_i_j[LANES];
        EACH_LANE {
            value[lane] = seed;
            q_i_j[lane] =
                _mm_setr_epi32((int)(job->first + lane), (int)(i << 16 | MKL_SEED_STEP << 8), 0, 0);
        }
        step_values(id_words, after_id, q_i_j, value, n, steps);
        EACH_LANE {
            store_value(text[lane] + KEY_PREFIX_BYTES + (i - from) * n, value[lane]);
        }
    }
}

static void ots_keys(const mkl_leaves_job *job, uint8_t (*keys)[MKL_MAX_N]) {
    const unsigned n = job->params->n, p = job->params->p;
    key_text text[LANES];
    state chained[LANES];
    EACH_LANE {
        chained[lane] = pack(load(sha256_iv), load(sha256_iv + 4));
        memcpy(text[lane], job->id, MKL_ID_BYTES);
        mkl_store_u32(text[lane] + MKL_ID_BYTES, job->first + lane);
        mkl_store_u16(text[lane] + MKL_ID_BYTES + 4, MKL_D_PBLC);
    }
    for (unsigned from = 0; from <= p; from += BATCH_CHAINS) {
        const bool last = p - from < BATCH_CHAINS;
        const unsigned to = last ? p : from + BATCH_CHAINS;
        if (n == 32) {
            write_ends(job, from, to, 32, text);
        } else {
            write_ends(job, from, to, 24, text);
        }
        const unsigned end = KEY_PREFIX_BYTES + (to - from) * n;
        const unsigned blocks = last ? (end + 8) / 64 + 1 : end / 64;
        for (unsigned lane = 0; last && lane < LANES; lane++) {
            memset(text[lane] + end, 0, 64 * blocks - end);
            text[lane][end] = 0x80;
            mkl_store_u32(text[lane] + 64 * blocks - 4, 8 * (KEY_PREFIX_BYTES + p * n));
        }
        absorb_lanes(chained, (const uint8_t *)text, sizeof(key_text), blocks);
        for (unsigned lane = 0; !last && lane < LANES; lane++) {
            memcpy(text[lane], text[lane] + 64 * blocks, KEY_PREFIX_BYTES);
        }
    }
    EACH_LANE {
        store_value(keys[lane], chained[lane]);
    }
}

/* The rounds of a block in each lane, from this quad on. */
MKL_INLINE void finish(state s[LANES], __m128i w[LANES][4], unsigned from) {
#pragma GCC unroll 16
    for (unsigned quad = from; quad < 16; quad++) {
        EACH_LANE {
            four_rounds(&s[lane], w[lane], quad);
        }
    }
}

MKL_INLINE void pad_96_bytes(__m128i w[4]) {
    w[2] = _mm_setr_epi32(INT32_MIN, 0, 0, 0);
    w[3] = _mm_setr_epi32(0, 0, 0, 8 * 96);
}

/* A chain's address in the form that PRF takes it, and the rounds that no step changes. */
typedef struct {
    __m128i words_4_to_7;
    state after_six_rounds;
} xmss_address;

/* PRF in each lane. `increment` then takes each address to the next one that is drawn from. */
static __attribute__((noinline)) void draw(xmss_address addresses[LANES], __m128i increment,
                                           const state *seeded, __m128i drawn[LANES][2]) {
    state s[LANES];
    __m128i w[LANES][4];
    EACH_LANE {
        w[lane][0] = _mm_setzero_si128();
        w[lane][1] = addresses[lane].words_4_to_7;
        pad_96_bytes(w[lane]);
        addresses[lane].words_4_to_7 = _mm_add_epi32(w[lane][1], increment);
        s[lane] = addresses[lane].after_six_rounds;
        __m128i w_plus_k = _mm_add_epi32(w[lane][1], load(&sha256_k[4]));
        s[lane].abef =
            _mm_sha256rnds2_epu32(s[lane].abef, s[lane].cdgh, _mm_shuffle_epi32(w_plus_k, 0x0e));
    }
    finish(s, w, 2);
    EACH_LANE {
        s[lane] = add(s[lane], *seeded);
        drawn[lane][0] = unpack_abcd(s[lane]);
        drawn[lane][1] = unpack_efgh(s[lane]);
    }
}

/* xmss_sha256_lanes.h shows a step's four blocks. */
static void xmss_walk(const uint32_t after_seed[8], mkl_xmss_chain *chains, unsigned steps) {
    const state seeded = pack(load(after_seed), load(after_seed + 4));
    const state iv = pack(load(sha256_iv), load(sha256_iv + 4));
    __m128i zeros[4] = {0};
    state seeded_zeros = seeded, iv_zeros = iv;
    four_rounds(&seeded_zeros, zeros, 0);
    four_rounds(&iv_zeros, zeros, 0);
    four_rounds(&iv_zeros, zeros, 1);

    xmss_address addresses[LANES];
    state value[LANES];
    EACH_LANE {
        mkl_xmss_chain *chain = &chains[lane];
        value[lane] = pack(swap_bytes(load(chain->value)), swap_bytes(load(chain->value + 16)));
        __m128i words = _mm_setr_epi32((int)chain->leaf, (int)chain->chain, (int)chain->step, 0);
        addresses[lane] = (xmss_address){words, seeded_zeros};
        addresses[lane].after_six_rounds.cdgh = _mm_sha256rnds2_epu32(
            seeded_zeros.cdgh, seeded_zeros.abef, _mm_add_epi32(words, load(&sha256_k[4])));
        chain->step += steps;
    }
    for (; steps; steps--) {
        __m128i key[LANES][2], mask[LANES][2], w[LANES][4];
        state s[LANES], keyed[LANES];
        draw(addresses, _mm_setr_epi32(0, 0, 0, 1), &seeded, key);
        draw(addresses, _mm_setr_epi32(0, 0, 1, -1), &seeded, mask);
        EACH_LANE {
            s[lane] = iv_zeros;
            w[lane][0] = w[lane][1] = _mm_setzero_si128();
            w[lane][2] = key[lane][0];
            w[lane][3] = key[lane][1];
        }
        finish(s, w, 2);
        EACH_LANE {
            s[lane] = keyed[lane] = add(s[lane], iv);
            w[lane][0] = _mm_xor_si128(mask[lane][0], unpack_abcd(value[lane]));
            w[lane][1] = _mm_xor_si128(mask[lane][1], unpack_efgh(value[lane]));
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

const mkl_backend mkl_sha256_shani = {.name = "sha-ni",
                                      .hash = MKL_SHA256,
                                      .needs = MKL_CPU_SHANI,
                                      .lanes = LANES,
                                      .walk = walk,
                                      .ots_keys = ots_keys,
                                      .sha256_blocks = absorb,
                                      .slh_walk = slh_walk,
                                      .digest = digest,
                                      .xmss_walk = xmss_walk};
