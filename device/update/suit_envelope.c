/* The envelope and its authentication wrapper (the draft's sections 8.2 and 8.3). */
#include "suit.h"

enum { ENVELOPE_TAG = 107, COSE_SHA256 = -16 };

void mkl_suit_bytes(mkl_cbor *cbor, uint8_t *out, size_t length) {
    mkl_span content;
    mkl_cbor_string(cbor, MKL_CBOR_BYTES, &content);
    mkl_cbor_require(cbor, mkl_span_length(&content) == length &&
                               mkl_flash_read(cbor->flash, content.at, out, length) == MKL_OK);
}

void mkl_suit_digest(mkl_cbor *cbor, uint8_t digest[MKL_DIGEST_BYTES]) {
    mkl_cbor_require(cbor, mkl_cbor_expect(cbor, MKL_CBOR_ARRAY) == 2);
    mkl_cbor_require(cbor, mkl_cbor_expect(cbor, MKL_CBOR_NEGATIVE) == -1 - COSE_SHA256);
    mkl_suit_bytes(cbor, digest, MKL_DIGEST_BYTES);
}

static void read_members(mkl_cbor *cbor, mkl_span *members) {
    uint32_t start = cbor->left.at;
    if (mkl_cbor_head(cbor) != MKL_CBOR_TAG || cbor->argument != ENVELOPE_TAG) {
        cbor->left.at = start;
    }
    mkl_cbor_require(cbor, mkl_cbor_map(cbor, "\x02\x03\x14\x17", members) == 0);
    for (unsigned i = 0; i < MKL_ENVELOPE_MEMBERS; i++) {
        if (i <= MKL_MANIFEST || members[i].end) {
            mkl_cbor_unwrap(cbor, &members[i]);
            cbor->left.at = cbor->left.end;
        }
    }
}

static void read_wrapper(mkl_cbor *cbor, mkl_envelope *envelope) {
    mkl_cbor_unwrap(cbor, &envelope->members[MKL_WRAPPER]);
    uint32_t signatures = mkl_cbor_expect(cbor, MKL_CBOR_ARRAY) - 1;
    mkl_cbor_require(cbor, signatures <= MKL_MOST_SIGNATURES);
    mkl_cbor_skip(cbor, &envelope->digest);
    envelope->signatures = cbor->left;
    for (; signatures && !cbor->failed; signatures--) {
        mkl_span content;
        mkl_cbor_string(cbor, MKL_CBOR_BYTES, &content);
    }
}

mkl_verdict mkl_envelope_open(const mkl_flash *flash, const mkl_span *whole, mkl_envelope *envelope,
                              uint8_t digest[MKL_DIGEST_BYTES]) {
    mkl_cbor cbor = {.flash = flash, .left = *whole};
    read_members(&cbor, envelope->members);
    read_wrapper(&cbor, envelope);
    mkl_cbor_unwrap(&cbor, &envelope->digest);
    mkl_suit_digest(&cbor, digest);
    if (!mkl_cbor_done(&cbor)) {
        return MKL_BAD_ENVELOPE;
    }
    return mkl_flash_has_digest(flash, &envelope->members[MKL_MANIFEST], digest)
               ? MKL_ACCEPTED
               : MKL_BAD_SIGNATURE;
}
