#include "quadratic.h"

#include "hash/hash.h"

void mkl_quadratic_start(mkl_broken_stream *stream) {
    memset(stream->sums, 0, sizeof stream->sums);
    stream->term_at = 0;
    stream->i = UINT8_MAX; /* the end of row -1 */
    stream->j = (uint8_t)(stream->scheme->variables - 1);
}

/* After the last row this reads x[variables], for which x has room. */
static __attribute__((noinline)) void next_row(mkl_broken_stream *stream) {
    stream->j = ++stream->i;
    for (unsigned bit = 1; bit < 16; bit *= 2) {
        const unsigned product = stream->scheme->multiply(stream->x[stream->i], bit);
        for (unsigned lower = 0; lower < bit; lower++) {
            stream->multiples[bit + lower] = (uint8_t)(product ^ stream->multiples[lower]);
        }
    }
}

MKL_INLINE void next_term(mkl_broken_stream *stream) {
    if (++stream->j == stream->scheme->variables) {
        next_row(stream);
    }
    stream->term_value = stream->multiples[stream->x[stream->j]];
}

void mkl_quadratic_next_term(mkl_broken_stream *stream) {
    next_term(stream);
}

MKL_INLINE void add_words(uint8_t *sum, const uint8_t *piece, unsigned from, unsigned to) {
#pragma GCC unroll 8
    for (unsigned at = from; at < to; at += 4) {
        uint32_t word;
        uint32_t more;
        __builtin_memcpy(&word, sum + at, 4);
        __builtin_memcpy(&more, piece + at, 4);
        word ^= more;
        __builtin_memcpy(sum + at, &word, 4);
    }
}

void mkl_quadratic_take(mkl_broken_stream *stream, const uint8_t *piece, size_t length) {
    const size_t term_bytes = stream->scheme->term_bytes;
    for (const uint8_t *const end = piece + length; piece != end;) {
        uint8_t *const sum = stream->sums[stream->term_value];
        if (stream->term_at == 0 && (size_t)(end - piece) >= term_bytes) {
            add_words(sum, piece, 0, MKL_SHORT_TERM_BYTES);
            if (term_bytes == MKL_LONG_TERM_BYTES) {
                add_words(sum, piece, MKL_SHORT_TERM_BYTES, MKL_LONG_TERM_BYTES);
            }
            piece += term_bytes;
        } else {
            sum[stream->term_at++] ^= *piece++;
            if (stream->term_at < term_bytes) {
                continue;
            }
            stream->term_at = 0;
        }
        next_term(stream);
    }
}
