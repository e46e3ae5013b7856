/* SHAKE128 and SHAKE256 (FIPS 202) with output of any length, in no more RAM than their state. */
#ifndef MKL_SPONGE_H
#define MKL_SPONGE_H

#include <merklink/hash_state.h>

#define MKL_SHAKE128_RATE 168
#define MKL_SHAKE256_RATE 136

/* Start, absorb any number of pieces, pad once, and then squeeze any number of pieces. */
void mkl_sponge_start(mkl_sponge *sponge, unsigned rate);
void mkl_sponge_absorb(mkl_sponge *sponge, const uint8_t *bytes, size_t length);
void mkl_sponge_pad(mkl_sponge *sponge);
void mkl_sponge_pad_sha3(mkl_sponge *sponge); /* in its place, for SHA-3 and not SHAKE */
void mkl_sponge_squeeze(mkl_sponge *sponge, uint8_t *out, size_t length);

#endif
