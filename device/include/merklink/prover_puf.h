/*
 * A seed that only one chip's SRAM gives back. See docs/design/attestation.md.
 * The caller wipes the stack.
 */
#ifndef MERKLINK_PROVER_PUF_H
#define MERKLINK_PROVER_PUF_H

#include <merklink/base.h>

#define MKL_PUF_SEED_BYTES   32
#define MKL_PUF_SALT_BYTES   16
#define MKL_PUF_SRAM_BYTES   4096
#define MKL_PUF_HELPER_BYTES 2345
#define MKL_PUF_POWER_UPS    20

/* Why enrolment refuses an SRAM. */
#define MKL_PUF_TOO_SMALL    MKL_ERR_TRUNCATED
#define MKL_PUF_REPEATED     MKL_ERR_REUSE     /* two power-ups are identical */
#define MKL_PUF_TOO_QUIET    MKL_ERR_NOT_READY /* too little entropy for a seed */
#define MKL_PUF_TOO_UNSTABLE MKL_ERR_CHANGED   /* too few stable pairs of unlike cells */
#define MKL_PUF_PATTERNED    MKL_ERR_ORDER     /* a pair's place tells which of its cells is 1 */

/*
 * At the factory only: draws a seed from the SRAM's power-ups, and hides it. MKL_ERR_ARGUMENT
 * unless `count` is MKL_PUF_POWER_UPS. A refusal writes nothing. The salt need not be secret, only
 * new: the same dumps must never give the same device, whose keys would start again at index 0.
 */
MKL_EXTERN MKL_CHECKED mkl_status mkl_puf_enrol(const mkl_source *power_ups, unsigned count,
                                                const uint8_t *salt, uint8_t *helper,
                                                uint8_t *seed);

/*
 * MKL_ERR_MISMATCH, and no seed, on another chip, with too much noise or with altered data.
 * MKL_ERR_TYPE for another version of the helper data; MKL_PUF_TOO_SMALL as above.
 */
MKL_EXTERN MKL_CHECKED mkl_status mkl_puf_recover(const mkl_source *sram, const uint8_t *helper,
                                                  uint8_t *seed);

#endif
