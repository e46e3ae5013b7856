/*
 * What Rainbow and GeMSS share. A key lists, for each term x_i x_j, its coefficients in all the
 * equations. A term has one of 16 values, so the coefficients are only added up by that value as
 * they pass, and 16 multiplications at the end do the rest.
 */
#ifndef MKL_BROKEN_QUADRATIC_H
#define MKL_BROKEN_QUADRATIC_H

#include "broken_stream.h"
#include "bytes.h"

enum { MKL_SHORT_TERM_BYTES = 20, MKL_LONG_TERM_BYTES = 32 };

struct mkl_broken_scheme {
    uint32_t key_bytes;
    uint8_t signature_bytes;
    uint8_t hints, hint_bytes; /* which follow the signature in the head */
    uint8_t variables;
    uint8_t term_bytes; /* one of the two above */
    unsigned (*multiply)(unsigned a, unsigned b);
    void (*start_message)(mkl_broken_stream *stream);
    void (*take_message)(mkl_broken_stream *stream, const uint8_t *piece, size_t length);
    void (*set_targets)(mkl_broken_stream *stream);
    /* Sets x from the head, and the value of the key's first term. */
    void (*start_key)(mkl_broken_stream *stream);
    void (*take_key)(mkl_broken_stream *stream, const uint8_t *piece, size_t length);
    /* These two follow the key's last byte. */
    void (*find_hint)(mkl_broken_stream *stream, unsigned number);
    bool (*meets_targets)(const mkl_broken_stream *stream);
};

/* Puts the stream just before the term x_0 x_0. */
void mkl_quadratic_start(mkl_broken_stream *stream);
/* The terms come in the order (0, 0), (0, 1) ... (1, 1), (1, 2) and so on. */
void mkl_quadratic_next_term(mkl_broken_stream *stream);
void mkl_quadratic_take(mkl_broken_stream *stream, const uint8_t *piece, size_t length);

#endif
