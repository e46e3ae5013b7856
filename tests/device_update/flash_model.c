#include "flash_model.h"

#include <string.h>

enum { UNIT = MKL_FLASH_WRITE_BYTES, ERASED = 0xff };

uint32_t model_random(flash_model *model) {
    model->random = model->random * 1664525U + 1013904223U;
    return model->random >> 8;
}

static mkl_status misuse(flash_model *model) {
    model->misuses++;
    return MKL_ERR_ARGUMENT;
}

static bool is_inside(const flash_model *model, uint32_t at, size_t length) {
    return at <= model->size && length <= model->size - at;
}

static mkl_status read_cells(void *context, uint32_t at, uint8_t *out, size_t length) {
    flash_model *model = context;
    if (!is_inside(model, at, length)) {
        return misuse(model);
    }
    if (++model->reads == model->failing_read && model->failing_read) {
        return MKL_ERR_FAULT;
    }
    memcpy(out, model->cells + at, length);
    return MKL_OK;
}

/* Erases if `bytes` is NULL. */
static mkl_status change(flash_model *model, uint32_t at, const uint8_t *bytes, uint32_t length) {
    const bool is_torn = ++model->operations == model->cut_at;
    const tear how = is_torn ? model->how : LOOKS_DONE;
    const uint32_t done = how == LOOKS_DONE ? length : how == HALF_DONE ? length / 2 : 0;
    if (bytes) {
        memcpy(model->cells + at, bytes, done);
    } else {
        memset(model->cells + at, ERASED, done);
    }
    for (uint32_t i = 0; how == ANY_BITS && i < length; i++) {
        model->cells[at + i] = (uint8_t)model_random(model);
    }
    memset(model->is_erased + at / UNIT, !bytes && !is_torn, length / UNIT);
    if (is_torn && model->power_cut) {
        longjmp(*model->power_cut, 1);
    }
    return is_torn ? MKL_ERR_FAULT : MKL_OK;
}

static mkl_status program(void *context, uint32_t at, const uint8_t *bytes, size_t length) {
    flash_model *model = context;
    if (length != UNIT || at % UNIT || (uintptr_t)bytes % 4 || !is_inside(model, at, length) ||
        !model->is_erased[at / UNIT]) {
        return misuse(model);
    }
    return change(model, at, bytes, UNIT);
}

static mkl_status erase(void *context, uint32_t at) {
    flash_model *model = context;
    const uint32_t length = model->device.flash.sector_bytes;
    if (at % length || !is_inside(model, at, length)) {
        return misuse(model);
    }
    return change(model, at, NULL, length);
}

void model_begin(flash_model *model, uint32_t sector_bytes, uint32_t envelope_bytes,
                 uint32_t image_bytes, const uint8_t *ids) {
    const uint32_t slot_bytes = envelope_bytes + image_bytes;
    memset(model, 0, sizeof *model);
    mkl_device *device = &model->device;
    *device = (mkl_device){
        .flash = {read_cells, program, erase, model, sector_bytes},
        .running_at = 0,
        .spare_at = slot_bytes,
        .offer_at = 2 * slot_bytes + sector_bytes,
        .journal_at = 2 * slot_bytes + sector_bytes + envelope_bytes,
        .slot_bytes = slot_bytes,
        .envelope_bytes = envelope_bytes,
        .keys = model->keys,
    };
    memcpy(device->vendor_id, ids, MKL_UUID_BYTES);
    memcpy(device->class_id, ids + MKL_UUID_BYTES, MKL_UUID_BYTES);
    device->handovers_at = device->journal_at + 2 * sector_bytes;
    device->most_handovers = MODEL_HANDOVERS;
    model->size = device->handovers_at + MODEL_HANDOVERS * envelope_bytes;
    /* It looks erased, but the library may rely on no erase that it has not seen finish. */
    memset(model->cells, ERASED, model->size);
}

void model_trust(flash_model *model, const uint8_t *key, size_t length) {
    const size_t i = model->device.key_count++;
    memcpy(model->key_bytes[i], key, length);
    model->keys[i] = (mkl_trusted_key)MKL_TRUSTED_HSS_KEY(model->key_bytes[i], length);
}

void model_put(flash_model *model, uint32_t at, const uint8_t *bytes, size_t length) {
    memcpy(model->cells + at, bytes, length);
}
