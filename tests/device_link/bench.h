/*
 * A link on the bench: a service and a UART that check every rule, and the means to speak as its
 * bridge. Byte i of every request and reply is byte_at(i), so a misplaced one shows.
 */
#ifndef TESTS_DEVICE_LINK_BENCH_H
#define TESTS_DEVICE_LINK_BENCH_H

#include "../bridge/support.h"
#include "bridge.h"
#include "packet.h"

#define NAME "sensor"
enum { KIND = 0x10, STATUS_FIXED = 29 };

static struct {
    mkl_link link;
    uint32_t now;
    uint32_t size, taken, finished, reply_size;
    bool unfinished, unreadable;
    uint16_t position, reported, room; /* as the bridge counts credit */
    mlb_decoder decoder;
    mlb_frame written;
} bench;

static inline uint8_t byte_at(size_t offset) {
    return (uint8_t)(KIND + offset % 251);
}

static void begin(void *context, uint32_t size) {
    CHECK(context == &bench && size > 0);
    bench.size = size;
    bench.taken = 0;
    bench.unfinished = true;
}

static void take(void *context, const uint8_t *bytes, size_t count) {
    CHECK(context == &bench && bench.unfinished && count > 0 && count <= bench.size - bench.taken);
    for (size_t i = 0; i < count; i++) {
        CHECK(bytes[i] == byte_at(bench.taken++));
    }
}

static mkl_status read_reply(void *context, size_t offset, uint8_t *out, size_t length) {
    CHECK(context == &bench && !bench.unfinished && offset + length <= bench.reply_size);
    for (size_t i = 0; i < length; i++) {
        out[i] = byte_at(offset + i);
    }
    return bench.unreadable ? MKL_ERR_FAULT : MKL_OK;
}

static mkl_source finish(void *context) {
    CHECK(bench.unfinished && bench.taken == bench.size);
    bench.unfinished = false;
    bench.finished++;
    return (mkl_source){read_reply, context, bench.reply_size};
}

static void write_uart(void *context, const uint8_t *bytes, size_t count) {
    CHECK(context == &bench && bench.written.kind == MLB_NO_FRAME);
    CHECK(mlb_decoder_feed(&bench.decoder, bytes, count, &bench.written) == count);
    if (bench.written.kind == MLB_DATA) {
        bench.position = (uint16_t)(bench.position + bench.written.size + MLB_FRAME_OVERHEAD);
        CHECK((uint16_t)(bench.position - bench.reported) <= bench.room);
    } else {
        CHECK(bench.written.kind == MLB_CONFIGURE && bench.written.size == sizeof NAME);
        CHECK(memcmp(bench.written.payload, "\2" NAME, sizeof NAME) == 0);
    }
    CHECK(bench.written.position == bench.position);
}

static const mkl_route route = {KIND, KIND, {begin, take, finish, &bench}};
static const mkl_link_config config = {NAME, &route, 1, 300, write_uart, &bench};

static inline void start(uint32_t reply_size) {
    memset(&bench, 0, sizeof bench);
    bench.reply_size = reply_size;
    bench.now = UINT32_MAX - 100;
    CHECK(mkl_link_start(&bench.link, &config) == MKL_OK);
}

/* Returns the kind of the frame that the link writes, which is then in bench.written. */
static inline uint8_t poll_after(uint32_t milliseconds) {
    bench.written.kind = MLB_NO_FRAME;
    bench.now += milliseconds;
    const bool wrote = mkl_link_poll(&bench.link, bench.now);
    CHECK(wrote == (bench.written.kind != MLB_NO_FRAME));
    return bench.written.kind;
}

static inline void give_frame(uint8_t kind, uint16_t position, const uint8_t *payload,
                              size_t size) {
    uint8_t wire[MLB_MAX_FRAME];
    const mlb_frame frame = {payload, size, position, kind};
    mkl_link_receive(&bench.link, wire, mlb_frame_encode(&frame, wire));
}

static inline void give_status(uint16_t position, uint16_t room, uint8_t mtu, const char *name) {
    uint8_t status[STATUS_FIXED + MLB_MAX_NAME + 1] = {(uint8_t)(room >> 8), (uint8_t)room,
                                                       MLB_PERIPHERAL, 0, mtu};
    memcpy(status + STATUS_FIXED, name, strlen(name) + 1);
    bench.reported = position;
    bench.room = room;
    give_frame(MLB_STATUS, position, status, STATUS_FIXED + strlen(name));
}

static inline void give_credit(uint16_t room) {
    give_status(bench.position, room, 247, NAME);
}

static inline void give_piece(uint8_t exchange, uint32_t size, uint32_t offset, size_t count) {
    uint8_t packet[MLB_MAX_PAYLOAD] = {MKL_REQUEST_PIECE, exchange};
    mkl_store_pair(packet + MKL_PAIRS_AT, size, offset);
    for (size_t i = 0; i < count; i++) {
        packet[MKL_DATA_AT + i] = byte_at(offset + i);
    }
    give_frame(MLB_DATA, 0, packet, MKL_DATA_AT + count);
}

/* With `stop` 0, it confirms the reply. */
static inline void give_want(uint8_t exchange, uint32_t serial, uint32_t from, uint32_t stop) {
    uint8_t packet[MKL_DATA_AT] = {MKL_REPLY_WANT, exchange};
    mkl_store_u32(packet + MKL_SERIAL_AT, serial);
    mkl_store_pair(packet + MKL_PAIRS_AT, from, stop);
    give_frame(MLB_DATA, 0, packet, stop ? MKL_DATA_AT : MKL_PAIRS_AT);
}

static inline uint32_t written_at(size_t offset) {
    return mkl_load_u32(bench.written.payload + offset);
}

/* Polls until nothing is due, and returns how many bytes of the service's reply went out. */
static inline size_t drain(void) {
    size_t sent = 0;
    while (poll_after(0) != MLB_NO_FRAME) {
        if (bench.written.kind == MLB_DATA && bench.written.payload[0] == MKL_REPLY_PIECE) {
            const uint32_t offset = written_at(MKL_PAIRS_AT + 4);
            for (size_t i = 0; i < bench.written.size - MKL_DATA_AT; i++, sent++) {
                CHECK(bench.written.payload[MKL_DATA_AT + i] == byte_at(offset + i));
            }
        }
    }
    return sent;
}

#endif
