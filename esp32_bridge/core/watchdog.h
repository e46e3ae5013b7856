/* Notices when the Bluetooth controller leaves a command unanswered. The stack sends one command
 * at a time, and would wait for that reply for ever. */
#ifndef MLB_WATCHDOG_H
#define MLB_WATCHDOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hci_packet.h"
#include "tick.h"

#define MLB_REPLY_TICKS (3 * MLB_TICKS_PER_SECOND)

/* All zero is a watchdog at rest. */
typedef struct {
    uint16_t awaited; /* an opcode, or 0 */
    uint16_t ticks;
} mlb_watchdog;

/* Show it every packet, in either direction. */
void mlb_watchdog_see(mlb_watchdog *watchdog, const uint8_t *packet, size_t size);

/* Returns true if a reply is overdue. */
bool mlb_watchdog_tick(mlb_watchdog *watchdog);

#endif
