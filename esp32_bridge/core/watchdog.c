#include "watchdog.h"

enum { COMMAND_COMPLETE = 0x0e, COMMAND_STATUS = 0x0f };
enum { HOST_COMPLETED_PACKETS = 0x0c35 }; /* the one command that has no reply */

static uint16_t opcode_at(const uint8_t *packet, size_t size, size_t at) {
    return (uint16_t)(at + 2 <= size ? packet[at] | packet[at + 1] << 8 : 0);
}

/* Returns the opcode that an event answers, or 0. */
static uint16_t answered_by(const uint8_t *event, size_t size) {
    switch (event[1]) {
    case COMMAND_COMPLETE:
        return opcode_at(event, size, 4);
    case COMMAND_STATUS:
        return opcode_at(event, size, 5);
    default:
        return 0;
    }
}

void mlb_watchdog_see(mlb_watchdog *watchdog, const uint8_t *packet, size_t size) {
    if (size < 2) {
        return;
    }
    if (packet[0] == MLB_HCI_COMMAND && opcode_at(packet, size, 1) != HOST_COMPLETED_PACKETS) {
        /* The ticks run on, for at start-up the stack repeats a reset that has no answer. */
        watchdog->awaited = opcode_at(packet, size, 1);
    } else if (packet[0] == MLB_HCI_EVENT && answered_by(packet, size) == watchdog->awaited) {
        *watchdog = (mlb_watchdog){0};
    }
}

bool mlb_watchdog_tick(mlb_watchdog *watchdog) {
    if (watchdog->awaited != 0 && watchdog->ticks < MLB_REPLY_TICKS) {
        watchdog->ticks++;
    }
    return watchdog->ticks == MLB_REPLY_TICKS;
}
