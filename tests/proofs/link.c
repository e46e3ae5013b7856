/*
 * The device's link. It starts valid, and one frame or one poll leads from any valid state to
 * another. On the way, the services and the UART check that they are called as link.h promises.
 */
#include "frame_promises.h"

#include "device/link/link.c"
#include "device/link/own_bridge.c"
#include "device/link/reply.c"
#include "device/link/request.c"

enum { MOST_ROUTES = 4, REFUSAL_BYTES = 24 };

typedef struct {
    uint32_t size, taken;
    size_t reply_length;
    bool unfinished, has_reply;
} service_state;

static service_state services[MOST_ROUTES];
static mkl_route routes[MOST_ROUTES];
static mkl_link_config config;
static size_t name_length;
static mkl_link the;

static void begin(void *context, uint32_t size) {
    PROVE(size > 0);
    *(service_state *)context = (service_state){.size = size, .unfinished = true};
}

static void take(void *context, const uint8_t *bytes, size_t count) {
    service_state *service = context;
    PROVE(service->unfinished && count <= service->size - service->taken);
    PROVE(__CPROVER_r_ok(bytes, count));
    service->taken += (uint32_t)count;
}

static mkl_status read_reply(void *context, size_t offset, uint8_t *out, size_t length) {
    const service_state *service = context;
    PROVE(service->has_reply && offset <= service->reply_length);
    PROVE(length <= service->reply_length - offset && __CPROVER_w_ok(out, length));
    return (mkl_status)nondet_int();
}

static mkl_source finish(void *context) {
    service_state *service = context;
    PROVE(service->unfinished && service->taken == service->size);
    *service = (service_state){.reply_length = nondet_size(), .has_reply = true};
    return (mkl_source){read_reply, service, service->reply_length};
}

static void write_uart(void *context, const uint8_t *bytes, size_t count) {
    PROVE(__CPROVER_r_ok(bytes, count));
}

size_t mlb_frame_encode(const mlb_frame *frame, uint8_t *wire) {
    PROVE(__CPROVER_r_ok(frame->payload, frame->size) && __CPROVER_w_ok(wire, most_encoded(frame)));
    const size_t size = nondet_size();
    ASSUME(size <= most_encoded(frame));
    return size;
}

size_t mlb_decoder_feed(mlb_decoder *decoder, const uint8_t *bytes, size_t count,
                        mlb_frame *frame) {
    PROVE(decoder == &the.decoder);
    ASSUME(feed_as_promised(bytes, count, frame) == 1);
    return 1;
}

/* Bytes that are copied are only ever sent, or compared by a memcmp that may say anything. */
void *memcpy(void *to, const void *from, size_t count) {
    PROVE(__CPROVER_w_ok(to, count) && __CPROVER_r_ok(from, count) && apart(to, from, count));
    PROVE(!__CPROVER_same_object(to, &the) || FITS_IN(to, count, the.exchange));
    return to;
}

int memcmp(const void *left, const void *right, size_t count) {
    PROVE(__CPROVER_r_ok(left, count) && __CPROVER_r_ok(right, count));
    return nondet_int();
}

void *memset(void *to, int byte, size_t count) {
    PROVE(to == &the && byte == 0 && count == sizeof the);
    the = (mkl_link){0};
    return to;
}

static bool request_is_valid(const mkl_link_request *request) {
    if (request->taken > request->size) {
        return false;
    }
    if (request->taken == 0 || the.reply.state != MKL_REPLY_NONE) {
        return true;
    }
    for (size_t i = 0; i < config.route_count; i++) {
        if (request->service == &routes[i].service) {
            return services[i].unfinished && services[i].size == request->size &&
                   services[i].taken == request->taken;
        }
    }
    return false;
}

static bool reply_is_valid(const mkl_link_reply *reply) {
    if (reply->state == MKL_REPLY_NONE) {
        return true;
    }
    if (reply->next > reply->stop || reply->stop > reply->source.length) {
        return false;
    }
    for (size_t i = 0; i < config.route_count; i++) {
        if (reply->source.read == read_reply && reply->source.context == &services[i]) {
            return services[i].has_reply && services[i].reply_length == reply->source.length;
        }
    }
    return reply->source.read == read_other_service && reply->source.length == REFUSAL_BYTES;
}

static bool is_valid(void) {
    return the.config == &config && the.bridge.name_length == name_length &&
           name_length <= MLB_MAX_NAME && request_is_valid(&the.request) &&
           reply_is_valid(&the.reply);
}

static void make_any_config(void) {
    for (size_t i = 0; i < MOST_ROUTES; i++) {
        service_state any_service;
        mkl_route any_route;
        services[i] = any_service;
        routes[i] = any_route;
        routes[i].service = (mkl_service){begin, take, finish, &services[i]};
    }
    mkl_link_config any;
    config = any;
    ASSUME(config.route_count <= MOST_ROUTES);
    config.routes = routes;
    config.write = write_uart;
    name_length = nondet_size();
    ASSUME(name_length < SIZE_MAX);
    config.name = (const char *)any_bytes(name_length + 1);
    ASSUME(config.name[name_length] == '\0');
}

/* CBMC follows a pointer only to where it has seen it point. Each may also stay wild. */
static void make_any_valid_link(void) {
    make_any_config();
    mkl_link any;
    the = any;
    the.config = &config;
    for (size_t i = 0; i < MOST_ROUTES; i++) {
        if (nondet_bool()) {
            the.request.service = &routes[i].service;
        }
        if (nondet_bool()) {
            the.reply.source.context = &services[i];
        }
    }
    ASSUME(is_valid());
}

void prove_link_start(void) {
    make_any_config();
    for (size_t i = 0; i <= MLB_MAX_NAME; i++) {
        ASSUME(i >= name_length || config.name[i] != '\0');
    }
    if (mkl_link_start(&the, &config) == MKL_OK) {
        PROVE(is_valid() && the.decoder.size == 0);
        REACHED(name_length == MLB_MAX_NAME);
    }
}

void prove_link_frame(void) {
    make_any_valid_link();
    const bool was_half_way = the.reply.state == MKL_REPLY_NONE && the.request.taken > 0;
    mkl_link_receive(&the, any_bytes(1), 1); /* the byte that ends any frame */
    PROVE(is_valid());
    REACHED(was_half_way && the.reply.state == MKL_REPLY_SENDING && the.request.taken > 1 << 20);
}

void prove_link_poll(void) {
    make_any_valid_link();
    const uint32_t next = the.reply.next;
    mkl_link_poll(&the, (uint32_t)nondet_int());
    PROVE(is_valid());
    REACHED(the.reply.next == next + MKL_OUR_MOST_DATA);
}
