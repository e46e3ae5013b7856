/*
 * One turn of two teams of chains, which ots_sha256_shani.h explains. A turn is a row of slots. In
 * each, the chain `maker` of one team makes the quad `made` of its schedule, and the chain `taker`
 * of the other takes the four rounds of its quad `taken`. A quad is four words.
 *
 *   xmm0      scratch, and the words that sha256rnds2 takes
 *   xmm1-6    the states of three takers, each as abef and cdgh
 *   xmm7-14   the last four quads of two makers, where each new quad replaces the oldest
 *
 * Given C, a compiler adds moves that cost a third of the gain. This order of a slot's instructions
 * measured best on a Zen 3, and others cost up to an eighth more.
 */
#include "cpu/sha256_shani_turn.h"

#include <cet.h>

#define blocks      %rdi
#define made_sums   %rsi
#define taken_sums  %rdx
#define next_blocks %rcx
#define constants   %r8

    .equ LAST_QUAD, 15 /* quad 0 is I */

/* The macros read the slot from the symbols that `turn` sets, and take registers by number. */
.macro two_rounds second_pair, cdgh, abef
    movq        taker * SUMS_BYTES + 16 * taken + 8 * \second_pair(taken_sums), %xmm0
    sha256rnds2 %xmm\abef, %xmm\cdgh
.endm

/* Quads 1 to 3 are the block's own, and the block has the start of quad 4 ready. */
.macro make_quad next, older, newer, last
.if made < 4
    pshufd      $0x1b, maker * BLOCK_BYTES + 16 * (3 - made)(blocks), %xmm\next
.else
.if made == 4
    movdqa      maker * BLOCK_BYTES + 48(blocks), %xmm\next
.else
    sha256msg1  %xmm\older, %xmm\next
.endif
    movdqa      %xmm\last, %xmm0
    palignr     $4, %xmm\newer, %xmm0
    paddd       %xmm0, %xmm\next
    sha256msg2  %xmm\last, %xmm\next
.endif
.endm

.macro store_sum back, quad
    movdqa      %xmm\quad, %xmm0
    paddd       K_AT + 16 * (made - \back)(constants), %xmm0
    movdqa      %xmm0, maker * SUMS_BYTES + 16 * (made - \back)(made_sums)
.endm

/* Puts the step's result into the next step's block, whose padding stays as it is. */
.macro end_step abef, cdgh
    paddd       IV_AT(constants), %xmm\abef
    paddd       IV_AT + 16(constants), %xmm\cdgh
.if value_bytes == 32
    movdqa      %xmm\cdgh, %xmm0
    punpcklqdq  %xmm\abef, %xmm0
    movdqu      %xmm0, taker * BLOCK_BYTES + VALUE_AT(next_blocks)
.else
    movq        %xmm\abef, taker * BLOCK_BYTES + VALUE_AT + 8(next_blocks)
.endif
    punpckhqdq  %xmm\abef, %xmm\cdgh
    movdqu      %xmm\cdgh, taker * BLOCK_BYTES + VALUE_AT + 16(next_blocks)
    incb        taker * BLOCK_BYTES + J_AT(next_blocks)
.endm

.macro fill_slot abef, cdgh, next, older, newer, last
.if taken == 1
    movdqa      AFTER_ID_AT(constants), %xmm\abef
    movdqa      AFTER_ID_AT + 16(constants), %xmm\cdgh
.endif
    two_rounds  0, \cdgh, \abef
    make_quad   \next, \older, \newer, \last
.if made > 1
    store_sum   1, \last
.endif
    two_rounds  1, \abef, \cdgh
.if taken == LAST_QUAD
    end_step    \abef, \cdgh
.endif
.if made == LAST_QUAD
    store_sum   0, \next
.endif
.endm

#define STATE(half) %(1 + 2 * (slot % 3) + half)
#define QUAD(age)   %(7 + 4 * (slot % 2) + (made + age) % 4)

/* The chains make their schedules two at a time, and take their rounds three at a time. */
.macro turn n
    .set value_bytes, \n
    .global mkl_sha256_shani_turn_\n
    .hidden mkl_sha256_shani_turn_\n
    .type   mkl_sha256_shani_turn_\n, @function
    .balign 64
mkl_sha256_shani_turn_\n:
    _CET_ENDBR
    .set slot, 0
    .rept TEAM * LAST_QUAD
    .set made, 1 + slot / 2 % LAST_QUAD
    .set maker, slot / (2 * LAST_QUAD) * 2 + slot % 2
    .set taken, 1 + slot / 3 % LAST_QUAD
    .set taker, slot / (3 * LAST_QUAD) * 3 + slot % 3
    fill_slot STATE(0), STATE(1), QUAD(0), QUAD(1), QUAD(2), QUAD(3)
    .set slot, slot + 1
    .endr
    ret
    .size   mkl_sha256_shani_turn_\n, . - mkl_sha256_shani_turn_\n
.endm

    .text
    .altmacro /* so that %( ) passes a register's number */
    turn 32
    turn 24

    .section .note.GNU-stack, "", @progbits
