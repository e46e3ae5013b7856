#include "key_list.h"

#include "hash/hash.h"
#include "suit.h"

static const char member_keys[] = "\x01\x02\x03\x20";

void mkl_key_list_open(mkl_key_list *keys, const mkl_device *device, const mkl_span *list) {
    keys->cbor = (mkl_cbor){.flash = &device->flash, .left = *list};
    keys->built_in = device->keys;
#if MKL_LISTS_ML_DSA
    keys->streamed = (mkl_span){0};
#endif
    keys->left =
        list->end ? mkl_cbor_expect(&keys->cbor, MKL_CBOR_ARRAY) : (uint32_t)device->key_count;
}

#if MKL_LISTS_ML_DSA
static const mkl_trusted_key *as_digest(mkl_key_list *keys) {
    mkl_cbor *cbor = &keys->cbor;
    mkl_cbor_string(cbor, MKL_CBOR_BYTES, &keys->streamed);
    mkl_cbor_require(cbor, mkl_span_length(&keys->streamed) == keys->built_in->key.length);
    mkl_hash hash;
    mkl_hash_start(&hash, &mkl_shake256, MKL_ML_DSA_DIGEST_BYTES);
    for (uint32_t at = keys->streamed.at; at < keys->streamed.end && !cbor->failed; at++) {
        mkl_cbor_require(cbor, mkl_flash_read(cbor->flash, at, keys->bytes, 1) == MKL_OK);
        mkl_hash_update(&hash, keys->bytes, 1);
    }
    mkl_hash_finish(&hash, keys->bytes);
    keys->key = *keys->built_in;
    keys->key.key.bytes = NULL;
    keys->key.key.digest = keys->bytes;
    keys->key.key.length = MKL_ML_DSA_DIGEST_BYTES;
    keys->key.id = keys->id;
    keys->key.id_length = sizeof keys->id;
    return cbor->failed ? NULL : &keys->key;
}
#endif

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
#if MKL_LISTS_ML_DSA
    if (keys->built_in->key.scheme == MKL_ML_DSA) {
        const mkl_trusted_key *key = as_digest(keys);
        cbor->left = rest;
        return key;
    }
#endif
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
