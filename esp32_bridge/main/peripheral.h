/* The peripheral's end of the service, on BTstack's ATT server. */
#ifndef MLB_PERIPHERAL_H
#define MLB_PERIPHERAL_H

#include "connection.h"

void mlb_peripheral_init(mlb_connection *connection);
void mlb_peripheral_notify(uint16_t handle, uint8_t *fragment, uint16_t size);

#endif
