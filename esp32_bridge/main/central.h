/* The central's end of the service, on BTstack's GATT client. */
#ifndef MLB_CENTRAL_H
#define MLB_CENTRAL_H

#include "connection.h"

void mlb_central_init(mlb_connection *connection);
bool mlb_central_query(uint16_t handle, mlb_query query);
void mlb_central_write(uint16_t handle, uint8_t *fragment, uint16_t size);

#endif
