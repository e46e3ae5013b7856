/* A Bluetooth stack that only notes what it is asked, and aborts on what a real one would refuse.
 */
#ifndef TESTS_BRIDGE_FAKE_STACK_H
#define TESTS_BRIDGE_FAKE_STACK_H

#include <string.h>

#include "connection.h"
#include "support.h"

static mlb_bridge bridge;
static mlb_connection connection;

static struct fake_stack {
    bool scanning, advertising, attempting, cancelling, turn_wanted;
    bool refusing; /* every call that may be refused */
    bool prompt;   /* outcomes come before a call returns */
    uint8_t *advertisement;
    size_t advertisement_size;
    uint16_t hung_up_on;
    mlb_query query;
    uint8_t sent_as;
    size_t scans, disconnects, queries, short_intervals, long_packets, bytes_sent, serves, restarts;
} fake;

static inline void fake_scan(void) {
    CHECK(!fake.scanning && !fake.advertising && !fake.attempting);
    fake.scanning = true;
    fake.scans++;
}

static inline void fake_advertise(uint8_t *advertisement, size_t size) {
    CHECK(!fake.scanning && !fake.advertising && !fake.attempting);
    fake.advertising = true;
    fake.advertisement = advertisement;
    fake.advertisement_size = size;
}

static inline void fake_stop_seeking(void) {
    fake.scanning = fake.advertising = false;
}

static inline bool fake_connect(const uint8_t address[MLB_ADDRESS_SIZE], uint8_t type) {
    CHECK(!fake.scanning && !fake.attempting && address[5] == 6 && type == 1);
    fake.attempting = !fake.refusing;
    return fake.attempting;
}

static inline void end_attempt(void) {
    fake.attempting = fake.cancelling = false;
}

static inline void fake_cancel(void) {
    CHECK(fake.attempting && !fake.cancelling);
    fake.cancelling = true;
    if (fake.prompt) {
        end_attempt();
        mlb_connection_not_made(&connection);
    }
}

static inline void fake_disconnect(uint16_t handle) {
    fake.hung_up_on = handle;
    fake.disconnects++;
}

static inline void fake_short_interval(uint16_t handle) {
    CHECK(handle == connection.handle);
    fake.short_intervals++;
}

static inline void fake_long_packets(uint16_t handle) {
    CHECK(handle == connection.handle);
    fake.long_packets++;
}

static inline bool fake_query(uint16_t handle, mlb_query query) {
    CHECK(handle == connection.handle);
    fake.query = query;
    fake.queries++;
    return !fake.refusing;
}

static inline void give_turn(void) {
    fake.turn_wanted = false;
    mlb_connection_turn(&connection);
}

static inline bool fake_request_turn(uint16_t handle, uint8_t role) {
    CHECK(handle == connection.handle && role != MLB_IDLE && !fake.turn_wanted);
    fake.turn_wanted = !fake.refusing;
    if (fake.turn_wanted && fake.prompt) {
        give_turn();
    }
    return !fake.refusing;
}

static inline void fake_send(uint16_t handle, uint8_t role, uint8_t *fragment, uint16_t size) {
    CHECK(handle == connection.handle && fragment && size > 0 && size + 3 <= bridge.mtu);
    fake.sent_as = role;
    fake.bytes_sent += size;
}

static inline void fake_serve_host(void) {
    fake.serves++;
}

static inline void fake_restart(const char *reason) {
    CHECK(strlen(reason) > 0);
    fake.restarts++;
}

static inline void power_on(void) {
    static const mlb_stack stack = {
        .scan = fake_scan,
        .advertise = fake_advertise,
        .stop_seeking = fake_stop_seeking,
        .connect = fake_connect,
        .cancel = fake_cancel,
        .disconnect = fake_disconnect,
        .ask_for_short_interval = fake_short_interval,
        .ask_for_long_packets = fake_long_packets,
        .query = fake_query,
        .request_turn = fake_request_turn,
        .send = fake_send,
        .serve_host = fake_serve_host,
        .restart = fake_restart,
    };
    fake = (struct fake_stack){0};
    mlb_init(&bridge);
    mlb_connection_init(&connection, &bridge, &stack);
}

static inline void host_sends(uint8_t kind, const void *payload, size_t size) {
    uint8_t wire[MLB_MAX_FRAME];
    const mlb_frame frame = {.kind = kind, .payload = payload, .size = size};
    mlb_from_host(&bridge, wire, mlb_frame_encode(&frame, wire));
    mlb_connection_serve(&connection);
}

/* Names here are one letter long. */
static inline void configure(uint8_t role, char name) {
    host_sends(MLB_CONFIGURE, (uint8_t[]){role, (uint8_t)name}, 2);
}

static inline void hear_bytes(const uint8_t *advertisement, size_t size) {
    mlb_connection_heard(&connection, (uint8_t[]){1, 2, 3, 4, 5, 6}, 1, advertisement, size);
}

static inline void hear(char name) {
    hear_bytes((uint8_t[]){2, 9, (uint8_t)name}, 3);
}

static inline void pass_ticks(int count) {
    while (count-- > 0) {
        mlb_connection_tick(&connection);
    }
}

#endif
