/* The loop of mkl_link_receive, over any number of bytes. link.c proves what it does with a frame.
 */
#include "frame_promises.h"

#define LOOP_mkl_link_receive_1                                                                    \
    ASSIGNS(done, link->bridge.heard) INVARIANT(done <= count) DECREASES(count - done)

#include "device/link/link.c"

size_t mlb_decoder_feed(mlb_decoder *decoder, const uint8_t *bytes, size_t count,
                        mlb_frame *frame) {
    return feed_as_promised(bytes, count, frame);
}

void mkl_request_take_piece(mkl_link *link, const uint8_t *packet, size_t size) {
}

void mkl_reply_take_want(mkl_link *link, const uint8_t *packet, size_t size) {
}

void mkl_bridge_take_status(mkl_link *link, const mlb_frame *status) {
}

void prove_link_receive(void) {
    mkl_link link;
    const size_t count = nondet_size();
    mkl_link_receive(&link, any_bytes(count), count);
    REACHED(count > MLB_MAX_FRAME);
}
