/* x86's SHA extensions. A state is a, b, e, f and then c, d, g, h, highest element first. */
#ifndef MKL_SHA256_SHANI_H
#define MKL_SHA256_SHANI_H

#define LANES 4
#include "cpu/sha256_instructions.h"

#include <immintrin.h>

MKL_INLINE state pack(quad abcd, quad efgh) {
    return (state){(quad)_mm_shuffle_epi32(_mm_unpacklo_epi64((__m128i)abcd, (__m128i)efgh), 0x1b),
                   (quad)_mm_shuffle_epi32(_mm_unpackhi_epi64((__m128i)abcd, (__m128i)efgh), 0x1b)};
}

MKL_INLINE quad as_one_number(state s, unsigned half) {
    const __m128i abef = (__m128i)s.first, cdgh = (__m128i)s.second;
    return (quad)(half ? _mm_unpacklo_epi64(cdgh, abef) : _mm_unpackhi_epi64(cdgh, abef));
}

MKL_INLINE quad unpack(state s, unsigned half) {
    return (quad)_mm_shuffle_epi32((__m128i)as_one_number(s, half), 0x1b);
}

MKL_INLINE quad pick(state s, unsigned half, quad_bytes places) {
    return (quad)_mm_shuffle_epi8((__m128i)as_one_number(s, half), (__m128i)(places ^ 15));
}

MKL_INLINE quad swap_bytes(quad words) {
    return (quad)_mm_shuffle_epi8((__m128i)words, (__m128i)big_endian_places);
}

/* Takes the first two words of `w_plus_k`, and gives the new a, b, e and f. */
MKL_INLINE quad two_rounds(quad cdgh, quad abef, quad w_plus_k) {
    return (quad)_mm_sha256rnds2_epu32((__m128i)cdgh, (__m128i)abef, (__m128i)w_plus_k);
}

MKL_INLINE quad last_two(quad words) {
    return (quad)_mm_shuffle_epi32((__m128i)words, 0x0e);
}

/*
 * Four states, and the last quad of each schedule, just fit the registers if all other quads stay
 * in memory. Given intrinsics, compilers spill the states instead, and let one lane run far ahead.
 */
MKL_INLINE quad extend(quad w[], unsigned t, quad last) {
    quad next;
    __asm__ volatile(
        "movdqa %[oldest], %[next]\n\t"
        "sha256msg1 %[older], %[next]\n\t"
        "movdqa %[last], %%xmm0\n\t"
        "palignr $4, %[newer], %%xmm0\n\t"
        "paddd %%xmm0, %[next]\n\t"
        "sha256msg2 %[last], %[next]\n\t"
        "movdqa %[next], %[stored]"
        : [next] "=&x"(next), [stored] "=m"(w[t])
        : [oldest] "m"(w[t - 4]), [older] "m"(w[t - 3]), [newer] "m"(w[t - 2]), [last] "x"(last)
        : "xmm0");
    return next;
}

MKL_INLINE state four_rounds(state s, const quad w[], unsigned t) {
    __asm__ volatile("movdqu %[k], %%xmm0\n\t"
                     "paddd %[w], %%xmm0\n\t"
                     "sha256rnds2 %[abef], %[cdgh]\n\t"
                     "pshufd $0x0e, %%xmm0, %%xmm0\n\t"
                     "sha256rnds2 %[cdgh], %[abef]"
                     : [abef] "+x"(s.first), [cdgh] "+x"(s.second)
                     : [w] "m"(w[t]), [k] "m"(*(const uint32_t(*)[4])(sha256_k + 4 * t))
                     : "xmm0");
    return s;
}

#endif
