/*
 * Reading a SUIT envelope (draft-ietf-suit-manifest-37) in flash. The checks and their order are
 * those of the Python device; docs/design/device.md lists where this reader takes less.
 */
#ifndef MKL_SUIT_H
#define MKL_SUIT_H

#include "cbor.h"

enum { MKL_WRAPPER, MKL_MANIFEST, MKL_SEVERED_INSTALL, MKL_SEVERED_TEXT, MKL_ENVELOPE_MEMBERS };
#define MKL_MOST_SIGNATURES 8

/* Each span is a byte string with its head. */
typedef struct {
    mkl_span members[MKL_ENVELOPE_MEMBERS];
    mkl_span digest;     /* what the signatures sign */
    mkl_span signatures; /* one after the other */
} mkl_envelope;

/* Finds the parts, and checks the manifest against the digest, which it puts in `digest`. */
MKL_CHECKED mkl_verdict mkl_envelope_open(const mkl_flash *flash, const mkl_span *whole,
                                          mkl_envelope *envelope, uint8_t digest[MKL_DIGEST_BYTES]);
/* One good signature is enough: by a key in a handover's list, or with none, by the factory's. */
MKL_CHECKED mkl_verdict mkl_envelope_authenticate(const mkl_device *device, const mkl_span *list,
                                                  const mkl_envelope *envelope);
/* Follows the manifest's commands on paper, and fills in all of `manifest` but its `digest`. */
MKL_CHECKED mkl_verdict mkl_manifest_read(const mkl_device *device, const mkl_envelope *envelope,
                                          mkl_manifest *manifest);

/* Reads a SUIT_Digest, which must be a SHA-256. */
void mkl_suit_digest(mkl_cbor *cbor, uint8_t digest[MKL_DIGEST_BYTES]);
/* Reads a byte string of exactly this length. */
void mkl_suit_bytes(mkl_cbor *cbor, uint8_t *out, size_t length);

#endif
