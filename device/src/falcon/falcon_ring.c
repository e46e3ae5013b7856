/* Multiplication by the number-theoretic transform. Its roots are computed, so it has no table. */
#include "falcon/ring.h"

#define Q         FALCON_Q
#define SCALED(x) ((x)*FALCON_SCALE % Q)

enum { ROOT = 7, INVERSE_ROOT = 8778, LAST_LAYER = 9 }; /* their order is 4 << LAST_LAYER */

/* A scaled factor makes up for the scale that this takes out. */
MKL_INLINE uint32_t times(uint32_t a, uint32_t b) {
    return mkl_falcon_reduce(a * b * FALCON_Q_INVERSE);
}

/* Of a number from -q to q - 1. */
MKL_INLINE uint16_t residue(uint32_t x) {
    return (uint16_t)(x + (x >> 31) * Q);
}

typedef void butterflies(uint16_t *low, uint16_t *high, uint32_t root_over_q);

static void split(uint16_t *low, uint16_t *high, uint32_t root_over_q) {
    const uint16_t *const end = high;
    do {
        const uint32_t a = *low, b = mkl_falcon_reduce(*high * root_over_q);
        *low++ = residue(a + b - Q);
        *high++ = residue(a - b);
    } while (low != end);
}

/* The inverse of split(), but for a factor of two. */
static void join(uint16_t *low, uint16_t *high, uint32_t root_over_q) {
    const uint16_t *const end = high;
    do {
        const uint32_t a = *low, b = *high - Q;
        *low++ = residue(a + b);
        *high++ = (uint16_t)mkl_falcon_reduce((a - b) * root_over_q);
    } while (low != end);
}

/* A layer has 2^layer blocks. Taken in bit-reversed order, their roots are the odd powers. */
static void run_layer(uint16_t *a, unsigned n, unsigned layer, uint32_t root, butterflies *apply) {
    for (unsigned i = layer; i < LAST_LAYER; i++) {
        root = times(root, root);
    }
    const uint32_t step_over_q = times(root, root) * FALCON_Q_INVERSE;
    const unsigned half = n / 2 >> layer;
    for (unsigned start = 0; !(start & half);) {
        apply(a + start, a + start + half, root * FALCON_Q_INVERSE);
        root = mkl_falcon_reduce(root * step_over_q);
        unsigned bit = n;
        do {
            bit /= 2;
            start ^= bit;
        } while (!(start & bit));
    }
}

void mkl_falcon_multiply(uint16_t *a, uint16_t *b, unsigned log_n) {
    const unsigned n = 1U << log_n;
    for (unsigned layer = 0; layer < log_n; layer++) {
        run_layer(a, n, layer, SCALED(ROOT), split);
        run_layer(b, n, layer, SCALED(ROOT), split);
    }
    /* 1 / n, which cancels the factors of join(), scaled once for each reduction below. */
    const uint32_t factor = times(Q - ((Q - 1) >> log_n), SCALED(SCALED(FALCON_SCALE)));
    for (unsigned i = 0; i < n; i++) {
        a[i] = (uint16_t)times(times(a[i], b[i]), factor);
    }
    for (unsigned layer = log_n; layer--;) {
        run_layer(a, n, layer, SCALED(INVERSE_ROOT), join);
    }
}
