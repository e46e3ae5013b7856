/* The bridge's side towards the air, on any port of BTstack. Calls and callbacks are on BTstack's
 * thread. */
#ifndef MLB_RADIO_H
#define MLB_RADIO_H

#include "connection.h"

/* Call it after hci_init. The two callbacks are those of an mlb_stack. */
void mlb_radio_start(mlb_bridge *bridge, void (*serve_host)(void),
                     void (*restart)(const char *reason));

/* As mlb_connection_serve and mlb_connection_tick. */
void mlb_radio_serve(void);
void mlb_radio_tick(void);

#endif
