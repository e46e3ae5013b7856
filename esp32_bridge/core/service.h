/* How bridges know each other: the advertised name, and the Nordic UART Service. */
#ifndef MLB_SERVICE_H
#define MLB_SERVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MLB_UUID_SIZE          16
#define MLB_MAX_ADVERTISEMENT  31
#define MLB_SCAN_RESPONSE_SIZE (2 + MLB_UUID_SIZE)

/* The central writes to RX and is notified on TX. */
typedef enum { MLB_SERVICE, MLB_RX, MLB_TX, MLB_OTHER_UUID } mlb_part;

/* Big-endian, as a UUID is printed. */
extern const uint8_t mlb_uuids[MLB_OTHER_UUID][MLB_UUID_SIZE];

mlb_part mlb_part_of(const uint8_t uuid[MLB_UUID_SIZE]);

/* Returns the size. The name has at most MLB_MAX_NAME bytes. */
size_t mlb_build_advertisement(const char *name, uint8_t out[MLB_MAX_ADVERTISEMENT]);

/* Apps filter by service, for which the advertisement itself has no room. */
void mlb_build_scan_response(uint8_t out[MLB_SCAN_RESPONSE_SIZE]);

/* Whether anybody's advertisement, which may be malformed, has exactly this name. */
bool mlb_advertises(const uint8_t *advertisement, size_t size, const char *name);

#endif
