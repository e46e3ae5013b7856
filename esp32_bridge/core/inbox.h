/* Packets from the Bluetooth controller, on their way to the stack's thread.
 *
 * The controller holds data back while MLB_INBOX_DATA_PACKETS are unanswered, but nothing limits
 * its reports of advertisements. So those may use only the room that is left beside all that data
 * and a few other events. The caller provides the lock. */
#ifndef MLB_INBOX_H
#define MLB_INBOX_H

#include "hci_packet.h"
#include "queue.h"

/* Both are as in BTstack's own settings for an ESP32 that does LE alone. */
#define MLB_INBOX_SIZE         11564
#define MLB_INBOX_DATA_PACKETS 20

#define MLB_INBOX_LONG_EVENTS 4

/* It points into itself, so it must not move after mlb_inbox_init. */
typedef struct {
    mlb_queue queue; /* of `size:2 packet` */
    uint8_t storage[MLB_INBOX_SIZE];
} mlb_inbox;

void mlb_inbox_init(mlb_inbox *inbox);

/* Keeps all of the packet or none. Returns false if the stack has lost a packet that it cannot do
 * without, which is any but a report of advertisements. */
bool mlb_inbox_put(mlb_inbox *inbox, const uint8_t *packet, size_t size);

/* Removes the oldest packet and returns its size, or 0 if there is none. */
size_t mlb_inbox_take(mlb_inbox *inbox, uint8_t packet[MLB_MAX_HCI_PACKET]);

#endif
