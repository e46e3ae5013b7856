/* The envelope's signatures: COSE_Sign1 with a detached payload (RFC 9052, sections 4.2 and 4.4).
 */
#include "key_list.h"
#include "suit.h"

enum { SIGN1_TAG = 18, LONGEST_HEADERS = 2048 };
enum { ALGORITHM, CRITICAL, KEY_ID, KNOWN_HEADERS };
static const char header_keys[] = "\x01\x02\x04";

typedef struct {
    const mkl_flash *flash;
    mkl_span protected_headers; /* with the string's head, as they are signed */
    mkl_span payload;           /* likewise */
    mkl_span signature;
#if MKL_LISTS_ML_DSA
    mkl_span streamed_key; /* the verifier reads it behind the signature */
#endif
    mkl_span headers[KNOWN_HEADERS];
    bool has_other_purpose;
} sign1;

/* The Sig_structure is this, the protected headers, an empty string and the payload. */
static const char opening[] = "\x84\x6aSignature1";
enum { OPENING_BYTES = sizeof opening - 1, EMPTY_STRING = 0x40 };

static mkl_status read_signed(void *context, size_t offset, uint8_t *out, size_t length) {
    const sign1 *block = context;
    const uint32_t gap = OPENING_BYTES + mkl_span_length(&block->protected_headers);
    mkl_status status = MKL_OK;
    for (uint32_t at = (uint32_t)offset; length && status == MKL_OK; at++, out++, length--) {
        if (at < OPENING_BYTES) {
            *out = (uint8_t)opening[at];
        } else if (at == gap) {
            *out = EMPTY_STRING;
        } else {
            uint32_t from = at < gap ? block->protected_headers.at + (at - OPENING_BYTES)
                                     : block->payload.at + (at - gap - 1);
            status = mkl_flash_read(block->flash, from, out, 1);
        }
    }
    return status;
}

static mkl_status read_signature(void *context, size_t offset, uint8_t *out, size_t length) {
    const sign1 *block = context;
#if MKL_LISTS_ML_DSA
    /* No read has a part of each. */
    if (offset >= mkl_span_length(&block->signature)) {
        const uint32_t in_key = (uint32_t)offset - mkl_span_length(&block->signature);
        return mkl_flash_read(block->flash, block->streamed_key.at + in_key, out, length);
    }
#endif
    return mkl_flash_read(block->flash, block->signature.at + (uint32_t)offset, out, length);
}

static bool verifies(sign1 *block, const mkl_stream_key *key) {
    mkl_source signature = {read_signature, block, mkl_span_length(&block->signature)};
#if MKL_LISTS_ML_DSA
    signature.length += mkl_span_length(&block->streamed_key);
#endif
    const mkl_source message = {read_signed, block,
                                OPENING_BYTES + mkl_span_length(&block->protected_headers) + 1 +
                                    mkl_span_length(&block->payload)};
    mkl_stream stream;
    (void)mkl_stream_begin(&stream, key);
    return mkl_stream_read(&stream, &signature, &message) == MKL_OK &&
           mkl_stream_finish(&stream) == MKL_OK;
}

/* Returns how many headers are not known. */
static uint32_t read_headers(mkl_cbor *cbor, sign1 *block) {
    uint32_t start = cbor->left.at;
    uint32_t others = mkl_cbor_map(cbor, header_keys, block->headers);
    mkl_cbor_require(cbor, cbor->left.at - start <= LONGEST_HEADERS);
    return others;
}

/* False for a block of another kind, which may be for other recipients. */
static bool parse(sign1 *block, const mkl_span *content) {
    mkl_cbor cbor = {.flash = block->flash, .left = *content};
    mkl_cbor_require(&cbor, mkl_cbor_expect(&cbor, MKL_CBOR_TAG) == SIGN1_TAG);
    mkl_cbor_require(&cbor, mkl_cbor_expect(&cbor, MKL_CBOR_ARRAY) == 4);
    mkl_cbor_skip(&cbor, &block->protected_headers);
    mkl_cbor_require(&cbor, read_headers(&cbor, block) == 0);
    mkl_cbor_require(&cbor, mkl_cbor_expect(&cbor, MKL_CBOR_SIMPLE) == MKL_CBOR_NULL);
    mkl_cbor_string(&cbor, MKL_CBOR_BYTES, &block->signature);

    /* Messages and acknowledgements each sign a header of their own. */
    mkl_cbor_unwrap(&cbor, &block->protected_headers);
    block->has_other_purpose = read_headers(&cbor, block) != 0;
    return mkl_cbor_done(&cbor) && block->headers[CRITICAL].end == 0;
}

static bool has_algorithm(const sign1 *block, int32_t algorithm) {
    mkl_cbor cbor = {.flash = block->flash, .left = block->headers[ALGORITHM]};
    if (algorithm < 0) {
        return mkl_cbor_expect(&cbor, MKL_CBOR_NEGATIVE) == ~(uint32_t)algorithm && !cbor.failed;
    }
    return mkl_cbor_expect(&cbor, MKL_CBOR_UNSIGNED) == (uint32_t)algorithm && !cbor.failed;
}

/* A block that names no key may be from any. */
static bool may_be_from(const sign1 *block, const mkl_trusted_key *key) {
    mkl_cbor cbor = {.flash = block->flash};
    mkl_cbor_unwrap(&cbor, &block->headers[KEY_ID]);
    return block->headers[KEY_ID].end == 0 ||
           (!cbor.failed && mkl_flash_equals(block->flash, &cbor.left, key->id, key->id_length));
}

mkl_verdict mkl_envelope_authenticate(const mkl_device *device, const mkl_span *list,
                                      const mkl_envelope *envelope) {
    mkl_verdict refusal = MKL_UNKNOWN_KEY;
    mkl_cbor blocks = {.flash = &device->flash, .left = envelope->signatures};
    while (!blocks.failed && !mkl_cbor_done(&blocks)) {
        sign1 block = {.flash = &device->flash, .payload = envelope->digest};
        mkl_span content;
        mkl_cbor_string(&blocks, MKL_CBOR_BYTES, &content);
        if (!parse(&block, &content)) {
            continue;
        }
        mkl_key_list keys;
        mkl_key_list_open(&keys, device, list);
        for (const mkl_trusted_key *key; (key = mkl_key_list_next(&keys)) != NULL;) {
            if (!has_algorithm(&block, key->algorithm)) {
                continue;
            }
#if MKL_LISTS_ML_DSA
            block.streamed_key = keys.streamed;
#endif
            if (block.has_other_purpose) {
                refusal = MKL_BAD_SIGNATURE;
            } else if (may_be_from(&block, key)) {
                if (verifies(&block, &key->key)) {
                    return MKL_ACCEPTED;
                }
                refusal = MKL_BAD_SIGNATURE;
            }
        }
    }
    return refusal;
}
