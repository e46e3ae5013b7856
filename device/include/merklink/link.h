/*
 * The answering side of the link, for a device with an ESP32 bridge on its UART. It needs no heap
 * and holds no request whole. docs/reference/link-protocol.md specifies the bytes.
 *
 *     #include "link_state.h"    // from device/link; only the file that holds the link needs it
 *     static mkl_link link;
 *
 *     if (mkl_link_start(&link, &config) != MKL_OK) ...
 *     for (;;) {
 *         mkl_link_receive(&link, bytes, uart_read(bytes, sizeof bytes));
 *         if (!mkl_link_poll(&link, milliseconds())) { sleep until a byte comes, or for 50 ms }
 *     }
 *
 * Build the files of device/link with esp32_bridge/core/frame.c, which also needs memmove. All
 * calls come from one thread, and none from inside a service.
 */
#ifndef MERKLINK_LINK_H
#define MERKLINK_LINK_H

#include <merklink/base.h>
#include <stdbool.h>

/*
 * What answers requests. A request reaches it in order, each byte once, in pieces of any size.
 * The first byte, the request's kind, is among them. A call may take long, as when it erases flash.
 */
typedef struct {
    /* A new request of `size` bytes, at least 1. An unfinished one is abandoned. */
    void (*begin)(void *context, uint32_t size);
    void (*take)(void *context, const uint8_t *bytes, size_t count);
    /* Called once for each whole request. The reply stays readable until the next begin. */
    mkl_source (*finish)(void *context);
    void *context;
} mkl_service;

/* The service for the kinds from `first_kind` to `last_kind`, both included. */
typedef struct {
    uint8_t first_kind;
    uint8_t last_kind;
    mkl_service service;
} mkl_route;

typedef struct {
    /* What the bridge advertises, and the other board gives as --name: 1 to 26 bytes. */
    const char *name;
    /* A request that no route takes is answered with the status "other-service". */
    const mkl_route *routes;
    size_t route_count;
    /* How many bytes the UART and its driver keep while nobody reads them. It may be 0. */
    uint16_t receive_buffer;
    /* Writes to the UART, and returns once `bytes` is no longer needed. */
    void (*write)(void *context, const uint8_t *bytes, size_t count);
    void *context;
} mkl_link_config;

typedef struct mkl_link mkl_link;

/* The link keeps `config` and what it points to. MKL_ERR_ARGUMENT if the name does not fit. */
MKL_API MKL_CHECKED mkl_status mkl_link_start(mkl_link *link, const mkl_link_config *config);

/* Takes whatever the UART has received, and calls the services. It writes nothing. */
MKL_API void mkl_link_receive(mkl_link *link, const uint8_t *bytes, size_t count);

/*
 * Writes at most one frame, so that the UART is read between any two. Returns whether it did, in
 * which case more may be due. `milliseconds` is any clock that counts up and wraps around.
 */
MKL_API bool mkl_link_poll(mkl_link *link, uint32_t milliseconds);

/* Whether the bridge last said that it has a connection under our name. */
MKL_API bool mkl_link_connected(const mkl_link *link);

typedef enum {
    MKL_REPLY_NONE,    /* There has been no request, or a new one is coming in. */
    MKL_REPLY_SENDING, /* Keep the link running before you reboot or sleep. */
    MKL_REPLY_ARRIVED, /* The other board has confirmed all of it. */
    /* Nobody has asked about it for 3 s, or it is 30 s old. It is still sent on request. */
    MKL_REPLY_UNCONFIRMED,
} mkl_reply_state;

/* What has become of the reply to the latest request. */
MKL_API mkl_reply_state mkl_link_reply_state(const mkl_link *link);

#endif
