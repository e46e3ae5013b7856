/* An advertisement is a list of fields, `length:1 type:1 value`, whose length counts the type
 * (Bluetooth Core, volume 3, part C, section 11). */
#include "service.h"

#include <string.h>

#include "bridge.h"

enum { FLAGS = 0x01, ALL_128_BIT_SERVICES = 0x07, COMPLETE_NAME = 0x09 };
enum { DISCOVERABLE_WITHOUT_BR_EDR = 0x06, NAME_OFFSET = 5 };

_Static_assert(NAME_OFFSET + MLB_MAX_NAME <= MLB_MAX_ADVERTISEMENT, "any name must fit");

#define NORDIC_UART(part)                                                                          \
    { 0x6e, 0x40, 0, part, 0xb5, 0xa3, 0xf3, 0x93, 0xe0, 0xa9, 0xe5, 0x0e, 0x24, 0xdc, 0xca, 0x9e }

const uint8_t mlb_uuids[MLB_OTHER_UUID][MLB_UUID_SIZE] = {
    [MLB_SERVICE] = NORDIC_UART(1), [MLB_RX] = NORDIC_UART(2), [MLB_TX] = NORDIC_UART(3)};

mlb_part mlb_part_of(const uint8_t uuid[MLB_UUID_SIZE]) {
    mlb_part part = MLB_SERVICE;
    while (part != MLB_OTHER_UUID && memcmp(uuid, mlb_uuids[part], MLB_UUID_SIZE) != 0) {
        part++;
    }
    return part;
}

size_t mlb_build_advertisement(const char *name, uint8_t out[MLB_MAX_ADVERTISEMENT]) {
    const size_t size = strlen(name);
    const uint8_t start[NAME_OFFSET] = {2, FLAGS, DISCOVERABLE_WITHOUT_BR_EDR, (uint8_t)(1 + size),
                                        COMPLETE_NAME};
    memcpy(out, start, NAME_OFFSET);
    memcpy(out + NAME_OFFSET, name, size); /* NOLINT(bugprone-not-null-terminated-result) */
    return NAME_OFFSET + size;
}

void mlb_build_scan_response(uint8_t out[MLB_SCAN_RESPONSE_SIZE]) {
    out[0] = 1 + MLB_UUID_SIZE;
    out[1] = ALL_128_BIT_SERVICES;
    for (size_t i = 0; i < MLB_UUID_SIZE; i++) {
        out[2 + i] = mlb_uuids[MLB_SERVICE][MLB_UUID_SIZE - 1 - i];
    }
}

bool mlb_advertises(const uint8_t *advertisement, size_t size, const char *name) {
    for (size_t at = 0; at < size; at += 1U + advertisement[at]) {
        const uint8_t *field = advertisement + at;
        const size_t length = field[0];
        if (length == 0 || length >= size - at) { /* padding, or a field that is cut short */
            return false;
        }
        if (field[1] == COMPLETE_NAME) {
            return length - 1 == strlen(name) && memcmp(field + 2, name, length - 1) == 0;
        }
    }
    return false;
}
