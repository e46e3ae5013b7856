/*
 * Keccak-f[1600] (FIPS 202, section 3) in Thumb-2, for the fast build. Two ideas make rho free:
 *
 * - Inside the permutation a lane is *interleaved*: one word has its even bits and one its odd
 *   bits. Rotating the lane then rotates each word, and swaps the two if the distance is odd.
 * - A word is stored still *owing* that rotation. The shifter of the instruction that next reads it
 *   makes it up. What a word owes depends only on its place, so the assembler works it out.
 *
 * The rounds go back and forth between the caller's lanes and a copy on the stack.
 *
 *   r0  the lanes read    r1  the lanes written    r2 to r11  a row    r12, lr  scratch
 *   sp + 0  theta's five lanes    + 40  the copy    + 240  the next round constant
 */
#include "hash/thumb2.h"

#if MKL_THUMB2_HASHES
/* Sets .Lrho to the rotation (algorithm 2) of the lane that pi brings to (x, y). */
__asm__(".macro keccak_rho x, y                   \n"
        "    .Lrho = 0; .Lx = 1; .Ly = 0; .Lt = 1 \n"
        "    .rept 24                             \n"
        "        .Lnext = (2 * .Lx + 3 * .Ly) % 5; .Lx = .Ly; .Ly = .Lnext \n"
        "        .if (.Lx == (\\x)) && (.Ly == (\\y))    \n"
        "            .Lrho = (.Lt * (.Lt + 1) / 2) % 64  \n"
        "        .endif                           \n"
        "        .Lt = .Lt + 1                    \n"
        "    .endr                                \n"
        ".endm                                    \n"

        /* Sets `name` to the left rotation that a word owes. Half 0 has the even bits. */
        ".macro keccak_owed name, x, y, half      \n"
        "    keccak_rho \\x, \\y                  \n"
        "    \\name = (.Lrho + 1 - (\\half)) / 2  \n"
        ".endm                                    \n"

        /* out = left op (right rotated left by `by`) */
        ".macro keccak_op op, out, left, right, by \n"
        "    .if (\\by) & 31                      \n"
        "        \\op \\out, \\left, \\right, ror #((-(\\by)) & 31) \n"
        "    .else                                \n"
        "        \\op \\out, \\left, \\right      \n"
        "    .endif                               \n"
        ".endm                                    \n"

        ".macro keccak_rotate out, in, by         \n"
        "    .if (\\by) & 31                      \n"
        "        ror \\out, \\in, #((-(\\by)) & 31) \n"
        "    .else                                \n"
        "        mov \\out, \\in                  \n"
        "    .endif                               \n"
        ".endm                                    \n"

        /* Calls `step` for each lane of the row in the registers. */
        ".macro keccak_each step, y               \n"
        "    \\step 0, \\y, r2, r3                \n"
        "    \\step 1, \\y, r4, r5                \n"
        "    \\step 2, \\y, r6, r7                \n"
        "    \\step 3, \\y, r8, r9                \n"
        "    \\step 4, \\y, r10, r11              \n"
        ".endm                                    \n");

/* Theta (algorithm 1). The parities gather in the registers, and owe what row 0 owes. */
__asm__(".macro keccak_parity x, y, even, odd     \n"
        "    ldrd r12, lr, [r0, #8 * (\\x + 5 * \\y)] \n"
        "    keccak_owed .La, \\x, 0, 0; keccak_owed .Lb, \\x, \\y, 0 \n"
        "    keccak_op eor, \\even, \\even, r12, .Lb-.La \n"
        "    keccak_owed .La, \\x, 0, 1; keccak_owed .Lb, \\x, \\y, 1 \n"
        "    keccak_op eor, \\odd, \\odd, lr, .Lb-.La \n"
        ".endm                                    \n"

        ".macro keccak_theta x, even_before, odd_before, even_after, odd_after \n"
        "    keccak_owed .La, (\\x+4)%5, 0, 0; keccak_owed .Lb, (\\x+1)%5, 0, 1 \n"
        "    keccak_rotate r12, \\even_before, .La \n"
        "    keccak_op eor, r12, r12, \\odd_after, .Lb+1 \n"
        "    keccak_owed .La, (\\x+4)%5, 0, 1; keccak_owed .Lb, (\\x+1)%5, 0, 0 \n"
        "    keccak_rotate lr, \\odd_before, .La  \n"
        "    keccak_op eor, lr, lr, \\even_after, .Lb \n"
        "    strd r12, lr, [sp, #8 * \\x]         \n"
        ".endm                                    \n");

