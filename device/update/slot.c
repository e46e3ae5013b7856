#include "slot.h"

#include "bytes.h"
#include "suit.h"

static mkl_verdict open_envelope(const mkl_device *device, uint32_t at, mkl_envelope *envelope,
                                 mkl_manifest *manifest) {
    uint8_t header[MKL_SLOT_HEADER_BYTES];
    if (mkl_flash_read(&device->flash, at, header, sizeof header) != MKL_OK) {
        return MKL_NOT_STORED;
    }
    uint32_t length = mkl_load_u32(header + 4);
    if (mkl_load_u32(header) != MKL_SLOT_FORMAT ||
        length > device->envelope_bytes - MKL_SLOT_HEADER_BYTES) {
        return MKL_BAD_ENVELOPE;
    }
    const mkl_span whole = {at + MKL_SLOT_HEADER_BYTES, at + MKL_SLOT_HEADER_BYTES + length};
    return mkl_envelope_open(&device->flash, &whole, envelope, manifest->digest);
}

mkl_verdict mkl_slot_recall(const mkl_device *device, uint32_t at, mkl_manifest *manifest) {
    mkl_envelope envelope;
    mkl_verdict verdict = open_envelope(device, at, &envelope, manifest);
    return verdict == MKL_ACCEPTED ? mkl_manifest_read(device, &envelope, manifest) : verdict;
}

mkl_verdict mkl_slot_accept(const mkl_device *device, const mkl_trust *trust, uint32_t at,
                            uint64_t floor, mkl_manifest *manifest) {
    mkl_envelope envelope;
    mkl_verdict verdict = open_envelope(device, at, &envelope, manifest);
    if (verdict == MKL_ACCEPTED) {
        const bool is_last = mkl_is_same(manifest, &trust->last);
        const mkl_span *keys = is_last ? &trust->keys_before : &trust->last.next_keys;
        verdict = mkl_envelope_authenticate(device, keys, &envelope);
    }
    if (verdict == MKL_ACCEPTED) {
        verdict = mkl_manifest_read(device, &envelope, manifest);
    }
    if (verdict != MKL_ACCEPTED) {
        return verdict;
    }
    if (manifest->sequence < floor) {
        return MKL_OLD_SEQUENCE;
    }
    return manifest->image_bytes > device->slot_bytes - device->envelope_bytes ? MKL_TOO_LARGE
                                                                               : MKL_ACCEPTED;
}

mkl_verdict mkl_slot_verify(const mkl_device *device, const mkl_trust *trust, uint32_t at,
                            uint64_t floor, mkl_manifest *manifest) {
    mkl_verdict verdict = mkl_slot_accept(device, trust, at, floor, manifest);
    if (verdict != MKL_ACCEPTED) {
        return verdict;
    }
    const uint32_t image_at = at + device->envelope_bytes;
    const mkl_span image = {image_at, image_at + (uint32_t)manifest->image_bytes};
    return mkl_flash_has_digest(&device->flash, &image, manifest->image_digest) ? MKL_ACCEPTED
                                                                                : MKL_WRONG_DIGEST;
}

void mkl_trust_load(const mkl_device *device, mkl_trust *trust) {
    *trust = (mkl_trust){0};
    mkl_manifest next;
    while (trust->handovers < device->most_handovers &&
           mkl_slot_accept(device, trust, mkl_handover_at(device, trust->handovers), 0, &next) ==
               MKL_ACCEPTED &&
           next.next_keys.end) {
        trust->keys_before = trust->last.next_keys;
        trust->last = next;
        trust->handovers++;
    }
}
