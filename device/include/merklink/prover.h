/*
 * The device's side of remote attestation (docs/reference/attestation.md). It is freestanding, uses
 * no heap, and keeps nothing from one call to the next.
 */
#ifndef MERKLINK_PROVER_H
#define MERKLINK_PROVER_H

#include <merklink/prover_ots.h>
#include <merklink/prover_puf.h>

#define MKL_DIGEST_BYTES 32
#define MKL_REQUEST_TAG  "merklink attest\1" /* which ends in the format's version */

typedef struct {
    uint8_t tag[sizeof MKL_REQUEST_TAG - 1];
    uint8_t device[MKL_DIGEST_BYTES]; /* the SHA-256 of its helper data */
    uint8_t index[4];
    uint8_t expected_next[MKL_DIGEST_BYTES];
} mkl_request;

/*
 * An answer is the measurement; the next index's public key for that measurement, and for the one
 * expected next; and a signature on the request and those three.
 */
static inline size_t mkl_answer_head_size(const mkl_ots *scheme) {
    return MKL_DIGEST_BYTES + 2 * (size_t)scheme->key_bytes;
}

static inline size_t mkl_answer_size(const mkl_ots *scheme) {
    return mkl_answer_head_size(scheme) + scheme->signature_bytes;
}

/* This belongs in the ROM. The memory that it points to must hold still during a call. */
typedef struct {
    const mkl_ots *scheme;
    const uint8_t *verifier_key; /* HSS, or XMSS with MKL_PROVER_TAKES_XMSS */
    size_t verifier_key_length;
    const uint8_t *helper; /* MKL_PUF_HELPER_BYTES, outside the firmware */
    mkl_source firmware;
    mkl_source sram;
} mkl_prover;

/* An mkl_source's `read`, for bytes in memory. */
MKL_EXTERN mkl_status mkl_read_memory(void *start, size_t offset, uint8_t *out, size_t length);

typedef enum {
    MKL_ANSWERED = 0,
    MKL_NOT_OUR_VERIFIER,
    MKL_ANOTHER_DEVICE, /* or this one's helper data was altered */
    MKL_NO_SEED,
    MKL_FIRMWARE_UNREADABLE,
} mkl_outcome;

/*
 * Writes mkl_answer_size() bytes if the verifier has signed this request, and else none.
 *
 * This is not the ROM's entry. It trusts its pointers, the sources' functions too, so the entry
 * takes no arguments and passes constants. Set MKL_DEEPEST_CALLEE_BYTES to fit the private stack.
 */
MKL_EXTERN MKL_CHECKED mkl_outcome mkl_attest(const mkl_prover *prover, const mkl_request *request,
                                              const mkl_source *signature, uint8_t *answer);

/*
 * Writes the helper data, and the public key for index 0 and the present firmware. This is for the
 * factory, and stays out of the ROM: each enrolment tells a little more about the SRAM.
 */
MKL_EXTERN MKL_CHECKED mkl_status mkl_provision(const mkl_prover *prover,
                                                const mkl_source *power_ups, unsigned count,
                                                const uint8_t *salt, uint8_t *helper,
                                                uint8_t *first_key);

#endif
