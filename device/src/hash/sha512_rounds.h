/*
 * SHA-512's rounds (FIPS 180-4, section 6.4.2) on `sha512_word`, which the includer defines: a
 * uint64_t, or a vector of them.
 */
#ifndef MKL_SHA512_ROUNDS_H
#define MKL_SHA512_ROUNDS_H

#include "hash/hash.h"

#define SHA512_BLOCK_BYTES 128
#define SHA512_ROTR(x, n)  ((x) >> (n) | (x) << (64 - (n)))

static const uint64_t sha512_k[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

/* W[t] for t >= 16, in a ring of the last sixteen. */
MKL_INLINE void sha512_schedule(sha512_word *w, unsigned t) {
    sha512_word early = w[(t - 15) % 16];
    sha512_word late = w[(t - 2) % 16];
    w[t % 16] += (SHA512_ROTR(early, 1) ^ SHA512_ROTR(early, 8) ^ early >> 7) + w[(t - 7) % 16] +
                 (SHA512_ROTR(late, 19) ^ SHA512_ROTR(late, 61) ^ late >> 6);
}

/* The working variables stay where they are, and their names move: a is v[-t mod 8]. */
MKL_INLINE void sha512_round(sha512_word v[8], sha512_word w_plus_k, unsigned t) {
    sha512_word a = v[(0 - t) % 8], b = v[(1 - t) % 8], c = v[(2 - t) % 8];
    sha512_word e = v[(4 - t) % 8], f = v[(5 - t) % 8], g = v[(6 - t) % 8], h = v[(7 - t) % 8];
    sha512_word t1 = h + w_plus_k + (g ^ (e & (f ^ g))) +
                     (SHA512_ROTR(e, 14) ^ SHA512_ROTR(e, 18) ^ SHA512_ROTR(e, 41));
    sha512_word t2 =
        (b ^ ((a ^ b) & (b ^ c))) + (SHA512_ROTR(a, 28) ^ SHA512_ROTR(a, 34) ^ SHA512_ROTR(a, 39));
    v[(3 - t) % 8] += t1;
    v[(7 - t) % 8] = t1 + t2;
}

MKL_INLINE void sha512_compress(sha512_word state[8], sha512_word w[16]) {
    sha512_word v[8];
    for (unsigned i = 0; i < 8; i++) {
        v[i] = state[i];
    }
    for (unsigned done = 0; done < 80; done += 16) {
#if !defined(__OPTIMIZE_SIZE__) || MKL_FAST_HASHES
#pragma GCC unroll 16
#endif
        for (unsigned t = 0; t < 16; t++) {
            if (done) {
                sha512_schedule(w, t);
            }
            sha512_round(v, w[t] + sha512_k[done + t], t);
        }
    }
    for (unsigned i = 0; i < 8; i++) {
        state[i] += v[i];
    }
}

#endif
