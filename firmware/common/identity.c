#include "identity.h"
#include "board.h"
#include <string.h>

_Static_assert(sizeof identity <= IDENTITY_BYTES, "the identity must fit its place");

void describe_device(device_description *description) {
    static const mkl_device layout = {
        .flash = {board_flash_read, board_flash_program, board_flash_erase, NULL, SECTOR_BYTES},
        .running_at = RUNNING_AT,
        .spare_at = SPARE_AT,
        .offer_at = OFFER_AT,
        .journal_at = JOURNAL_AT,
        .slot_bytes = SLOT_BYTES,
        .envelope_bytes = ENVELOPE_BYTES,
        .key_count = 1,
    };
    const stored_key *key = &identity.vendor_key;
    description->key = (mkl_trusted_key)MKL_TRUSTED_HSS_KEY(key->bytes, key->length);
    description->device = layout;
    description->device.keys = &description->key;
    memcpy(description->device.vendor_id, identity.vendor_id, MKL_UUID_BYTES);
    memcpy(description->device.class_id, identity.class_id, MKL_UUID_BYTES);
}
