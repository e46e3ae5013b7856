/*
 * SHA-256's rounds on three vectors of sixteen lanes, as sha256_vectors.h declares them.
 *
 *   zmm0-23    the working variables, eight of each vector; their names move as in sha256_round()
 *   zmm24      the round's word of the schedule
 *   zmm25-30   scratch
 *   zmm31      the round's constant
 *
 * The schedules stay in memory. Given C, compilers add moves, or spill the working variables. Each
 * loop has eight rounds, since sixteen are up to a quarter slower on a core that is shared.
 */
#include <cet.h>

#define end       %rdi
#define start     %rsi
#define older     %rdx /* eight words of the first vector's schedule; at first, of its block */
#define newest    %rcx /* the eight that a turn of the loop makes */
#define from      %r8d
#define constants %r9
#define newer     %r10 /* the eight between them */
#define spare     %r11 /* the half of the ring that `newest` is not */
#define turns     %eax

    .equ XOR, 0x96
    .equ CHOOSE, 0xca
    .equ MAJORITY, 0xe8
    .equ FIXED_WORDS, 5

/* The macros read the symbols `vector` and `t`. This one has word t + ahead as its first input. */
.macro with_word instruction, ahead, operands:vararg
    .set offset, 64 * (16 * vector + (t + \ahead) % 8)
.if t + \ahead < 8
    \instruction offset(older), \operands
.elseif t + \ahead < 16
    \instruction offset(newer), \operands
.else
    \instruction offset(newest), \operands
.endif
.endm

/* The XOR of two rotations and a third, or a shift. It and `round` take registers by number. */
.macro sigma in, one, two, three, rotate_or_shift, out
    vprord      $\one, %zmm\in, %zmm26
    vprord      $\two, %zmm\in, %zmm27
    \rotate_or_shift $\three, %zmm\in, %zmm\out
    vpternlogd  $XOR, %zmm26, %zmm27, %zmm\out
.endm

.macro next_word
    with_word   vmovdqa32, 1, %zmm24
    with_word   vmovdqa32, 14, %zmm25
    sigma       24, 7, 18, 3, vpsrld, 24
    sigma       25, 17, 19, 10, vpsrld, 25
    with_word   vpaddd, 0, %zmm24, %zmm24
    with_word   vpaddd, 9, %zmm25, %zmm25
    vpaddd      %zmm25, %zmm24, %zmm24
    vmovdqa32   %zmm24, 64 * (16 * vector + t)(newest)
.endm

/* Takes W + K in zmm24. Of nine orders of these instructions, this measured best on a Zen 5. */
.macro round a, b, c, d, e, f, g, h
    sigma       \e, 6, 11, 25, vprord, 28
    sigma       \a, 2, 13, 22, vprord, 30
    vmovdqa32   %zmm\e, %zmm25
    vpternlogd  $CHOOSE, %zmm\g, %zmm\f, %zmm25
    vmovdqa32   %zmm\c, %zmm29
    vpternlogd  $MAJORITY, %zmm\a, %zmm\b, %zmm29
    vpaddd      %zmm25, %zmm28, %zmm28
    vpaddd      %zmm29, %zmm30, %zmm30 /* T2 */
    vpaddd      %zmm24, %zmm\h, %zmm\h
    vpaddd      %zmm28, %zmm\h, %zmm\h /* T1 */
    vpaddd      %zmm\h, %zmm\d, %zmm\d
    vpaddd      %zmm30, %zmm\h, %zmm\h
.endm

#define V(name) %(8 * vector + (8 + name - t) % 8)

.macro rounds first, count, scheduled
    .set t, \first
    .rept \count
    vpbroadcastd 4 * t(constants), %zmm31
    .set vector, 0
    .rept 3
.if \scheduled
    next_word
    vpaddd      %zmm31, %zmm24, %zmm24
.else
    with_word   vpaddd, 0, %zmm31, %zmm24
.endif
    .altmacro /* so that %( ) passes a register's number */
    round       V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)
    .noaltmacro
    .set vector, vector + 1
    .endr
    .set t, t + 1
    .endr
.endm

.macro loop_to label
    add         $4 * 8, constants
    dec         turns
    jnz         \label
.endm

#define EACH_VARIABLE                                                                              \
    .irp at, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23

    .text
    .global mkl_sha256_avx512_rounds
    .hidden mkl_sha256_avx512_rounds
    .type   mkl_sha256_avx512_rounds, @function
    .balign 64
mkl_sha256_avx512_rounds:
    _CET_ENDBR
    EACH_VARIABLE
    vmovdqa32   64 * \at(start), %zmm\at
    .endr
    lea         64 * 8(older), newer
    lea         64 * 8(newest), spare

    mov         $2, turns
    test        from, from
    jnz         2f
1:  rounds      0, FIXED_WORDS, 0
2:  rounds      FIXED_WORDS, (8 - FIXED_WORDS), 0
    xchg        older, newer
    loop_to     1b

    /* Each turn reads the last sixteen words: the block's at first, and then the ring's halves. */
    mov         $6, turns
3:  rounds      0, 8, 1
    mov         newer, older
    mov         newest, newer
    xchg        newest, spare
    loop_to     3b

    EACH_VARIABLE
    vmovdqa32   %zmm\at, 64 * \at(end)
    .endr
    ret
    .size   mkl_sha256_avx512_rounds, . - mkl_sha256_avx512_rounds

    .section .note.GNU-stack, "", @progbits
