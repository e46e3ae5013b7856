#include "bridge.h"
#include "own_bridge.h"
#include "reply.h"
#include "request.h"

mkl_status mkl_link_start(mkl_link *link, const mkl_link_config *config) {
    uint8_t length = 0;
    while (length <= MLB_MAX_NAME && config->name[length] != '\0') {
        length++;
    }
    if (length == 0 || length > MLB_MAX_NAME) {
        return MKL_ERR_ARGUMENT;
    }
    memset(link, 0, sizeof *link);
    link->config = config;
    link->bridge.name_length = length;
    return MKL_OK;
}

static void take_packet(mkl_link *link, const uint8_t *packet, size_t size) {
    if (size >= MKL_DATA_AT && packet[0] == MKL_REQUEST_PIECE) {
        mkl_request_take_piece(link, packet, size);
    } else if (size >= MKL_PAIRS_AT && packet[0] == MKL_REPLY_WANT) {
        mkl_reply_take_want(link, packet, size);
    }
}

void mkl_link_receive(mkl_link *link, const uint8_t *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        mlb_frame frame;
        done += mlb_decoder_feed(&link->decoder, bytes + done, count - done, &frame);
        link->bridge.heard = true;
        if (frame.kind == MLB_DATA) {
            take_packet(link, frame.payload, frame.size);
        } else if (frame.kind == MLB_STATUS) {
            mkl_bridge_take_status(link, &frame);
        }
    }
}

bool mkl_link_poll(mkl_link *link, uint32_t milliseconds) {
    mkl_reply_keep_time(&link->reply, milliseconds);
    if (mkl_bridge_poll(link, milliseconds)) {
        return true;
    }
    if (!mkl_bridge_has_room(&link->bridge)) {
        return false;
    }
    uint8_t packet[MKL_OUR_LONGEST_PACKET];
    /* The want goes first: one that follows a piece of the reply means that we have restarted. */
    size_t size = mkl_request_next_packet(link, packet);
    if (size == 0) {
        size = mkl_reply_next_packet(link, packet);
    }
    if (size > 0) {
        mkl_bridge_send(link, packet, size);
    }
    return size > 0;
}

bool mkl_link_connected(const mkl_link *link) {
    return link->bridge.connected;
}

mkl_reply_state mkl_link_reply_state(const mkl_link *link) {
    return link->reply.state;
}
