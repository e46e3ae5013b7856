/*
 * libFuzzer's target for the SUIT reader and the update service. It runs in a folder that
 * fuzz_seeds.py has filled. Besides crashes, it reports a misuse of the flash, an accepted manifest
 * that the vendor did not sign, and any change to the running slot.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "suit.h"

enum { AS_REQUESTS, AS_ENVELOPE, AS_MANIFEST, MODES };
enum { SECTOR_BYTES = 256, ENVELOPE_BYTES = 2048, IMAGE_BYTES = 512 };

static rig device, at_first;
static uint8_t signed_digest[MKL_DIGEST_BYTES];

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static size_t load(const char *name, uint8_t *out, size_t most) {
    FILE *file = fopen(name, "rb");
    require(file != NULL);
    size_t length = fread(out, 1, most, file);
    require(fclose(file) == 0);
    return length;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    uint8_t ids[2 * MKL_UUID_BYTES], key[MKL_MAX_PUBLIC_KEY_BYTES];
    load("ids", ids, sizeof ids);
    load("digest", signed_digest, sizeof signed_digest);
    model_begin(&device.model, SECTOR_BYTES, ENVELOPE_BYTES, IMAGE_BYTES, ids);
    model_trust(&device.model, key, load("key", key, sizeof key));
    load("slot", device.model.cells, ENVELOPE_BYTES + IMAGE_BYTES);
    require(rig_reset(&device) == MKL_ACCEPTED);
    at_first = device;
    return 0;
}

/* Each request follows its length, in 2 bytes. The top bit cuts it off halfway. */
static void as_requests(const uint8_t *data, size_t size) {
    flash_model *model = &device.model;
    memcpy(model->cells, at_first.model.cells, model->size);
    memcpy(model->is_erased, at_first.model.is_erased, model->size / MKL_FLASH_WRITE_BYTES);
    device.update = at_first.update;
    for (size_t at = 0; at + 2 < size;) {
        const bool is_cut = data[at] >> 7;
        size_t length = (size_t)(data[at] & 0x0f) << 8 | data[at + 1];
        at += 2;
        length = length < size - at ? length : size - at;
        uint8_t reply[64];
        if (length) {
            size_t given = is_cut ? length / 2 : length;
            require(rig_ask(&device, data + at, length, given, 1 + size % 97, reply) || is_cut);
        }
        at += length;
    }
    require(model->misuses == 0);
    require(memcmp(model->cells, at_first.model.cells, model->device.slot_bytes) == 0);
    require(!device.update.is_offered ||
            memcmp(device.update.incoming.digest, signed_digest, MKL_DIGEST_BYTES) == 0);
}

/* The input is all the flash that there is, so ASan sees any read outside it. */
static mkl_status read_input(void *context, uint32_t at, uint8_t *out, size_t length) {
    memcpy(out, (const uint8_t *)context + at, length);
    return MKL_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    mkl_device bare = device.model.device;
    bare.flash = (mkl_flash){.read = read_input, .context = (void *)data};
    const mkl_span input = {1, (uint32_t)size};
    mkl_envelope envelope = {.members[MKL_MANIFEST] = input};
    mkl_manifest manifest;
    if (data[0] % MODES == AS_REQUESTS) {
        as_requests(data + 1, size - 1);
    } else if (data[0] % MODES == AS_MANIFEST) {
        require(mkl_manifest_read(&bare, &envelope, &manifest) != MKL_ACCEPTED ||
                manifest.image_bytes != 0);
    } else if (mkl_envelope_open(&bare.flash, &input, &envelope, manifest.digest) !=
               MKL_BAD_ENVELOPE) {
        /* It goes on past a wrong digest, which no mutation could put right. */
        require(mkl_envelope_authenticate(&bare, &(mkl_span){0}, &envelope) != MKL_ACCEPTED ||
                memcmp(manifest.digest, signed_digest, MKL_DIGEST_BYTES) == 0);
        require(mkl_manifest_read(&bare, &envelope, &manifest) != 0);
    }
    return 0;
}
