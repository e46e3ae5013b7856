#include "identity.h"
#include "board.h"
#include <string.h>

_Static_assert(sizeof identity <= IDENTITY_BYTES, "the identity must fit its place");

/* Formats 3 and 4 are 1 and 2 beside a boot loader that follows handovers. */
enum { FOR_LMS = 1, FOR_OTHERS = 2, WITH_HANDOVERS = 2 };

static bool has_format(unsigned format) {
    return identity.format[3] == format || identity.format[3] == format + WITH_HANDOVERS;
}

#ifdef VENDOR_SET
#define TRUSTED_KEY                                                                                \
    {                                                                                              \
        .key = {.scheme = VENDOR_SCHEME,                                                           \
                .set = VENDOR_SCHEME == MKL_ML_DSA ? VENDOR_SET : NULL,                            \
                .bytes = identity.key,                                                             \
                .length = sizeof identity.key},                                                    \
        .algorithm = VENDOR_ALGORITHM, .id = identity.key_id.bytes,                                \
        .id_length = identity.key_id.length                                                        \
    }

bool knows_vendor_key(void) {
    return has_format(FOR_OTHERS) && memcmp(identity.set, VENDOR_SET, sizeof VENDOR_SET) == 0;
}
#else
#define TRUSTED_KEY MKL_TRUSTED_HSS_KEY(identity.vendor_key.bytes, identity.vendor_key.length)

bool knows_vendor_key(void) {
    return has_format(FOR_LMS);
}
#endif

void describe_device(device_description *description) {
    *description = (device_description){
        .key = TRUSTED_KEY,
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
        .device.handovers_at = HANDOVERS_AT,
        .device.most_handovers = identity.format[3] > FOR_OTHERS ? HANDOVERS : 0,
    };
    memcpy(description->device.vendor_id, identity.vendor_id, MKL_UUID_BYTES);
    memcpy(description->device.class_id, identity.class_id, MKL_UUID_BYTES);
}
