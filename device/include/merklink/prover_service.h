/*
 * The service that answers `merklink attest challenge` over merklink/link.h.
 *
 *   static uint8_t buffer[4096];
 *   static mkl_attestation attestation;
 *   if (mkl_attestation_begin(&attestation, &prover, buffer, sizeof buffer) != MKL_OK) { ... }
 *   give mkl_attestation_service(&attestation) to the link, for the two kinds below
 *
 * It calls mkl_attest() as an ordinary function, and protects neither that code nor the PUF.
 */
#ifndef MERKLINK_PROVER_SERVICE_H
#define MERKLINK_PROVER_SERVICE_H

#include <merklink/link.h>
#include <merklink/prover.h>

#define MKL_ATTESTATION_FIRST_KIND 0x20
#define MKL_ATTESTATION_LAST_KIND  0x21

/* The members are private. */
typedef struct {
    const mkl_prover *prover;
    uint8_t *buffer;
    size_t capacity;
    size_t taken;
    bool is_too_long;
} mkl_attestation;

/*
 * `prover` and `buffer` must last. The buffer holds a challenge, which is 85 bytes and a signature
 * of the verifier's, and then the reply. A longer challenge is refused as MKL_NOT_OUR_VERIFIER.
 * MKL_ERR_ARGUMENT if the reply, of mkl_answer_size() + 2 bytes, would not fit.
 */
MKL_EXTERN MKL_CHECKED mkl_status mkl_attestation_begin(mkl_attestation *attestation,
                                                        const mkl_prover *prover, uint8_t *buffer,
                                                        size_t capacity);
MKL_EXTERN mkl_service mkl_attestation_service(mkl_attestation *attestation);

#endif
