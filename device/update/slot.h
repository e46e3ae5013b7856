/* An envelope and its image in flash, in the format that merklink/boot.h gives. */
#ifndef MKL_SLOT_H
#define MKL_SLOT_H

#include "flash_io.h"

#define MKL_SLOT_FORMAT       0x4d4b5301U /* "MKS", 1 */
#define MKL_SLOT_HEADER_BYTES 8U

/* An update is stored one sector into the spare slot, which leaves the swap room to work in. */
static inline uint32_t mkl_incoming_at(const mkl_device *device) {
    return device->spare_at + device->flash.sector_bytes;
}

/* Reads the manifest without its signature, for an envelope that has been accepted before. */
MKL_CHECKED mkl_verdict mkl_slot_recall(const mkl_device *device, uint32_t at,
                                        mkl_manifest *manifest);
/* Checks all but the image: that a trusted key signed it, for this device, and that it fits. */
MKL_CHECKED mkl_verdict mkl_slot_accept(const mkl_device *device, uint32_t at, uint64_t floor,
                                        mkl_manifest *manifest);
/* The same, and the image too. */
MKL_CHECKED mkl_verdict mkl_slot_verify(const mkl_device *device, uint32_t at, uint64_t floor,
                                        mkl_manifest *manifest);

#endif
