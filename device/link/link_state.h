/* A link's memory. The members are private: they are here so that a caller can hold one. */
#ifndef MKL_LINK_STATE_H
#define MKL_LINK_STATE_H

#include "frame.h"
#include <merklink/link.h>

#define MKL_EXCHANGE_BYTES 8

/* What we know of our bridge. Positions count credit: see esp32_bridge/core/bridge.h. */
typedef struct {
    uint32_t quiet_since;
    uint16_t position;
    uint16_t reported_position;
    uint16_t reported_room;
    uint8_t name_length;
    bool asked; /* at least once since the start */
    bool heard; /* since the last poll */
    bool connected;
} mkl_link_bridge;

typedef struct {
    const mkl_service *service; /* chosen by the first byte */
    uint32_t size;
    uint32_t taken;
    uint32_t serial; /* of the latest piece */
    uint16_t reach;  /* how many bytes a want asks for */
    bool known;      /* any piece has come since the start */
    bool want_due;
} mkl_link_request;

typedef struct {
    mkl_source source;
    uint32_t next, stop; /* the bytes that this round has yet to send */
    uint32_t serial;     /* of the latest piece with data */
    uint32_t made_at, asked_at;
    mkl_reply_state state;
    bool question_due;          /* an empty piece, which the other board must answer */
    bool just_made, just_asked; /* the next poll notes the time */
} mkl_link_reply;

struct mkl_link {
    const mkl_link_config *config;
    uint8_t exchange[MKL_EXCHANGE_BYTES];
    mkl_link_bridge bridge;
    mkl_link_request request;
    mkl_link_reply reply;
    mlb_decoder decoder;
};

#endif
