/*
 * Rainbow I-classic, from round 3: 64 equations in 100 variables over GF(16). A signature is x and
 * a salt. It is valid if the equations at x give SHA-256(SHA-256(message) || salt).
 */
#include "hash/hash.h"
#include "quadratic.h"

enum {
    VARIABLES = 100,
    X_BYTES = VARIABLES / 2,
    SALT_BYTES = 16,
    TERM_BYTES = MKL_LONG_TERM_BYTES
};

/* GF(4) is GF(2)[a] / (a^2 + a + 1), and this multiplies both halves of a nibble by a. */
static unsigned times_a(unsigned x) {
    const unsigned high = x >> 1 & 5;
    return (high ^ (x & 5)) << 1 | high;
}

/* GF(16) is GF(4)[b] / (b^2 + b + a), and a nibble's upper half is the coefficient of b. */
static unsigned times_b(unsigned x) {
    return (x >> 2 ^ (x & 3)) << 2 | times_a(x >> 2);
}

static unsigned multiply(unsigned x, unsigned y) {
    unsigned product = 0;
    for (; y; y >>= 2, x = times_b(x)) {
        product ^= (y & 1 ? x : 0) ^ (y & 2 ? times_a(x) : 0);
    }
    return product;
}

static unsigned nibble(const uint8_t *bytes, unsigned at) {
    return bytes[at / 2] >> at % 2 * 4 & 15;
}

static void start_message(mkl_broken_stream *stream) {
    mkl_hash_start(&stream->of.sha256, &mkl_sha256, TERM_BYTES);
}

static void take_message(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    mkl_hash_update(&stream->of.sha256, piece, length);
}

static void set_targets(mkl_broken_stream *stream) {
    mkl_hash_finish(&stream->of.sha256, stream->targets[0]);
    start_message(stream);
    take_message(stream, stream->targets[0], TERM_BYTES);
    take_message(stream, stream->head + X_BYTES, SALT_BYTES);
    mkl_hash_finish(&stream->of.sha256, stream->targets[0]);
}

static void start_key(mkl_broken_stream *stream) {
    for (unsigned i = 0; i < VARIABLES; i++) {
        stream->x[i] = (uint8_t)nibble(stream->head, i);
    }
    mkl_quadratic_next_term(stream);
}

static bool meets_targets(const mkl_broken_stream *stream) {
    for (unsigned equation = 0; equation < 2 * TERM_BYTES; equation++) {
        unsigned difference = nibble(stream->targets[0], equation);
        for (unsigned value = 1; value < 16; value++) {
            difference ^= multiply(nibble(stream->sums[value], equation), value);
        }
        if (difference) {
            return false;
        }
    }
    return true;
}

const mkl_broken_scheme mkl_broken_rainbow = {
    .key_bytes = VARIABLES * (VARIABLES + 1) / 2 * TERM_BYTES,
    .signature_bytes = X_BYTES + SALT_BYTES,
    .variables = VARIABLES,
    .term_bytes = TERM_BYTES,
    .multiply = multiply,
    .start_message = start_message,
    .take_message = take_message,
    .set_targets = set_targets,
    .start_key = start_key,
    .take_key = mkl_quadratic_take,
    .meets_targets = meets_targets,
};
