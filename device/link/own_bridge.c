#include "own_bridge.h"

#include "bridge.h"
#include "packet.h"

enum {
    ROOM_AT = 0,
    MTU_AT = 3,
    NAME_AT = 29,
    QUIET_MILLISECONDS = 200, /* a status gets through in less, even at 4,800 baud */
};

static uint16_t load_u16(const uint8_t *in) {
    return (uint16_t)(in[0] << 8 | in[1]);
}

static void write_frame(const mkl_link *link, uint8_t kind, const uint8_t *payload, size_t size) {
    const mlb_frame frame = {
        .payload = payload, .size = size, .position = link->bridge.position, .kind = kind};
    uint8_t wire[MKL_OUR_LONGEST_PACKET + MLB_FRAME_OVERHEAD];
    link->config->write(link->config->context, wire, mlb_frame_encode(&frame, wire));
}

void mkl_bridge_take_status(mkl_link *link, const mlb_frame *status) {
    mkl_link_bridge *bridge = &link->bridge;
    if (status->size < NAME_AT) {
        return;
    }
    bridge->reported_position = status->position;
    bridge->reported_room = load_u16(status->payload + ROOM_AT);
    bridge->connected =
        load_u16(status->payload + MTU_AT) != 0 && status->size - NAME_AT == bridge->name_length &&
        memcmp(status->payload + NAME_AT, link->config->name, bridge->name_length) == 0;
}

/*
 * The bridge answers this frame with a status, and minds no repeats. So the one frame mends a
 * reset, a lost status and lost credit, including those that happened while we were deaf.
 */
bool mkl_bridge_poll(mkl_link *link, uint32_t now) {
    mkl_link_bridge *bridge = &link->bridge;
    if (bridge->heard && mkl_bridge_has_room(bridge)) {
        bridge->quiet_since = now; /* a status would only crowd the UART's buffer */
    }
    bridge->heard = false;
    if (bridge->asked && now - bridge->quiet_since < QUIET_MILLISECONDS) {
        return false;
    }
    bridge->asked = true;
    bridge->quiet_since = now;
    uint8_t role_and_name[1 + MLB_MAX_NAME];
    role_and_name[0] = MLB_PERIPHERAL;
    memcpy(role_and_name + 1, link->config->name, bridge->name_length);
    write_frame(link, MLB_CONFIGURE, role_and_name, 1 + (size_t)bridge->name_length);
    return true;
}

bool mkl_bridge_has_room(const mkl_link_bridge *bridge) {
    const uint32_t unreported = (uint16_t)(bridge->position - bridge->reported_position);
    return bridge->connected &&
           unreported + MKL_OUR_LONGEST_PACKET + MLB_FRAME_OVERHEAD <= bridge->reported_room;
}

void mkl_bridge_send(mkl_link *link, const uint8_t *packet, size_t size) {
    link->bridge.position = (uint16_t)(link->bridge.position + size + MLB_FRAME_OVERHEAD);
    write_frame(link, MLB_DATA, packet, size);
}
