/* The layout of packets: see "Packets" in docs/reference/link-protocol.md. */
#ifndef MKL_LINK_PACKET_H
#define MKL_LINK_PACKET_H

#include "bytes.h"
#include "link_state.h"

/* A packet's first byte. */
enum {
    MKL_REQUEST_PIECE = 0x10,
    MKL_REQUEST_WANT = 0x11,
    MKL_REPLY_PIECE = 0x12,
    MKL_REPLY_WANT = 0x13,
};

enum {
    MKL_EXCHANGE_AT = 1,
    MKL_SERIAL_AT = MKL_EXCHANGE_AT + MKL_EXCHANGE_BYTES,
    MKL_PAIRS_AT = MKL_SERIAL_AT + 4,
    MKL_PAIR_BYTES = 8, /* a piece's size and offset, or a range's start and stop */
    MKL_DATA_AT = MKL_PAIRS_AT + MKL_PAIR_BYTES,
    /* Our pieces are short, since each lies on the stack twice: plain, and as a frame. */
    MKL_OUR_MOST_DATA = 128,
    MKL_OUR_LONGEST_PACKET = MKL_DATA_AT + MKL_OUR_MOST_DATA,
};

static inline uint32_t mkl_least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline void mkl_packet_begin(uint8_t *packet, uint8_t flags, const mkl_link *link,
                                    uint32_t serial) {
    packet[0] = flags;
    memcpy(packet + MKL_EXCHANGE_AT, link->exchange, MKL_EXCHANGE_BYTES);
    mkl_store_u32(packet + MKL_SERIAL_AT, serial);
}

static inline void mkl_store_pair(uint8_t *out, uint32_t first, uint32_t second) {
    mkl_store_u32(out, first);
    mkl_store_u32(out + 4, second);
}

static inline bool mkl_packet_is_of_exchange(const uint8_t *packet, const mkl_link *link) {
    return memcmp(packet + MKL_EXCHANGE_AT, link->exchange, MKL_EXCHANGE_BYTES) == 0;
}

#endif
