#include "identity.h"
#include "board.h"
#include <string.h>

_Static_assert(sizeof identity <= IDENTITY_BYTES, "the identity must fit its place");

void describe_device(device_description *description) {
    const stored_key *key = &identity.vendor_key;
    *description = (device_description){
        .key = MKL_TRUSTED_HSS_KEY(key->bytes, key->length),
        .device.flash = {board_flash_read, board_flash_program, board_flash_erase, NULL,
                         SECTOR_BYTES},
        .device.running_at = RUNNING_AT,
        .device.spare_at = SPARE_AT,
        .device.offer_at = OFFER_AT,
        .device.journal_at = JOURNAL_AT,
        .device.slot_bytes = SLOT_BYTES,
        .device.envelope_bytes = ENVELOPE_BYTES,
        .device.keys = &description->key,
        .device.key_count = 1,
    };
    memcpy(description->device.vendor_id, identity.vendor_id, MKL_UUID_BYTES);
    memcpy(description->device.class_id, identity.class_id, MKL_UUID_BYTES);
}
