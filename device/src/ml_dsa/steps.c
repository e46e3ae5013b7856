#include "ml_dsa/steps.h"

#include "bytes.h"
#include "hash/sponge.h"
#include "ml_dsa/ring.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
#define DROPPED_BITS 13 /* d */
#define BATCH_BYTES  24 /* of SHAKE128: whole coefficients, and whole lanes */

MKL_INLINE uint32_t load_le32(const uint8_t *in) {
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

/* Algorithm 18. The field ends where the polynomial does, so no write overtakes the reads. */
static void unpack(int32_t poly[ML_DSA_N], const uint8_t *field, unsigned bits) {
    const uint32_t mask = (1U << bits) - 1;
    for (unsigned bit = 0; bit < ML_DSA_N * bits; bit += bits) {
        *poly++ = (int32_t)(load_le32(field + bit / 8) >> bit % 8 & mask);
    }
}

void mkl_ml_dsa_take_t1(mkl_ml_dsa_stream *stream, const uint8_t *field) {
    int32_t *t1 = stream->work.poly;
    mkl_ml_dsa_row *row = &stream->w[stream->item];
    unpack(t1, field, ML_DSA_T1_BITS);
    mkl_ml_dsa_ntt(t1);
    for (unsigned i = 0; i < ML_DSA_N; i++) {
        mkl_ml_dsa_put(row, i, t1[i] + 8 * ML_DSA_Q);
    }
}

/* Algorithm 29, SampleInBall, times -2^d. */
static void sample_in_ball(mkl_ml_dsa_stream *stream, int32_t c[ML_DSA_N]) {
    uint8_t signs[8];
    mkl_sponge_start(&stream->sponge, MKL_SHAKE256_RATE);
    mkl_sponge_absorb(&stream->sponge, stream->c_tilde, stream->set->c_tilde_bytes);
    mkl_sponge_pad(&stream->sponge);
    mkl_sponge_squeeze(&stream->sponge, signs, sizeof signs);
    memset(c, 0, ML_DSA_N * sizeof *c);
    for (unsigned i = ML_DSA_N - stream->set->tau, count = 0; i < ML_DSA_N; i++, count++) {
        uint8_t j;
        do {
            mkl_sponge_squeeze(&stream->sponge, &j, 1);
        } while (j > i);
        c[i] = c[j];
        c[j] = signs[count / 8] >> count % 8 & 1 ? 1 << DROPPED_BITS : -(1 << DROPPED_BITS);
    }
}

void mkl_ml_dsa_take_challenge(mkl_ml_dsa_stream *stream) {
    int32_t *c = stream->work.poly;
    sample_in_ball(stream, c);
    mkl_ml_dsa_ntt(c);
    for (mkl_ml_dsa_row *row = stream->w; row < stream->w + stream->set->k; row++) {
        for (unsigned i = 0; i < ML_DSA_N; i++) {
            mkl_ml_dsa_put(row, i, mkl_ml_dsa_times(c[i], mkl_ml_dsa_get(row, i)));
        }
    }
}

/* Goes on from coefficient i, and returns the next. Inlined, it would run out of registers. */
__attribute__((noinline)) static unsigned add_batch(mkl_ml_dsa_row *row, const int32_t *z,
                                                    unsigned i, const uint8_t *drawn) {
    const uint8_t *end = drawn + BATCH_BYTES;
    do {
        const int32_t a = (int32_t)(load_le32(drawn) & 0x7fffff);
        drawn += 3;
        if (a < ML_DSA_Q) {
            mkl_ml_dsa_put(row, i, mkl_ml_dsa_get(row, i) + mkl_ml_dsa_times(z[i], a));
            if (++i == ML_DSA_N) {
                break;
            }
        }
    } while (drawn != end);
    return i;
}

/* Algorithm 30, RejNTTPoly, for one entry of A. Each coefficient is used as it is drawn. */
static void add_product(mkl_ml_dsa_stream *stream, uint8_t row_number) {
    mkl_ml_dsa_row *row = &stream->w[row_number];
    uint8_t drawn[BATCH_BYTES + 1];
    drawn[0] = stream->item;
    drawn[1] = row_number;
    drawn[BATCH_BYTES] = 0;
    mkl_sponge_start(&stream->sponge, MKL_SHAKE128_RATE);
    mkl_sponge_absorb(&stream->sponge, stream->rho, sizeof stream->rho);
    mkl_sponge_absorb(&stream->sponge, drawn, 2);
    mkl_sponge_pad(&stream->sponge);
    for (unsigned i = 0; i < ML_DSA_N;) {
        mkl_sponge_squeeze(&stream->sponge, drawn, BATCH_BYTES);
        i = add_batch(row, stream->work.poly, i, drawn);
    }
}

bool mkl_ml_dsa_take_z(mkl_ml_dsa_stream *stream, const uint8_t *field) {
    const mkl_ml_dsa_set *set = stream->set;
    const int32_t gamma1 = 1 << (set->z_bits - 1);
    const int32_t bound = gamma1 - set->beta;
    int32_t *z = stream->work.poly;
    unpack(z, field, set->z_bits);
    for (unsigned i = 0; i < ML_DSA_N; i++) {
        z[i] = gamma1 - z[i];
        if (z[i] >= bound || z[i] <= -bound) {
            return false;
        }
    }
    mkl_ml_dsa_ntt(z);
    for (uint8_t row = 0; row < set->k; row++) {
        add_product(stream, row);
    }
    return true;
}

/* Algorithm 36. A row's `high` becomes r1, and its `low` r0 / 8, rounded up. */
void mkl_ml_dsa_decompose(mkl_ml_dsa_stream *stream) {
    const uint32_t values = stream->set->w1_values;
    const uint32_t twice_gamma2 = (ML_DSA_Q - 1) / values;
    for (mkl_ml_dsa_row *row = stream->w; row < stream->w + stream->set->k; row++) {
        mkl_ml_dsa_inverse_ntt(stream->work.poly, row);
        for (unsigned i = 0; i < ML_DSA_N; i++) {
            const uint32_t r = (uint32_t)stream->work.poly[i];
            const uint32_t r1 = (r + twice_gamma2 / 2 - 1) / twice_gamma2;
            row->low[i] = (uint16_t)((r - r1 * twice_gamma2 + 7) >> 3);
            row->high[i] = (uint8_t)(r1 == values ? 0 : r1);
        }
    }
}

/* Algorithms 21 and 40, HintBitUnpack and UseHint. Hints have only one valid encoding. */
static bool use_hints(mkl_ml_dsa_stream *stream, const uint8_t *hints) {
    const mkl_ml_dsa_set *set = stream->set;
    unsigned at = 0;
    for (unsigned row = 0; row < set->k; row++) {
        const unsigned end = hints[set->omega + row];
        if (end < at || end > set->omega) {
            return false;
        }
        for (const unsigned first = at; at < end; at++) {
            if (at > first && hints[at - 1] >= hints[at]) {
                return false;
            }
            uint8_t *r1 = &stream->w[row].high[hints[at]];
            const bool is_up = (int16_t)stream->w[row].low[hints[at]] > 0;
            const unsigned change = is_up ? 1U : set->w1_values - 1U;
            *r1 = (uint8_t)((*r1 + change) % set->w1_values);
        }
    }
    for (; at < set->omega; at++) {
        if (hints[at]) {
            return false;
        }
    }
    return true;
}

/* Algorithm 28, w1Encode, for one row. Four coefficients fill whole bytes. */
static size_t pack(uint8_t *out, const uint8_t w1[ML_DSA_N], unsigned bits) {
    size_t length = 0;
    for (const uint8_t *four = w1; four < w1 + ML_DSA_N; four += 4, length += bits / 2) {
        const uint32_t word =
            (((uint32_t)four[3] << bits | four[2]) << bits | four[1]) << bits | four[0];
        out[length] = (uint8_t)word;
        out[length + 1] = (uint8_t)(word >> 8);
        out[length + 2] = (uint8_t)(word >> 16);
    }
    return length;
}

bool mkl_ml_dsa_take_hints(mkl_ml_dsa_stream *stream, const uint8_t *field) {
    const mkl_ml_dsa_set *set = stream->set;
    uint8_t *bytes = stream->work.bytes;
    if (!use_hints(stream, field)) {
        return false;
    }
    mkl_sponge_start(&stream->sponge, MKL_SHAKE256_RATE);
    mkl_sponge_absorb(&stream->sponge, stream->mu, sizeof stream->mu);
    for (unsigned row = 0; row < set->k; row++) {
        mkl_sponge_absorb(&stream->sponge, bytes, pack(bytes, stream->w[row].high, set->w1_bits));
    }
    mkl_sponge_pad(&stream->sponge);
    mkl_sponge_squeeze(&stream->sponge, bytes, set->c_tilde_bytes);
    return memcmp(bytes, stream->c_tilde, set->c_tilde_bytes) == 0;
}
#endif
