#include "inbox.h"

enum { LE_EVENT = 0x3e, ADVERTISING_REPORT = 0x02 };
enum {
    TAG = sizeof(uint16_t),
    RESERVED = MLB_INBOX_DATA_PACKETS * (TAG + MLB_MAX_HCI_DATA) +
               MLB_INBOX_LONG_EVENTS * (TAG + MLB_MAX_HCI_PACKET),
};

_Static_assert(RESERVED + TAG + MLB_MAX_HCI_PACKET <= MLB_INBOX_SIZE, "a report must fit");

void mlb_inbox_init(mlb_inbox *inbox) {
    inbox->queue = (mlb_queue){.storage = inbox->storage, .capacity = MLB_INBOX_SIZE};
}

static bool is_report(const uint8_t *packet, size_t size) {
    return size > 3 && packet[0] == MLB_HCI_EVENT && packet[1] == LE_EVENT &&
           packet[3] == ADVERTISING_REPORT;
}

bool mlb_inbox_put(mlb_inbox *inbox, const uint8_t *packet, size_t size) {
    const bool report = is_report(packet, size);
    const size_t needed = TAG + size + (report ? RESERVED : 0);
    if (size == 0 || size > MLB_MAX_HCI_PACKET || needed > mlb_queue_room(&inbox->queue)) {
        return report;
    }
    const uint16_t tag = (uint16_t)size;
    return mlb_queue_put(&inbox->queue, (const uint8_t *)&tag, TAG) &&
           mlb_queue_put(&inbox->queue, packet, size);
}

size_t mlb_inbox_take(mlb_inbox *inbox, uint8_t packet[MLB_MAX_HCI_PACKET]) {
    uint16_t size = 0;
    mlb_queue_take(&inbox->queue, (uint8_t *)&size, TAG);
    return mlb_queue_take(&inbox->queue, packet, size);
}
