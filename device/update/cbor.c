#include "cbor.h"

enum { ONE_BYTE_FOLLOWS = 24, EIGHT_BYTES_FOLLOW = 27, WIDE_KEY = 0x39 };
enum { TYPE_SHIFT = 5, MOST_SKIPPED_ITEMS = 32, FIRST_NON_ASCII = 0x80 };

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

static uint8_t next_byte(mkl_cbor *cbor) {
    uint8_t byte = 0;
    mkl_cbor_require(cbor, !cbor->failed && cbor->left.at < cbor->left.end &&
                               mkl_flash_read(cbor->flash, cbor->left.at++, &byte, 1) == MKL_OK);
    return byte;
}

/* RFC 8949, sections 3 and 4.2.1 */
unsigned mkl_cbor_head(mkl_cbor *cbor) {
    const unsigned first = next_byte(cbor);
    const unsigned info = first % (1U << TYPE_SHIFT);
    uint64_t argument = info;
    if (info >= ONE_BYTE_FOLLOWS) {
        mkl_cbor_require(cbor, info <= EIGHT_BYTES_FOLLOW);
        const unsigned length = 1U << info % 4;
        argument = 0;
        for (unsigned left = length; left; left--) {
            argument = argument << 8 | next_byte(cbor);
            /* In the shortest form, the first half of the bytes is not zero. */
            mkl_cbor_require(cbor, argument || left - 1 != length / 2);
        }
        mkl_cbor_require(cbor, argument >= ONE_BYTE_FOLLOWS);
    }
    cbor->argument = cbor->failed ? 0 : argument;
    return cbor->failed ? MKL_CBOR_NONE : first >> TYPE_SHIFT;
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
    for (; type == MKL_CBOR_TEXT && !cbor->failed && length; length--) {
        mkl_cbor_require(cbor, next_byte(cbor) < FIRST_NON_ASCII);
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
