/* The messages are those of docs/reference/attestation.md. */
#include "bytes.h"
#include <merklink/prover_service.h>

enum {
    GREETING = MKL_ATTESTATION_FIRST_KIND,
    CHALLENGE = MKL_ATTESTATION_LAST_KIND,
    REQUEST_AT = 1,
    SIGNATURE_AT = REQUEST_AT + sizeof(mkl_request),
    OUTCOME_AT = 1,
    ANSWER_AT = 2,
};

static void begin(void *context, uint32_t size) {
    mkl_attestation *attestation = context;
    (void)size;
    attestation->taken = 0;
    attestation->is_too_long = false;
}

static void take(void *context, const uint8_t *bytes, size_t count) {
    mkl_attestation *attestation = context;
    if (count > attestation->capacity - attestation->taken) {
        attestation->is_too_long = true;
        return;
    }
    memcpy(attestation->buffer + attestation->taken, bytes, count);
    attestation->taken += count;
}

static mkl_outcome answer(const mkl_attestation *attestation) {
    uint8_t *buffer = attestation->buffer;
    if (attestation->is_too_long || attestation->taken < SIGNATURE_AT || buffer[0] != CHALLENGE) {
        return MKL_NOT_OUR_VERIFIER;
    }
    const mkl_source signature = {mkl_read_memory, buffer + SIGNATURE_AT,
                                  attestation->taken - SIGNATURE_AT};
    /* The prover is done with the challenge before it writes the answer over it. */
    return mkl_attest(attestation->prover, (const mkl_request *)(buffer + REQUEST_AT), &signature,
                      buffer + ANSWER_AT);
}

static mkl_source finish(void *context) {
    const mkl_attestation *attestation = context;
    uint8_t *buffer = attestation->buffer;
    if (!attestation->is_too_long && attestation->taken == 1 && buffer[0] == GREETING) {
        return (mkl_source){mkl_read_memory, buffer, 1};
    }
    const mkl_outcome outcome = answer(attestation);
    buffer[0] = CHALLENGE;
    buffer[OUTCOME_AT] = (uint8_t)outcome;
    const size_t size = outcome == MKL_ANSWERED ? mkl_answer_size(attestation->prover->scheme) : 0;
    return (mkl_source){mkl_read_memory, buffer, ANSWER_AT + size};
}

mkl_status mkl_attestation_begin(mkl_attestation *attestation, const mkl_prover *prover,
                                 uint8_t *buffer, size_t capacity) {
    if (capacity < ANSWER_AT + mkl_answer_size(prover->scheme)) {
        return MKL_ERR_ARGUMENT;
    }
    *attestation = (mkl_attestation){.prover = prover, .buffer = buffer, .capacity = capacity};
    return MKL_OK;
}

mkl_service mkl_attestation_service(mkl_attestation *attestation) {
    return (mkl_service){begin, take, finish, attestation};
}
