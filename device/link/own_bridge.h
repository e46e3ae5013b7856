/* Our side of the bridge: its role, its status and its credits. */
#ifndef MKL_LINK_OWN_BRIDGE_H
#define MKL_LINK_OWN_BRIDGE_H

#include "link_state.h"

void mkl_bridge_take_status(mkl_link *link, const mlb_frame *status);

/* Tells the bridge its role, if that is due. Returns whether it wrote a frame. */
bool mkl_bridge_poll(mkl_link *link, uint32_t now);

/* Whether there is a connection, and credit for any packet of ours. */
bool mkl_bridge_has_room(const mkl_link_bridge *bridge);

/* Only while there is room, and at most MKL_OUR_LONGEST_PACKET bytes. */
void mkl_bridge_send(mkl_link *link, const uint8_t *packet, size_t size);

#endif
