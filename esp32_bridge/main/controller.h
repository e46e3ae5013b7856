/* BTstack's way to the ESP32's Bluetooth controller. Calls and callbacks are on BTstack's thread.
 */
#ifndef MLB_CONTROLLER_H
#define MLB_CONTROLLER_H

#include "hci_transport.h"

/* For hci_init. `restart` is called when BTstack has missed a packet that it needs. */
const hci_transport_t *mlb_controller_transport(void (*restart)(const char *reason));

/* Call it every MLB_TICK_MS. */
void mlb_controller_tick(void);

#endif
