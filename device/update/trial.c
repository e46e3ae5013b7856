/* What the running application knows of itself, and how it ends its trial. */
#include <merklink/update.h>

#include "journal.h"
#include "slot.h"

enum { MOST_SECONDS = 3600 };

static bool is_well_laid_out(const mkl_device *device) {
    const uint32_t sector = device->flash.sector_bytes;
    if (sector == 0 || sector % MKL_FLASH_WRITE_BYTES || device->envelope_bytes == 0 ||
        device->envelope_bytes >= device->slot_bytes || device->slot_bytes / sector > UINT16_MAX) {
        return false;
    }
    const mkl_span areas[] = {
        {device->running_at, device->running_at + device->slot_bytes},
        {device->spare_at, device->spare_at + device->slot_bytes + sector},
        {device->offer_at, device->offer_at + device->envelope_bytes},
        {device->journal_at, device->journal_at + 2 * sector},
    };
    for (size_t i = 0; i < sizeof areas / sizeof areas[0]; i++) {
        if (areas[i].at % sector || areas[i].end % sector || areas[i].end <= areas[i].at) {
            return false;
        }
        for (size_t j = 0; j < i; j++) {
            if (areas[i].at < areas[j].end && areas[j].at < areas[i].end) {
                return false;
            }
        }
    }
    return true;
}

/* If this fails, the image stays on trial. */
static mkl_status raise_floor(mkl_update *update, uint16_t phase) {
    mkl_journal journal = update->journal;
    journal.entry.floor = update->running.sequence;
    mkl_status status = mkl_journal_store(update->device, &journal, phase);
    if (status == MKL_OK) {
        update->journal = journal;
    }
    return status;
}

static mkl_status look_around(mkl_update *update) {
    const mkl_device *device = update->device;
    if (update->seconds > MOST_SECONDS || !is_well_laid_out(device)) {
        return MKL_ERR_ARGUMENT;
    }
    mkl_status status = mkl_journal_load(device, &update->journal);
    if (status != MKL_OK) {
        return status;
    }
    /* The boot loader has just verified it. */
    if (mkl_slot_recall(device, device->running_at, &update->running) != MKL_ACCEPTED) {
        return MKL_ERR_ARGUMENT;
    }
    /* An image from the factory has had no trial. */
    if (!mkl_update_on_trial(update) && update->running.sequence > mkl_update_floor(update)) {
        return raise_floor(update, update->journal.entry.phase);
    }
    return MKL_OK;
}

mkl_status mkl_update_begin(mkl_update *update, const mkl_device *device, uint16_t seconds) {
    *update = (mkl_update){.device = device, .seconds = seconds};
    return update->status = look_around(update);
}

mkl_status mkl_update_confirm(mkl_update *update) {
    if (update->status == MKL_OK && mkl_update_on_trial(update)) {
        update->status = raise_floor(update, MKL_PHASE_CONFIRMED);
    }
    return update->status;
}

bool mkl_update_wants_restart(const mkl_update *update) {
    return update->journal.entry.phase == MKL_PHASE_SWAPPING;
}

bool mkl_update_on_trial(const mkl_update *update) {
    return update->journal.entry.phase == MKL_PHASE_TRIAL;
}

uint64_t mkl_update_sequence(const mkl_update *update) {
    return update->running.sequence;
}

uint64_t mkl_update_floor(const mkl_update *update) {
    return update->journal.entry.floor;
}
