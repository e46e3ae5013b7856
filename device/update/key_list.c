#include "key_list.h"

#include "suit.h"

static const char member_keys[] = "\x01\x02\x03\x20";

void mkl_key_list_open(mkl_key_list *keys, const mkl_device *device, const mkl_span *list) {
    keys->cbor = (mkl_cbor){.flash = &device->flash, .left = *list};
    keys->built_in = device->keys;
    keys->left =
        list->end ? mkl_cbor_expect(&keys->cbor, MKL_CBOR_ARRAY) : (uint32_t)device->key_count;
}

const mkl_trusted_key *mkl_key_list_next(mkl_key_list *keys) {
    mkl_cbor *cbor = &keys->cbor;
    if (keys->left == 0) {
        return NULL;
    }
    keys->left--;
    if (cbor->left.end == 0) {
        return keys->built_in++;
    }
    mkl_span content;
    mkl_cbor_string(cbor, MKL_CBOR_BYTES, &content);
    const mkl_span rest = cbor->left;
    cbor->left = content;
    mkl_cbor_require(cbor, mkl_cbor_map(cbor, member_keys, keys->members) == 0);
    mkl_cbor_open(cbor, &keys->members[MKL_KEY_ID]);
    mkl_suit_bytes(cbor, keys->id, sizeof keys->id);
    mkl_cbor_open(cbor, &keys->members[MKL_KEY_BYTES]);
    const uint32_t length = mkl_cbor_expect(cbor, MKL_CBOR_BYTES);
    if (cbor->failed || length > sizeof keys->bytes ||
        mkl_flash_read(cbor->flash, cbor->left.at, keys->bytes, length) != MKL_OK) {
        cbor->failed = true;
        return NULL;
    }
    cbor->left = rest;
    keys->key = *keys->built_in;
    keys->key.key.bytes = keys->bytes;
    keys->key.key.length = length;
    keys->key.id = keys->id;
    keys->key.id_length = sizeof keys->id;
    return &keys->key;
}
