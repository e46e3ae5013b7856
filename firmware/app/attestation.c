/*
 * The prover is part of the application here, so changed firmware could lie or read the PUF. That
 * shows the protocol only. docs/reference/attestation.md says how to build it into a ROM.
 */
#include "attestation.h"
#include "board.h"
#include "identity.h"
#include <merklink/prover_service.h>

extern uint8_t image_start[], image_end[]; /* from program.ld */

bool attestation_start(mkl_route *route) {
    static uint8_t buffer[CHALLENGE_BYTES];
    static mkl_prover prover;
    static mkl_attestation attestation;

    const stored_xmss_key *xmss = &identity.xmss_verifier_key;
    const bool is_xmss = xmss->length <= sizeof xmss->bytes;
    prover = (mkl_prover){
        .scheme = &mkl_wots16,
        .verifier_key = is_xmss ? xmss->bytes : identity.verifier_key.bytes,
        .verifier_key_length = is_xmss ? xmss->length : identity.verifier_key.length,
        .helper = identity.helper,
        .firmware = {mkl_read_memory, image_start, (uintptr_t)image_end - (uintptr_t)image_start},
        .sram = {board_puf_read, NULL, MKL_PUF_SRAM_BYTES},
    };
    if (prover.verifier_key_length == 0 ||
        mkl_attestation_begin(&attestation, &prover, buffer, sizeof buffer) != MKL_OK) {
        return false;
    }
    *route = (mkl_route){MKL_ATTESTATION_FIRST_KIND, MKL_ATTESTATION_LAST_KIND,
                         mkl_attestation_service(&attestation)};
    return true;
}
