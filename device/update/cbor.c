#include "cbor.h"

#include <zcbor_decode.h>

enum { LONGEST_HEAD = 9, WIDE_KEY = 0x39, MOST_SKIPPED_ITEMS = 32, FIRST_NON_ASCII = 0x80 };

bool mkl_cbor_done(const mkl_cbor *cbor) {
    return !cbor->failed && cbor->left.at == cbor->left.end;
}

void mkl_cbor_open(mkl_cbor *cbor, const mkl_span *span) {
    cbor->failed = !mkl_cbor_done(cbor);
    cbor->left = *span;
}

void mkl_cbor_unwrap(mkl_cbor *cbor, const mkl_span *span) {
    mkl_span content;
    mkl_cbor_open(cbor, span);
    mkl_cbor_string(cbor, MKL_CBOR_BYTES, &content);
    mkl_cbor_open(cbor, &content);
}

unsigned mkl_cbor_head(mkl_cbor *cbor) {
    uint8_t head[LONGEST_HEAD];
    uint32_t length = mkl_span_length(&cbor->left);
    length = length < sizeof head ? length : sizeof head;
    if (!cbor->failed && length &&
        mkl_flash_read(cbor->flash, cbor->left.at, head, length) == MKL_OK) {
        /* Every head is written as an unsigned integer is, under another major type. */
        const unsigned type = ZCBOR_MAJOR_TYPE(head[0]);
        head[0] = ZCBOR_ADDITIONAL(head[0]);
        zcbor_state_t state[2];
        zcbor_new_state(state, 2, head, length, 1, NULL, 0);
        state->constant_state->enforce_canonical = true;
        if (zcbor_uint64_decode(state, &cbor->argument)) {
            cbor->left.at += (uint32_t)(state->payload - head);
            return type;
        }
    }
    cbor->failed = true;
    cbor->argument = 0;
    return MKL_CBOR_NONE;
}

static uint32_t small_argument(const mkl_cbor *cbor) {
    return cbor->argument > UINT32_MAX ? UINT32_MAX : (uint32_t)cbor->argument;
}

uint32_t mkl_cbor_expect(mkl_cbor *cbor, unsigned type) {
    mkl_cbor_require(cbor, mkl_cbor_head(cbor) == type);
    return cbor->failed ? 0 : small_argument(cbor);
}

static void pass_content(mkl_cbor *cbor, unsigned type, uint32_t length) {
    mkl_cbor_require(cbor, length <= mkl_span_length(&cbor->left));
    for (uint32_t i = 0; type == MKL_CBOR_TEXT && !cbor->failed && i < length; i++) {
        uint8_t byte = 0;
        mkl_status status = mkl_flash_read(cbor->flash, cbor->left.at + i, &byte, 1);
        mkl_cbor_require(cbor, status == MKL_OK && byte < FIRST_NON_ASCII);
    }
    cbor->left.at += cbor->failed ? 0 : length;
}

void mkl_cbor_string(mkl_cbor *cbor, unsigned type, mkl_span *content) {
    uint32_t length = mkl_cbor_expect(cbor, type);
    content->at = cbor->left.at;
    pass_content(cbor, type, length);
    content->end = cbor->left.at;
}

/* A count in place of recursion, so that a stranger cannot choose the stack's depth. */
void mkl_cbor_skip(mkl_cbor *cbor, mkl_span *item) {
    item->at = cbor->left.at;
    for (uint32_t read = 0, items = 1; read < items && !cbor->failed; read++) {
        unsigned type = mkl_cbor_head(cbor);
        uint32_t argument = small_argument(cbor);
        if (type == MKL_CBOR_BYTES || type == MKL_CBOR_TEXT) {
            pass_content(cbor, type, argument);
        } else if (type == MKL_CBOR_ARRAY && argument <= MOST_SKIPPED_ITEMS - items) {
            items += argument;
        } else {
            mkl_cbor_require(cbor, type <= MKL_CBOR_NEGATIVE);
        }
    }
    item->end = cbor->left.at;
}

static size_t length_of(const char *key) {
    return *key == WIDE_KEY ? 3 : 1;
}

uint32_t mkl_cbor_map(mkl_cbor *cbor, const char *keys, mkl_span *values) {
    mkl_span *value = values;
    for (const char *wanted = keys; *wanted; wanted += length_of(wanted)) {
        *value++ = (mkl_span){0};
    }
    uint32_t others = 0;
    for (uint32_t left = mkl_cbor_expect(cbor, MKL_CBOR_MAP); left && !cbor->failed; left--) {
        mkl_span key;
        mkl_cbor_skip(cbor, &key);
        const char *wanted = keys;
        for (value = values; *wanted; wanted += length_of(wanted), value++) {
            if (mkl_flash_equals(cbor->flash, &key, (const uint8_t *)wanted, length_of(wanted))) {
                break;
            }
        }
        if (*wanted) {
            mkl_cbor_require(cbor, value->end == 0);
            mkl_cbor_skip(cbor, value);
        } else {
            others++;
            mkl_cbor_skip(cbor, &key);
        }
    }
    return others;
}
