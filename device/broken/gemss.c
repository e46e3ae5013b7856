/*
 * GeMSS-128, from round 3: 162 equations P in 186 variables over GF(2). A signature is a state S
 * and four strings X. Four times, S becomes P(S || X) xor a digest of the message, and it must end
 * as zero.
 *
 * Each round needs the result of the last, which would take four passes over the key. So the sender
 * adds the three states between the rounds as hints. One pass then evaluates P at all four points,
 * each in its own bit of x, and checks every hint against the round that must have made it.
 */
#include "hash/sponge.h"
#include "quadratic.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
enum {
    ROUNDS = 4,
    EVERY_ROUND = (1 << ROUNDS) - 1,
    VARIABLES = 186,
    STATE_BITS = 162,
    STATE_BYTES = 21,
    SIGNATURE_BYTES = 33,
    DIGEST_BYTES = 32,
    TERMS = 1 + VARIABLES * (VARIABLES + 1) / 2, /* the first is the constant */
    TERM_BYTES = MKL_SHORT_TERM_BYTES,           /* for all but the last two equations */
    BODY_BYTES = TERMS * TERM_BYTES,
    LAST_EQUATION_BYTES = TERMS / 8,
    LAST_BYTE_MASK = 3, /* of a state, and of a signature */
};

static unsigned multiply(unsigned x, unsigned y) {
    return x & y;
}

static unsigned bit(const uint8_t *bytes, unsigned at) {
    return bytes[at / 8] >> at % 8 & 1;
}

static size_t hint_at(unsigned number) {
    return SIGNATURE_BYTES + number * STATE_BYTES;
}

static void start_message(mkl_broken_stream *stream) {
    mkl_sponge_start(&stream->of.sha3, MKL_SHAKE256_RATE); /* which is SHA3-256's too */
}

static void take_message(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    mkl_sponge_absorb(&stream->of.sha3, piece, length);
}

/* The last round has the message's digest, and each earlier one the digest of the next one's. */
static void set_targets(mkl_broken_stream *stream) {
    for (unsigned round = ROUNDS; round--;) {
        mkl_sponge_pad_sha3(&stream->of.sha3);
        mkl_sponge_squeeze(&stream->of.sha3, stream->targets[round], DIGEST_BYTES);
        start_message(stream);
        take_message(stream, stream->targets[round], DIGEST_BYTES);
    }
}

static void start_key(mkl_broken_stream *stream) {
    for (unsigned i = 0; i < VARIABLES; i++) {
        unsigned value = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            const unsigned start = i >= STATE_BITS ? round * (VARIABLES - STATE_BITS)
                                   : round         ? 8 * (unsigned)hint_at(round - 1)
                                                   : 0;
            value |= bit(stream->head, start + i) << round;
        }
        stream->x[i] = (uint8_t)value;
    }
    stream->term_value = EVERY_ROUND;
}

/* The last two equations have a bit for each term: the constant, (0, 0), (1, 0), (1, 1) ... */
static void take_last_equations(mkl_broken_stream *stream, unsigned byte, size_t at) {
    unsigned i = stream->i, j = stream->j, value = stream->term_value;
    if (at == 0 || at == LAST_EQUATION_BYTES) {
        i = j = 0;
        value = EVERY_ROUND;
    }
    const uint8_t equation = at < LAST_EQUATION_BYTES ? 1 : 2;
    for (byte |= 0x100; byte != 1; byte >>= 1) {
        if (byte & 1) {
            stream->sums[value][TERM_BYTES] ^= equation;
        }
        value = stream->x[i] & stream->x[j];
        if (j++ == i) {
            i++;
            j = 0;
        }
    }
    stream->i = (uint8_t)i;
    stream->j = (uint8_t)j;
    stream->term_value = (uint8_t)value;
}

static void take_key(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    size_t used = stream->at < BODY_BYTES ? BODY_BYTES - stream->at : 0;
    used = length < used ? length : used;
    mkl_quadratic_take(stream, piece, used);
    for (; used < length; used++) {
        take_last_equations(stream, piece[used], stream->at + used - BODY_BYTES);
    }
}

static void state_after(const mkl_broken_stream *stream, unsigned round, uint8_t *state) {
    for (unsigned at = 0; at < STATE_BYTES; at++) {
        state[at] = stream->targets[round][at];
        for (unsigned value = 1; value <= EVERY_ROUND; value++) {
            if (value >> round & 1) {
                state[at] ^= stream->sums[value][at];
            }
        }
    }
    state[STATE_BYTES - 1] &= LAST_BYTE_MASK;
}

static void find_hint(mkl_broken_stream *stream, unsigned number) {
    state_after(stream, number, stream->head + hint_at(number));
}

static bool meets_targets(const mkl_broken_stream *stream) {
    static const uint8_t zero[STATE_BYTES];
    bool is_valid = stream->head[SIGNATURE_BYTES - 1] <= LAST_BYTE_MASK;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const uint8_t *claimed = round < ROUNDS - 1 ? stream->head + hint_at(round) : zero;
        uint8_t state[STATE_BYTES];
        state_after(stream, round, state);
        is_valid = is_valid && memcmp(state, claimed, STATE_BYTES) == 0;
    }
    return is_valid;
}

const mkl_broken_scheme mkl_broken_gemss = {
    .key_bytes = BODY_BYTES + 2 * LAST_EQUATION_BYTES,
    .signature_bytes = SIGNATURE_BYTES,
    .hints = ROUNDS - 1,
    .hint_bytes = STATE_BYTES,
    .variables = VARIABLES,
    .term_bytes = TERM_BYTES,
    .multiply = multiply,
    .start_message = start_message,
    .take_message = take_message,
    .set_targets = set_targets,
    .start_key = start_key,
    .take_key = take_key,
    .find_hint = find_hint,
    .meets_targets = meets_targets,
};
#endif
