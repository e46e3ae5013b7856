/*
 * Sending a reply in rounds. A round is one range of bytes and then a question, whose answer names
 * the next range. So nothing is kept about pieces on their way, and only the requester has a timer.
 */
#ifndef MKL_LINK_REPLY_H
#define MKL_LINK_REPLY_H

#include "packet.h"

void mkl_reply_begin(mkl_link *link, mkl_source source);

/* More of the answered request has come. If that `asks`, the other board has heard nothing. */
void mkl_reply_note_interest(mkl_link *link, bool asks);

/* `size` is at least MKL_PAIRS_AT. */
void mkl_reply_take_want(mkl_link *link, const uint8_t *packet, size_t size);

/* Stops waiting for a confirmation, once it is time. */
void mkl_reply_keep_time(mkl_link_reply *reply, uint32_t now);

/* Writes the piece that is due and returns its size, or returns 0. */
size_t mkl_reply_next_packet(mkl_link *link, uint8_t packet[MKL_OUR_LONGEST_PACKET]);

#endif
