/* An envelope and its image in flash, in the format that merklink/boot.h gives. */
#ifndef MKL_SLOT_H
#define MKL_SLOT_H

#include "bytes.h"
#include "flash_io.h"

#define MKL_SLOT_FORMAT       0x4d4b5301U /* "MKS", 1 */
#define MKL_SLOT_HEADER_BYTES 8U

/* An update is stored one sector into the spare slot, which leaves the swap room to work in. */
static inline uint32_t mkl_incoming_at(const mkl_device *device) {
    return device->spare_at + device->flash.sector_bytes;
}

static inline uint32_t mkl_handover_at(const mkl_device *device, uint32_t number) {
    return device->handovers_at + number * device->envelope_bytes;
}

static inline bool mkl_is_same(const mkl_manifest *one, const mkl_manifest *other) {
    return memcmp(one->digest, other->digest, MKL_DIGEST_BYTES) == 0;
}

/* Whom the device trusts: the keys that the last handover lists, or before any, the factory's. */
typedef struct {
    mkl_manifest last;
    mkl_span keys_before; /* they count for `last` alone */
    uint32_t handovers;
} mkl_trust;

/* Follows the stored handovers for as long as the keys before each one have signed it. */
void mkl_trust_load(const mkl_device *device, mkl_trust *trust);

/* Reads the manifest without its signature, for an envelope that has been accepted before. */
MKL_CHECKED mkl_verdict mkl_slot_recall(const mkl_device *device, uint32_t at,
                                        mkl_manifest *manifest);
/* Checks all but the image: that a trusted key signed it, for this device, and that it fits. */
MKL_CHECKED mkl_verdict mkl_slot_accept(const mkl_device *device, const mkl_trust *trust,
                                        uint32_t at, uint64_t floor, mkl_manifest *manifest);
/* The same, and the image too. */
MKL_CHECKED mkl_verdict mkl_slot_verify(const mkl_device *device, const mkl_trust *trust,
                                        uint32_t at, uint64_t floor, mkl_manifest *manifest);

#endif
