/* What sha256_shani_turn.S and its caller agree on. */
#ifndef MKL_SHA256_SHANI_TURN_H
#define MKL_SHA256_SHANI_TURN_H

#define TEAM        6
#define BLOCK_BYTES 64
#define SUMS_BYTES  256
#define VALUE_AT    9
#define J_AT        41
#define IV_AT       0
#define AFTER_ID_AT 32
#define K_AT        64

#ifndef __ASSEMBLER__
#include "cpu/sha256_shani.h"

/*
 * A step's block from its last byte to its first, so that a value goes in as one little-endian
 * number. The quad of I is the exception. Its rounds are taken beforehand, and the schedule needs
 * it only for the first sha256msg1, which no step changes. So it holds that instruction's result.
 */
typedef union {
    _Alignas(64) quad quads[4];
    uint32_t words[16];
    uint8_t bytes[BLOCK_BYTES];
} reversed_block;

/* Each word of a schedule, plus its round's constant. */
typedef quad sums[SUMS_BYTES / sizeof(quad)];

typedef struct {
    state iv, after_id;
    quad k[16];
} step_constants;

_Static_assert(J_AT == BLOCK_BYTES - STEP_PREFIX_BYTES && VALUE_AT == J_AT - MKL_MAX_N, "");
_Static_assert(IV_AT == offsetof(step_constants, iv) && K_AT == offsetof(step_constants, k), "");
_Static_assert(AFTER_ID_AT == offsetof(step_constants, after_id), "");

/*
 * Writes the schedules of `blocks` to `made`. Meanwhile it takes a step from each schedule in
 * `taken`, puts the step's result into `next` as its value, and adds one to the j there.
 */
typedef void turn(const reversed_block blocks[TEAM], sums made[TEAM], sums taken[TEAM],
                  reversed_block next[TEAM], const step_constants *constants);
turn mkl_sha256_shani_turn_32, mkl_sha256_shani_turn_24; /* for each n */
#endif

#endif
