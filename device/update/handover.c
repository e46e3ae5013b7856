#include "handover.h"

#include "hss/lms.h"
#include "key_list.h"

enum { MOST_KEYS = 8, ID_AT = 12 };
enum { BESIDE_SIGNATURE = 400 }; /* in the envelope of a further handover */

#if (MKL_SCHEMES) & MKL_WITH_HSS
/* A public key shows only its top tree, so the others are taken to be like it. */
static bool hss_key_suits(const mkl_device *device, const mkl_trusted_key *key) {
    const uint8_t *bytes = key->key.bytes;
    mkl_params top;
    if (mkl_params_from_types(&top, mkl_load_u32(bytes + 4), mkl_load_u32(bytes + 8)) != MKL_OK) {
        return false;
    }
    const size_t level = mkl_lms_signature_size(&top) + mkl_lms_public_key_size(&top);
    return mkl_load_u32(bytes) * level + BESIDE_SIGNATURE <= device->envelope_bytes &&
           memcmp(key->id, bytes + ID_AT, MKL_ID_BYTES) == 0;
}
#endif

/* The boot loader has the verifier for the factory's first key, and perhaps no other. */
static bool is_usable(const mkl_device *device, const mkl_key_list *keys) {
    const mkl_trusted_key *key = &keys->key;
    mkl_cbor algorithm = {.flash = &device->flash, .left = keys->members[MKL_KEY_ALGORITHM]};
    mkl_stream stream;
    if (mkl_cbor_expect(&algorithm, MKL_CBOR_NEGATIVE) != ~(uint32_t)key->algorithm ||
        algorithm.failed || mkl_stream_begin(&stream, &key->key) != MKL_OK) {
        return false;
    }
#if (MKL_SCHEMES) & MKL_WITH_HSS
    if (key->key.scheme == MKL_HSS) {
        return hss_key_suits(device, key);
    }
#endif
    return true;
}

/* Inlined, its verifier would lie on the stack under the lists that are compared later. */
__attribute__((noinline)) static bool are_usable(const mkl_device *device, const mkl_span *list) {
    mkl_key_list keys;
    mkl_key_list_open(&keys, device, list);
    bool are = keys.left >= 1 && keys.left <= MOST_KEYS;
    while (are && mkl_key_list_next(&keys)) {
        are = is_usable(device, &keys);
    }
    return are && mkl_cbor_done(&keys.cbor);
}

/* Keys with one identifier count as the same. */
static mkl_answer are_apart(const mkl_device *device, const mkl_span *listed,
                            const mkl_span *others) {
    mkl_key_list keys;
    mkl_key_list_open(&keys, device, listed);
    while (mkl_key_list_next(&keys)) {
        mkl_key_list known;
        mkl_key_list_open(&known, device, others);
        for (const mkl_trusted_key *key; (key = mkl_key_list_next(&known)) != NULL;) {
            if (key->id_length == sizeof keys.id && memcmp(key->id, keys.id, sizeof keys.id) == 0) {
                return MKL_NO;
            }
        }
        mkl_cbor_require(&keys.cbor, !known.cbor.failed);
    }
    return keys.cbor.failed ? MKL_UNREADABLE : MKL_YES;
}

/* Whether none of them was trusted before the handover with this number. */
static mkl_answer are_new(const mkl_device *device, const mkl_span *listed, uint32_t number) {
    mkl_answer are = are_apart(device, listed, &(const mkl_span){0});
    for (uint32_t i = 0; are == MKL_YES && i < number; i++) {
        mkl_manifest earlier;
        are = mkl_slot_recall(device, mkl_handover_at(device, i), &earlier) == MKL_ACCEPTED
                  ? are_apart(device, listed, &earlier.next_keys)
                  : MKL_UNREADABLE;
    }
    return are;
}

static mkl_answer restarts_count(const mkl_device *device, const mkl_manifest *manifest,
                                 uint32_t number) {
    return manifest->next_keys.end && manifest->sequence > INT64_MAX
               ? are_new(device, &manifest->next_keys, number)
               : MKL_NO;
}

mkl_answer mkl_handover_restarts_count(const mkl_device *device, const mkl_trust *trust,
                                       const mkl_manifest *manifest) {
    return restarts_count(device, manifest, trust->handovers - mkl_is_same(manifest, &trust->last));
}

mkl_verdict mkl_handover_judge(const mkl_device *device, const mkl_trust *trust,
                               const mkl_manifest *manifest) {
    bool are_fit =
        trust->handovers < device->most_handovers && are_usable(device, &manifest->next_keys);
    /* Once the count has started anew, no number stops an earlier handover or an earlier key. */
    for (uint32_t i = 0; i < trust->handovers; i++) {
        mkl_manifest earlier;
        if (mkl_slot_recall(device, mkl_handover_at(device, i), &earlier) != MKL_ACCEPTED) {
            return MKL_NOT_STORED;
        }
        if (mkl_is_same(&earlier, manifest)) {
            return MKL_OLD_SEQUENCE;
        }
        if (restarts_count(device, &earlier, i) != MKL_NO &&
            are_new(device, &manifest->next_keys, i) != MKL_YES) {
            are_fit = false;
        }
    }
    return are_fit ? MKL_ACCEPTED : MKL_UNUSABLE_KEY;
}

mkl_status mkl_handover_store(const mkl_device *device, mkl_trust *trust,
                              const mkl_manifest *running) {
    if (mkl_handover_judge(device, trust, running) != MKL_ACCEPTED) {
        return MKL_ERR_ARGUMENT;
    }
    mkl_status status =
        mkl_flash_copy(&device->flash, mkl_handover_at(device, trust->handovers),
                       device->running_at, device->envelope_bytes / device->flash.sector_bytes);
    mkl_trust_load(device, trust);
    return status == MKL_OK && !mkl_is_same(&trust->last, running) ? MKL_ERR_FAULT : status;
}
