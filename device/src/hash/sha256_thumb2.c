/*
 * SHA-256's blocks (FIPS 180-4, section 6.2.2) in Thumb-2, for the fast build. The rotations ride
 * on the shifter of other instructions, and the rounds are unrolled so that no variable moves.
 *
 *   r4 to r11  a to h        r0, r1  a ^ b and b ^ c, in turns    r12, lr  scratch, and W[t]
 *   r2         the next K    r3      W[t - 16]
 *   sp + 0     the last sixteen W    + 64  the state    + 68  the next block    + 72  the count
 */
#include "hash/sha256_constants.h"
#include "hash/thumb2.h"

#if MKL_THUMB2_HASHES
__asm__(".macro sha256_round a, b, c, d, e, f, g, h, ab, bc \n"
        "    add   \\h, lr                      \n"
        "    ldr   r12, [r2], #4                \n"
        "    add   \\h, r12                     \n"
        "    eor   r12, \\e, \\e, ror #5        \n" /* Sigma1 */
        "    eor   r12, r12, \\e, ror #19       \n"
        "    add   \\h, \\h, r12, ror #6        \n"
        "    eor   r12, \\f, \\g                \n" /* Ch */
        "    and   r12, \\e                     \n"
        "    eor   r12, \\g                     \n"
        "    add   \\h, r12                     \n"
        "    add   \\d, \\h                     \n"
        "    eor   r12, \\a, \\a, ror #11       \n" /* Sigma0 */
        "    eor   r12, r12, \\a, ror #20       \n"
        "    add   \\h, \\h, r12, ror #2        \n"
        "    eor   \\ab, \\a, \\b               \n" /* Maj */
        "    ands  \\bc, \\ab                   \n"
        "    eor   \\bc, \\b                    \n"
        "    add   \\h, \\bc                    \n"
        ".endm                                  \n"

        /* In the first sixteen rounds, r3 walks through the block. */
        ".macro sha256_read t, spare            \n"
        "    ldr   lr, [r3], #4                 \n"
        "    rev   lr, lr                       \n"
        "    str   lr, [sp, #4 * (\\t)]         \n"
        ".endm                                  \n"

        ".macro sha256_schedule t, spare        \n"
        "    ldr   lr, [sp, #4 * ((\\t + 9) % 16)] \n"
        "    add   lr, r3                       \n"
        "    ldr   r3, [sp, #4 * ((\\t + 1) % 16)] \n"
        "    ror   r12, r3, #7                  \n" /* sigma0 */
        "    eor   r12, r12, r3, ror #18        \n"
        "    eor   r12, r12, r3, lsr #3         \n"
        "    add   lr, r12                      \n"
        "    ldr   \\spare, [sp, #4 * ((\\t + 14) % 16)] \n"
        "    ror   r12, \\spare, #17            \n" /* sigma1 */
        "    eor   r12, r12, \\spare, ror #19   \n"
        "    eor   r12, r12, \\spare, lsr #10   \n"
        "    add   lr, r12                      \n"
        "    str   lr, [sp, #4 * (\\t)]         \n"
        ".endm                                  \n"

        ".macro sha256_two word, t, a, b, c, d, e, f, g, h \n"
        "    \\word \\t, r0                     \n"
        "    sha256_round \\a, \\b, \\c, \\d, \\e, \\f, \\g, \\h, r0, r1 \n"
        "    \\word \\t+1, r1                   \n"
        "    sha256_round \\h, \\a, \\b, \\c, \\d, \\e, \\f, \\g, r1, r0 \n"
        ".endm                                  \n"

        ".macro sha256_sixteen word             \n"
        ".irp t, 0, 8                           \n"
        "    sha256_two \\word, \\t, r4, r5, r6, r7, r8, r9, r10, r11   \n"
        "    sha256_two \\word, \\t+2, r10, r11, r4, r5, r6, r7, r8, r9 \n"
        "    sha256_two \\word, \\t+4, r8, r9, r10, r11, r4, r5, r6, r7 \n"
        "    sha256_two \\word, \\t+6, r6, r7, r8, r9, r10, r11, r4, r5 \n"
        ".endr                                  \n"
        ".endm                                  \n");

/* `count` is at least 1. */
MKL_ASSEMBLY static void compress(MKL_IN_REGISTER uint32_t state[8],
                                  MKL_IN_REGISTER const uint8_t *blocks,
                                  MKL_IN_REGISTER size_t count,
                                  MKL_IN_REGISTER const uint32_t k[64]) {
    __asm__("    push  {r0-r2, r4-r11, lr}      \n"
            "    sub   sp, #64                  \n"
            "    ldm   r0, {r4-r11}             \n"
            "    mov   r2, r3                   \n"
            "1:  ldr   r3, [sp, #68]            \n"
            "    eor   r1, r5, r6               \n"
            "    sha256_sixteen sha256_read     \n"
            "    str   r3, [sp, #68]            \n"
            "    ldr   r3, [sp]                 \n"
            "2:  sha256_sixteen sha256_schedule \n"
            "    ldr   r0, [r2, #-4]            \n" /* only K[63] of K[31], K[47] and K[63] */
            "    cmp   r0, #0                   \n" /* has its top bit set */
            "    bpl   2b                       \n"
            "    sub   r12, r2, #256            \n"
            "    ldr   lr, [sp, #64]            \n"
            "    ldm   lr, {r0-r3}              \n"
            "    add   r4, r0; add r5, r1; add r6, r2; add r7, r3   \n"
            "    stm   lr!, {r4-r7}             \n"
            "    ldm   lr, {r0-r3}              \n"
            "    add   r8, r0; add r9, r1; add r10, r2; add r11, r3 \n"
            "    stm   lr, {r8-r11}             \n"
            "    mov   r2, r12                  \n"
            "    ldr   r0, [sp, #72]            \n"
            "    subs  r0, #1                   \n"
            "    str   r0, [sp, #72]            \n"
            "    bne   1b                       \n"
            "    add   sp, #76                  \n"
            "    pop   {r4-r11, pc}             \n");
}

void mkl_sha256_thumb2(uint32_t state[8], const uint8_t *blocks, size_t count) {
    if (count) {
        compress(state, blocks, count, sha256_k);
    }
}
#endif
