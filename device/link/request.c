#include "request.h"

#include "reply.h"

/* A range that starts here is empty, so a board that knows nothing of limits skips it. */
#define LIMITS_MARK UINT32_MAX

/*
 * Such a board sends at once whatever is wanted. So we want only as much as it puts into one piece,
 * and follow its rule for that size: a little more after a success, a quarter less after a loss.
 */
enum {
    LEAST_REACH = 32,
    FIRST_REACH = 256,
    MOST_REACH = MLB_MAX_PAYLOAD - MKL_DATA_AT,
    REACH_STEP = 16,
};

static void set_reach(mkl_link_request *request, uint32_t reach) {
    request->reach = (uint16_t)(reach < LEAST_REACH ? LEAST_REACH : mkl_least(reach, MOST_REACH));
}

static const mkl_service *service_for(const mkl_link_config *config, uint8_t kind) {
    for (size_t i = 0; i < config->route_count; i++) {
        if (config->routes[i].first_kind <= kind && kind <= config->routes[i].last_kind) {
            return &config->routes[i].service;
        }
    }
    return NULL;
}

static mkl_status read_other_service(void *context, size_t offset, uint8_t *out, size_t length) {
    (void)context;
    /* Two bytes of length, and the CBOR of {"status": "other-service"}. */
    static const char reply[] = "\x00\x16\xa1\x66status\x6dother-service";
    memcpy(out, reply + offset, length);
    return MKL_OK;
}

/* The other board stops sending once it has a reply. */
static void refuse(mkl_link *link) {
    link->request.want_due = false;
    mkl_reply_begin(link, (mkl_source){.read = read_other_service, .length = 2 + 0x16});
}

/* `bytes` are the next ones of the request, and at least one. */
static void hand_on(mkl_link *link, const uint8_t *bytes, uint32_t count) {
    mkl_link_request *request = &link->request;
    if (request->taken == 0) {
        request->service = service_for(link->config, bytes[0]);
        if (!request->service) {
            refuse(link);
            return;
        }
        request->service->begin(request->service->context, request->size);
    }
    const mkl_service *service = request->service;
    service->take(service->context, bytes, count);
    request->taken += count;
    if (request->taken == request->size) {
        mkl_reply_begin(link, service->finish(service->context));
    }
}

void mkl_request_take_piece(mkl_link *link, const uint8_t *packet, size_t size) {
    mkl_link_request *request = &link->request;
    const uint32_t body_size = mkl_load_u32(packet + MKL_PAIRS_AT);
    const uint32_t offset = mkl_load_u32(packet + MKL_PAIRS_AT + 4);
    const uint32_t count = (uint32_t)(size - MKL_DATA_AT);
    if (offset > body_size || count > body_size - offset) {
        return;
    }
    if (!request->known || request->size != body_size || !mkl_packet_is_of_exchange(packet, link)) {
        memcpy(link->exchange, packet + MKL_EXCHANGE_AT, MKL_EXCHANGE_BYTES);
        *request = (mkl_link_request){.size = body_size, .reach = FIRST_REACH, .known = true};
        link->reply.state = MKL_REPLY_NONE;
        if (body_size == 0) {
            refuse(link);
        }
    }
    if (link->reply.state != MKL_REPLY_NONE) {
        mkl_reply_note_interest(link, count == 0);
        return;
    }
    request->serial = mkl_load_u32(packet + MKL_SERIAL_AT);
    request->want_due = true;
    if (count == 0) { /* the other board has waited in vain */
        set_reach(request, request->reach * 3U / 4);
    } else if (offset <= request->taken && request->taken - offset < count) {
        const uint32_t repeated = request->taken - offset;
        set_reach(request, count + REACH_STEP);
        hand_on(link, packet + MKL_DATA_AT + repeated, count - repeated);
    }
}

size_t mkl_request_next_packet(mkl_link *link, uint8_t packet[MKL_OUR_LONGEST_PACKET]) {
    mkl_link_request *request = &link->request;
    if (!request->want_due) {
        return 0;
    }
    request->want_due = false;
    mkl_packet_begin(packet, MKL_REQUEST_WANT, link, request->serial);
    const uint32_t wanted = mkl_least(request->size - request->taken, request->reach);
    if (wanted == 0) {
        return MKL_PAIRS_AT;
    }
    mkl_store_pair(packet + MKL_PAIRS_AT, request->taken, request->taken + wanted);
    mkl_store_pair(packet + MKL_DATA_AT, LIMITS_MARK, link->config->receive_buffer);
    return MKL_DATA_AT + MKL_PAIR_BYTES;
}