/* Pi (algorithm 3) fetches a lane, and adds theta's to it. An odd rho swaps its words. */
__asm__(".macro keccak_add_theta x, y, even, odd  \n"
        "    ldrd r12, lr, [r0, #8 * (\\x + 5 * \\y)] \n"
        "    ldrd \\even, \\odd, [sp, #8 * \\x]   \n"
        "    keccak_owed .La, \\x, \\y, 0; keccak_op eor, \\even, \\even, r12, .La \n"
        "    keccak_owed .La, \\x, \\y, 1; keccak_op eor, \\odd, \\odd, lr, .La    \n"
        ".endm                                    \n"

        ".macro keccak_fetch x, y, even, odd      \n"
        "    keccak_rho \\x, \\y                  \n"
        "    .if .Lrho % 2                        \n"
        "        keccak_add_theta ((\\x+3*\\y)%5), \\x, \\odd, \\even \n"
        "    .else                                \n"
        "        keccak_add_theta ((\\x+3*\\y)%5), \\x, \\even, \\odd \n"
        "    .endif                               \n"
        ".endm                                    \n");

/* Chi (algorithm 4) on half a row. In this order it works in place, with one term kept aside. */
__asm__(".macro keccak_chi y, half, a, b, c, d, e \n"
        "    keccak_owed .La, 0, \\y, \\half; keccak_owed .Lb, 1, \\y, \\half \n"
        "    keccak_owed .Lc, 2, \\y, \\half; keccak_owed .Ld, 3, \\y, \\half \n"
        "    keccak_owed .Le, 4, \\y, \\half      \n"
        "    keccak_op bic, lr, \\a, \\e, .Le-.La \n"
        "    keccak_op bic, r12, \\c, \\b, .Lb-.Lc; keccak_op eor, \\a, \\a, r12, .Lc-.La \n"
        "    keccak_op bic, r12, \\e, \\d, .Ld-.Le; keccak_op eor, \\c, \\c, r12, .Le-.Lc \n"
        "    keccak_op bic, r12, \\b, \\a, .La-.Lb; keccak_op eor, \\e, \\e, r12, .Lb-.Le \n"
        "    keccak_op bic, r12, \\d, \\c, .Lc-.Ld; keccak_op eor, \\b, \\b, r12, .Ld-.Lb \n"
        "    keccak_op eor, \\d, \\d, lr, .La-.Ld \n"
        ".endm                                    \n"

        ".macro keccak_row y                      \n"
        "    keccak_each keccak_fetch, \\y        \n"
        "    keccak_chi \\y, 0, r2, r4, r6, r8, r10 \n"
        "    keccak_chi \\y, 1, r3, r5, r7, r9, r11 \n"
        ".endm                                    \n");

/* Iota's constants (algorithms 5 and 6), interleaved: the odd word, and then the even one. */
__asm__(".macro keccak_constants                  \n"
        "    .Lr = 1                              \n"
        "    .rept 24                             \n"
        "        .Leven = .Lr & 1; .Lodd = 0      \n"
        "        .irp bit, 0, 1, 3, 7, 15, 31     \n"
        "            .Lr = (.Lr << 1) ^ ((.Lr >> 7) * 0x171) \n"
        "            .Lodd = .Lodd | ((.Lr & 1) << \\bit)    \n"
        "        .endr                            \n"
        "        .Lr = (.Lr << 1) ^ ((.Lr >> 7) * 0x171)     \n"
        "        .word .Lodd, .Leven              \n"
        "    .endr                                \n"
        ".endm                                    \n");

