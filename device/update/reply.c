#include "reply.h"

#include <zcbor_encode.h>

#include "bytes.h"

enum { LENGTH_BYTES = 2, MAP_HEAD = 0xa0, MOST_ITEMS = 4, LONGEST_TEXT = 17 };

/* zcbor would give a map no definite length, unless all of it were built with ZCBOR_CANONICAL. */
static void open_map(mkl_update *update, zcbor_state_t state[2], uint8_t pairs) {
    const size_t used = LENGTH_BYTES + 1;
    update->reply[LENGTH_BYTES] = MAP_HEAD | pairs;
    zcbor_new_state(state, 2, update->reply + used, sizeof update->reply - used, MOST_ITEMS, NULL,
                    0);
}

/* Every reply fits, so zcbor's results need no check. */
static void put_text(zcbor_state_t *state, const char *text) {
    size_t length = 0;
    while (length < LONGEST_TEXT && text[length]) {
        length++;
    }
    (void)zcbor_tstr_encode_ptr(state, text, length);
}

static void put_number(zcbor_state_t *state, const char *name, uint32_t number) {
    put_text(state, name);
    (void)zcbor_uint32_put(state, number);
}

static void close_map(mkl_update *update, const zcbor_state_t *state) {
    update->reply_bytes = (uint8_t)(state->payload - update->reply);
    mkl_store_u16(update->reply, update->reply_bytes - (unsigned)LENGTH_BYTES);
}

void mkl_reply_status(mkl_update *update, const char *status) {
    zcbor_state_t state[2];
    open_map(update, state, 1);
    put_text(state, "status");
    put_text(state, status);
    close_map(update, state);
}

void mkl_reply_refusal(mkl_update *update, mkl_verdict verdict) {
    static const char *const reasons[] = {
        [MKL_BAD_ENVELOPE] = "bad-envelope",   [MKL_UNKNOWN_KEY] = "unknown-key",
        [MKL_BAD_SIGNATURE] = "bad-signature", [MKL_OTHER_VENDOR] = "other-vendor",
        [MKL_OTHER_CLASS] = "other-class",     [MKL_OLD_SEQUENCE] = "old-sequence",
        [MKL_TOO_LARGE] = "too-large",         [MKL_WRONG_DIGEST] = "wrong-digest",
        [MKL_NOT_STORED] = "not-stored",       [MKL_UNUSABLE_KEY] = "unusable-key",
    };
    mkl_reply_status(update, reasons[verdict]);
}

void mkl_reply_offset(mkl_update *update, uint32_t offset) {
    zcbor_state_t state[2];
    open_map(update, state, 2);
    put_number(state, "image", 0);
    put_number(state, "offset", offset);
    close_map(update, state);
}

void mkl_reply_seconds(mkl_update *update) {
    zcbor_state_t state[2];
    open_map(update, state, 1);
    put_number(state, "seconds", update->seconds);
    close_map(update, state);
}

static mkl_status read_reply(void *context, size_t offset, uint8_t *out, size_t length) {
    const mkl_update *update = context;
    if (offset > update->reply_bytes || length > update->reply_bytes - offset) {
        return MKL_ERR_TRUNCATED;
    }
    memcpy(out, update->reply + offset, length);
    return MKL_OK;
}

mkl_source mkl_reply_source(mkl_update *update) {
    return (mkl_source){read_reply, update, update->reply_bytes};
}
