#include "bytes.h"
#include "keys.h"
#include "wipe.h"
#include <merklink/stream.h>
#include <merklink/xmss_stream.h>

/* So that large variables share the stack in turn, and all secrets lie below mkl_attest(). */
#define OWN_FRAME __attribute__((noinline))

/* GCC for Xtensa knows the attribute, but fails on it. */
#if __has_attribute(zero_call_used_regs) && !defined(__XTENSA__)
#define CLEARS_REGISTERS __attribute__((zero_call_used_regs("all")))
#else
#define CLEARS_REGISTERS
#endif

mkl_status mkl_read_memory(void *start, size_t offset, uint8_t *out, size_t length) {
    memcpy(out, (const uint8_t *)start + offset, length);
    return MKL_OK;
}

/* An XMSS key is longer than any of HSS, or else starts with more than HSS has levels. */
static bool has_xmss_key(const mkl_prover *prover) {
    const size_t length = prover->verifier_key_length;
    return length > MKL_MAX_PUBLIC_KEY_BYTES ||
           (length >= 4 && mkl_load_u32(prover->verifier_key) > MKL_MAX_LEVELS);
}

OWN_FRAME static bool is_from_our_verifier(const mkl_prover *prover, mkl_request *request,
                                           const mkl_source *signature) {
    const mkl_source message = {mkl_read_memory, request, sizeof *request};
    if (memcmp(request->tag, MKL_REQUEST_TAG, sizeof request->tag) != 0) {
        return false;
    }
    if (MKL_PROVER_TAKES_XMSS && has_xmss_key(prover)) {
        mkl_xmss_stream stream;
        mkl_xmss_stream_begin(&stream, "XMSS", prover->verifier_key, prover->verifier_key_length);
        return mkl_xmss_stream_read(&stream, signature, &message) == MKL_OK;
    }
    mkl_hss_stream stream;
    mkl_hss_stream_begin(&stream, prover->verifier_key, prover->verifier_key_length);
    return mkl_hss_stream_read(&stream, signature, &message) == MKL_OK;
}

OWN_FRAME static void sign_statement(const mkl_key_chain *chain, mkl_statement *statement,
                                     uint8_t *answer) {
    const mkl_ots *scheme = chain->scheme;
    const uint32_t index = mkl_load_u32(statement->request.index);
    const uint8_t *measurement = statement->head;
    uint8_t *key_if_unchanged = statement->head + MKL_DIGEST_BYTES;
    uint8_t *key_if_updated = key_if_unchanged + scheme->key_bytes;

    /* With both keys, the chain goes on whether or not an announced update is installed. */
    mkl_derive_public_key(chain, index + 1, measurement, key_if_unchanged);
    memcpy(key_if_updated, key_if_unchanged, scheme->key_bytes);
    if (memcmp(measurement, statement->request.expected_next, MKL_DIGEST_BYTES) != 0) {
        mkl_derive_public_key(chain, index + 1, statement->request.expected_next, key_if_updated);
    }

    const size_t head_size = mkl_answer_head_size(scheme);
    mkl_one_time_key key;
    mkl_derive_key(chain, index, measurement, &key);
    memcpy(answer, statement->head, head_size);
    scheme->sign(scheme, key.seed, key.name, (const uint8_t *)statement,
                 sizeof statement->request + head_size, answer + head_size);
}

OWN_FRAME static mkl_outcome attest(const mkl_prover *prover, const mkl_request *request,
                                    const mkl_source *signature, uint8_t *answer) {
    /* A copy, since `answer` may overlap the caller's: what was verified is what gets signed. */
    mkl_statement statement = {.request = *request};
    if (!is_from_our_verifier(prover, &statement.request, signature)) {
        return MKL_NOT_OUR_VERIFIER;
    }
    /* The verifier has thus signed the helper data, and no other ever reaches the PUF. */
    mkl_key_chain chain = {.scheme = prover->scheme};
    mkl_name_device(prover->helper, chain.device);
    if (memcmp(chain.device, statement.request.device, MKL_DIGEST_BYTES) != 0) {
        return MKL_ANOTHER_DEVICE;
    }
    if (mkl_measure(&prover->firmware, statement.head) != MKL_OK) {
        return MKL_FIRMWARE_UNREADABLE;
    }
    if (mkl_puf_recover(&prover->sram, prover->helper, chain.root) != MKL_OK) {
        return MKL_NO_SEED;
    }
    mkl_bind_root(&chain, prover);
    sign_statement(&chain, &statement, answer);
    return MKL_ANSWERED;
}

CLEARS_REGISTERS mkl_outcome mkl_attest(const mkl_prover *prover, const mkl_request *request,
                                        const mkl_source *signature, uint8_t *answer) {
    mkl_outcome outcome = attest(prover, request, signature, answer);
    mkl_wipe_stack();
    return outcome;
}
