/* Taking a request in order, and asking for the rest of it. */
#ifndef MKL_LINK_REQUEST_H
#define MKL_LINK_REQUEST_H

#include "packet.h"

/* `size` is at least MKL_DATA_AT, and at most MLB_MAX_PAYLOAD. */
void mkl_request_take_piece(mkl_link *link, const uint8_t *packet, size_t size);

/* Writes the want that is due and returns its size, or returns 0. */
size_t mkl_request_next_packet(mkl_link *link, uint8_t packet[MKL_OUR_LONGEST_PACKET]);

#endif
