#include "rig.h"

#include <string.h>

#include "slot.h"

static uint32_t started_at;

static void start(uint32_t image_at) {
    started_at = image_at;
}

mkl_verdict rig_reset(rig *device) {
    const mkl_device *description = &device->model.device;
    started_at = 0;
    memset(&device->update, 0xa5, sizeof device->update);
    mkl_verdict verdict = mkl_boot(description, start);
    if (started_at != (verdict == MKL_ACCEPTED ? description->envelope_bytes : 0)) {
        device->model.misuses++;
    }
    if (verdict == MKL_ACCEPTED && mkl_update_begin(&device->update, description, 7) != MKL_OK) {
        return MKL_NOT_STORED;
    }
    return verdict;
}

size_t rig_ask(rig *device, const uint8_t *request, size_t size, size_t given, size_t piece,
               uint8_t reply[64]) {
    const mkl_service service = mkl_update_service(&device->update);
    service.begin(service.context, (uint32_t)size);
    for (size_t at = 0; at < given; at += piece) {
        service.take(service.context, request + at, given - at < piece ? given - at : piece);
    }
    if (given < size) {
        return 0;
    }
    const mkl_source source = service.finish(service.context);
    return source.read(source.context, 0, reply, source.length) == MKL_OK ? source.length : 0;
}

/* The rest is for Python, which does not know the structures. */
const size_t rig_bytes = sizeof(rig);

mkl_update *rig_update(rig *device) {
    return &device->update;
}

uint8_t *rig_cells(rig *device) {
    return device->model.cells;
}

uint32_t *rig_layout(rig *device) {
    return &device->model.device.running_at;
}

/* As beside a boot loader that knows none. */
void rig_forbid_handovers(rig *device) {
    device->model.device.most_handovers = 0;
}

uint32_t rig_misuses(const rig *device) {
    return device->model.misuses;
}

uint32_t rig_operations(const rig *device) {
    return device->model.operations;
}

void rig_fail_at(rig *device, uint32_t operation) {
    device->model.cut_at = device->model.operations + operation;
    device->model.how = ANY_BITS;
}

/* Starts the application with one read that fails, or none for 0. Returns how many it made. */
uint32_t rig_start_badly(rig *device, uint32_t failing_read) {
    device->model.reads = 0;
    device->model.failing_read = failing_read;
    const bool has_worked = mkl_update_begin(&device->update, &device->model.device, 7) == MKL_OK &&
                            mkl_update_confirm(&device->update) == MKL_OK;
    device->model.failing_read = 0;
    device->model.misuses += !has_worked && !failing_read;
    return device->model.reads;
}

mkl_verdict rig_recall(rig *device, mkl_manifest *manifest) {
    return mkl_slot_recall(&device->model.device, device->model.device.offer_at, manifest);
}
