/*
 * SHA-512's blocks (FIPS 180-4, section 6.4.2) in Thumb-2, for the fast build. A word takes two
 * registers, the low half first, so only a and e stay in them. Eight rounds are unrolled: the
 * variables keep their places on the stack, and their names move.
 *
 *   r4, r5  a      r6, r7  e      r8, r9  a sum      r2  the next K      r3  the next W, up to r12
 *   sp + 0  a to h      + 64  the last sixteen W      + 192  the state, and the end of K
 */
#include "hash/thumb2.h"

#if MKL_THUMB2_HASHES && ((MKL_HASHES)&MKL_WITH_SHA512)
__asm__(".macro sha512_add low, high              \n"
        "    adds r8, \\low                       \n"
        "    adc  r9, r9, \\high                  \n"
        ".endm                                    \n"

        /* (r0, r1) ^= (low, high) rotated right, or with `first`, only = */
        ".macro sha512_rotate low, high, by, first=0 \n"
        "    .if \\by > 32                        \n"
        "        sha512_rotate \\high, \\low, (\\by-32), \\first \n"
        "    .else                                \n"
        "        .if \\first                      \n"
        "            lsrs r0, \\low, #\\by        \n"
        "            lsrs r1, \\high, #\\by       \n"
        "        .else                            \n"
        "            eor r0, r0, \\low, lsr #\\by \n"
        "            eor r1, r1, \\high, lsr #\\by \n"
        "        .endif                           \n"
        "        eor r0, r0, \\high, lsl #32 - \\by \n"
        "        eor r1, r1, \\low, lsl #32 - \\by  \n"
        "    .endif                               \n"
        ".endm                                    \n"

        /* Each adds a function of section 4.1.3 to the sum. */
        ".macro sha512_big_sigma low, high, x, y, z \n"
        "    sha512_rotate \\low, \\high, \\x, 1  \n"
        "    sha512_rotate \\low, \\high, \\y     \n"
        "    sha512_rotate \\low, \\high, \\z     \n"
        "    sha512_add r0, r1                    \n"
        ".endm                                    \n"

        ".macro sha512_small_sigma t, x, y, shift \n"
        "    ldrd r10, r11, [sp, #64 + 8 * ((\\t) % 16)] \n"
        "    sha512_rotate r10, r11, \\x, 1       \n"
        "    sha512_rotate r10, r11, \\y          \n"
        "    eor r0, r0, r10, lsr #\\shift        \n"
        "    eor r0, r0, r11, lsl #32 - \\shift   \n"
        "    eor r1, r1, r11, lsr #\\shift        \n"
        "    sha512_add r0, r1                    \n"
        ".endm                                    \n");

/* Loads or stores a working variable in round t: a is 0, and h is 7. */
__asm__(".macro sha512_variable op, low, high, name, t \n"
        "    \\op \\low, \\high, [sp, #8 * ((8 + \\name - \\t) % 8)] \n"
        ".endm                                    \n"

        ".macro sha512_round t                    \n"
        "    sha512_variable ldrd, r8, r9, 7, \\t \n"
        "    ldrd r0, r1, [r2], #8; sha512_add r0, r1 \n"
        "    ldrd r0, r1, [r3], #8; sha512_add r0, r1 \n"
        "    sha512_big_sigma r6, r7, 14, 18, 41  \n"
        "    sha512_variable ldrd, r0, r1, 5, \\t \n" /* Ch */
        "    sha512_variable ldrd, r10, r11, 6, \\t \n"
        "    eor  r0, r10; ands r0, r6; eor r0, r10 \n"
        "    eor  r1, r11; ands r1, r7; eor r1, r11 \n"
        "    sha512_add r0, r1                    \n"
        "    sha512_variable ldrd, r6, r7, 3, \\t \n" /* the next e */
        "    adds r6, r8; adc r7, r7, r9          \n"
        "    sha512_variable strd, r6, r7, 3, \\t \n"
        "    sha512_big_sigma r4, r5, 28, 34, 39  \n"
        "    sha512_variable ldrd, r0, r1, 1, \\t \n" /* Maj */
        "    sha512_variable ldrd, r10, r11, 2, \\t \n"
        "    eors r4, r0; eor r10, r0; and r4, r10; eors r4, r0 \n"
        "    eors r5, r1; eor r11, r1; and r5, r11; eors r5, r1 \n"
        "    adds r4, r8; adc r5, r5, r9          \n" /* the next a */
        "    sha512_variable strd, r4, r5, 7, \\t \n"
        ".endm                                    \n"

        ".macro sha512_schedule t                 \n"
        "    ldrd r8, r9, [sp, #64 + 8 * \\t]     \n"
        "    ldrd r0, r1, [sp, #64 + 8 * ((\\t + 9) % 16)] \n"
        "    sha512_add r0, r1                    \n"
        "    sha512_small_sigma \\t+1, 1, 8, 7    \n"
        "    sha512_small_sigma \\t+14, 19, 61, 6 \n"
        "    strd r8, r9, [sp, #64 + 8 * \\t]     \n"
        ".endm                                    \n");

MKL_ASSEMBLY void mkl_sha512_thumb2(MKL_IN_REGISTER uint64_t state[8],
                                    MKL_IN_REGISTER const uint8_t *block,
                                    MKL_IN_REGISTER const uint64_t k[80]) {
    __asm__("    add  r3, r2, #640                \n"
            "    push {r0, r3-r11, lr}            \n"
            "    sub  sp, #192                    \n"
            "    mov  r3, sp                      \n"
            "    ldm  r0!, {r4-r11}; stm r3!, {r4-r11} \n"
            "    ldm  r0, {r4-r11}; stm r3!, {r4-r11}  \n"
            "    add  r12, sp, #192               \n"
            "1:  ldr  r5, [r1], #4; rev r5, r5    \n" /* the block need not be aligned */
            "    ldr  r4, [r1], #4; rev r4, r4    \n"
            "    stm  r3!, {r4, r5}               \n"
            "    cmp  r3, r12                     \n"
            "    bne  1b                          \n"
            "    ldrd r4, r5, [sp]                \n"
            "    ldrd r6, r7, [sp, #32]           \n"

            "2:  add  r3, sp, #64                 \n"
            "3:  .irp t, 0, 1, 2, 3, 4, 5, 6, 7   \n"
            "        sha512_round \\t             \n"
            "    .endr                            \n"
            "    cmp  r3, r12                     \n"
            "    bne  3b                          \n"
            "    ldr  r0, [sp, #196]              \n"
            "    cmp  r0, r2                      \n"
            "    beq  4f                          \n"
            "    .irp t, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 \n"
            "        sha512_schedule \\t          \n"
            "    .endr                            \n"
            "    b    2b                          \n"

            "4:  ldr  r2, [sp, #192]              \n"
            "    .rept 8                          \n"
            "        pop  {r4, r5}                \n"
            "        ldrd r0, r1, [r2]            \n"
            "        adds r0, r4; adcs r1, r5     \n"
            "        stm  r2!, {r0, r1}           \n"
            "    .endr                            \n"
            "    add  sp, #136                    \n"
            "    pop  {r4-r11, pc}                \n");
}
#endif
