/*
 * A small device on a serial port: device PORT RECEIVE_BUFFER DEAF_MILLISECONDS
 *
 * It is deaf for at least that long once in every 4 KiB of a request, as when it erases a sector,
 * and loses whatever does not fit its buffer meanwhile. It prints what happens, one line each.
 *
 *   kind 'e'  is answered with the whole request
 *   kind 'r'  likewise, and the device then reboots: it exits once the reply is settled
 */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../bridge/support.h"
#include "packet.h"

enum { SECTOR = 4096 };

static int port, deaf_milliseconds;
static size_t buffer_size, buffered;
static uint8_t buffer[UINT16_MAX], request[1 << 17];
static size_t request_size, taken;
static bool reboot_due;

static size_t read_port(uint8_t *out, size_t most) {
    const ssize_t count = read(port, out, most);
    return count > 0 ? (size_t)count : 0;
}

/* Until the sender has also run out of pieces and asks, so that a busy machine changes nothing. */
static void be_deaf(void) {
    poll(NULL, 0, deaf_milliseconds);
    mlb_decoder spy = {0};
    mlb_frame frame = {0};
    size_t lost = 0;
    while (frame.kind != MLB_DATA || frame.size != MKL_DATA_AT) {
        uint8_t byte = 0;
        if (poll(&(struct pollfd){.fd = port, .events = POLLIN}, 1, 1000) != 1 ||
            !read_port(&byte, 1)) {
            break; /* the connection has gone */
        }
        mlb_decoder_feed(&spy, &byte, 1, &frame);
        if (buffered < buffer_size) {
            buffer[buffered++] = byte;
        } else {
            lost++;
        }
    }
    printf("overrun %zu\n", lost);
}

static void begin(void *context, uint32_t size) {
    (void)context;
    CHECK(size <= sizeof request);
    request_size = size;
    taken = 0;
}

static void take(void *context, const uint8_t *bytes, size_t count) {
    (void)context;
    CHECK(count <= request_size - taken);
    memcpy(request + taken, bytes, count);
    if (deaf_milliseconds && (taken == 0 || taken / SECTOR != (taken + count) / SECTOR)) {
        be_deaf();
    }
    taken += count;
}

static mkl_status read_reply(void *context, size_t offset, uint8_t *out, size_t length) {
    (void)context;
    CHECK(offset + length <= taken);
    memcpy(out, request + offset, length);
    return MKL_OK;
}

static mkl_source finish(void *context) {
    (void)context;
    CHECK(taken == request_size);
    printf("request %zu\n", taken);
    reboot_due = request[0] == 'r';
    return (mkl_source){.read = read_reply, .length = taken};
}

static void write_port(void *context, const uint8_t *bytes, size_t count) {
    (void)context;
    CHECK(write(port, bytes, count) == (ssize_t)count);
}

/* It starts a little before it wraps around. */
static uint32_t milliseconds(void) {
    static uint32_t first;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint32_t reading = (uint32_t)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
    first = first ? first : reading;
    return reading - first - 300;
}

static size_t read_uart(uint8_t *out, size_t most) {
    if (buffered == 0) {
        return read_port(out, most);
    }
    const size_t count = buffered < most ? buffered : most;
    memcpy(out, buffer, count);
    buffered -= count;
    memmove(buffer, buffer + count, buffered);
    return count;
}

int main(int count, char **arguments) {
    CHECK(count == 4 && setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    port = open(arguments[1], O_RDWR | O_NOCTTY | O_NONBLOCK);
    CHECK(port >= 0);
    buffer_size = (uint16_t)strtoul(arguments[2], NULL, 10);
    deaf_milliseconds = (int)strtol(arguments[3], NULL, 10);

    const mkl_service echo = {begin, take, finish, NULL};
    const mkl_route routes[] = {{'e', 'e', echo}, {'r', 'r', echo}};
    const mkl_link_config config = {.name = "merklink",
                                    .routes = routes,
                                    .route_count = 2,
                                    .receive_buffer = (uint16_t)buffer_size,
                                    .write = write_port};
    static mkl_link link;
    CHECK(mkl_link_start(&link, &config) == MKL_OK);
    while (!reboot_due || mkl_link_reply_state(&link) == MKL_REPLY_SENDING) {
        uint8_t bytes[16];
        const size_t received = read_uart(bytes, sizeof bytes);
        mkl_link_receive(&link, bytes, received);
        if (!mkl_link_poll(&link, milliseconds()) && received == 0) {
            poll(&(struct pollfd){.fd = port, .events = POLLIN}, 1, 50);
        }
    }
    puts(mkl_link_reply_state(&link) == MKL_REPLY_ARRIVED ? "arrived 1" : "arrived 0");
    return 0;
}