/* Into the interleaved form and out of it, by five exchanges of bits between a lane's words. */
__asm__(".macro keccak_exchange low, high, by, mask \n"
        "    eor r12, \\high, \\low, lsr #\\by    \n"
        "    and r12, #\\mask                     \n"
        "    eor \\high, r12                      \n"
        "    eor \\low, \\low, r12, lsl #\\by     \n"
        ".endm                                    \n"

        ".macro keccak_exchange_16 low, high      \n"
        "    lsr r12, \\low, #16                  \n"
        "    bfi \\low, \\high, #16, #16          \n"
        "    bfi \\high, r12, #0, #16             \n"
        ".endm                                    \n"

        ".macro keccak_interleave x, y, low, high \n"
        "    keccak_exchange_16 \\low, \\high     \n"
        "    keccak_exchange \\low, \\high, 8, 0x00ff00ff \n"
        "    keccak_exchange \\low, \\high, 4, 0x0f0f0f0f \n"
        "    keccak_exchange \\low, \\high, 2, 0x33333333 \n"
        "    keccak_exchange \\low, \\high, 1, 0x55555555 \n"
        ".endm                                    \n"

        ".macro keccak_separate x, y, low, high   \n"
        "    keccak_exchange \\low, \\high, 1, 0x55555555 \n"
        "    keccak_exchange \\low, \\high, 2, 0x33333333 \n"
        "    keccak_exchange \\low, \\high, 4, 0x0f0f0f0f \n"
        "    keccak_exchange \\low, \\high, 8, 0x00ff00ff \n"
        "    keccak_exchange_16 \\low, \\high     \n"
        ".endm                                    \n"

        ".macro keccak_borrow x, y, even, odd     \n"
        "    keccak_owed .La, \\x, \\y, 0; keccak_rotate \\even, \\even, -.La \n"
        "    keccak_owed .La, \\x, \\y, 1; keccak_rotate \\odd, \\odd, -.La   \n"
        ".endm                                    \n"

        ".macro keccak_repay x, y, even, odd      \n"
        "    keccak_owed .La, \\x, \\y, 0; keccak_rotate \\even, \\even, .La \n"
        "    keccak_owed .La, \\x, \\y, 1; keccak_rotate \\odd, \\odd, .La   \n"
        ".endm                                    \n");

MKL_ASSEMBLY void mkl_keccak_thumb2(MKL_IN_REGISTER uint64_t lanes[25]) {
    __asm__("    push {r4-r11, lr}                \n"
            "    sub  sp, #244                    \n"
            "    .irp y, 0, 1, 2, 3, 4            \n"
            "        ldm r0, {r2-r11}             \n"
            "        bl  5f                       \n"
            "        keccak_each keccak_borrow, \\y \n"
            "        stm r0!, {r2-r11}            \n"
            "    .endr                            \n"
            "    subs r0, #200                    \n"
            "    add  r1, sp, #40                 \n"
            "    adr.w r2, 3f                     \n"
            "    str  r2, [sp, #240]              \n"

            "1:  ldm  r0, {r2-r11}                \n"
            "    .irp y, 1, 2, 3, 4               \n"
            "        keccak_each keccak_parity, \\y \n"
            "    .endr                            \n"
            "    keccak_theta 0, r10, r11, r4, r5 \n"
            "    keccak_theta 1, r2, r3, r6, r7   \n"
            "    keccak_theta 2, r4, r5, r8, r9   \n"
            "    keccak_theta 3, r6, r7, r10, r11 \n"
            "    keccak_theta 4, r8, r9, r2, r3   \n"
            "    keccak_row 0                     \n"
            "    ldr  lr, [sp, #240]              \n" /* iota: lane (0, 0) owes nothing */
            "    ldr  r12, [lr], #4; eor r3, r12  \n"
            "    ldr  r12, [lr], #4; eor r2, r12  \n"
            "    str  lr, [sp, #240]              \n"
            "    stm  r1!, {r2-r11}               \n"
            "    .irp y, 1, 2, 3, 4               \n"
            "        keccak_row \\y               \n"
            "        stm r1!, {r2-r11}            \n"
            "    .endr                            \n"
            "    sub  r2, r1, #200                \n"
            "    mov  r1, r0                      \n"
            "    mov  r0, r2                      \n"
            "    ldr  r2, [sp, #240]              \n"
            "    adr.w r3, 4f                     \n"
            "    cmp  r2, r3                      \n"
            "    bne  1b                          \n"

            "    .irp y, 0, 1, 2, 3, 4            \n"
            "        ldm r0, {r2-r11}             \n"
            "        keccak_each keccak_repay, \\y \n"
            "        bl  6f                       \n"
            "        stm r0!, {r2-r11}            \n"
            "    .endr                            \n"
            "    add  sp, #244                    \n"
            "    pop  {r4-r11, pc}                \n"

            "    .balign 4                        \n"
            "3:  keccak_constants                 \n"
            "4:                                   \n"
            "5:  keccak_each keccak_interleave, 0 \n"
            "    bx   lr                          \n"
            "6:  keccak_each keccak_separate, 0   \n"
            "    bx   lr                          \n");
}
#endif
