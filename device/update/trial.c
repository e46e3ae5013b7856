/* What the running application knows of itself, and how it ends its trial. */
#include <merklink/update.h>

#include "handover.h"
#include "journal.h"
#include "slot.h"

enum { MOST_SECONDS = 3600 };

static bool is_well_laid_out(const mkl_device *device) {
    const uint32_t sector = device->flash.sector_bytes;
    if (sector == 0 || sector % MKL_FLASH_WRITE_BYTES || device->envelope_bytes == 0 ||
        device->envelope_bytes >= device->slot_bytes || device->slot_bytes / sector > UINT16_MAX ||
        device->most_handovers > UINT8_MAX) {
        return false;
    }
    const mkl_span areas[] = {
        {device->running_at, device->running_at + device->slot_bytes},
        {device->spare_at, device->spare_at + device->slot_bytes + sector},
        {device->offer_at, device->offer_at + device->envelope_bytes},
        {device->journal_at, device->journal_at + 2 * sector},
        {device->handovers_at, mkl_handover_at(device, device->most_handovers)},
    };
    const size_t count = sizeof areas / sizeof areas[0] - (device->most_handovers == 0);
    for (size_t i = 0; i < count; i++) {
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

static bool has_keys_to_store(const mkl_update *update, const mkl_trust *trust) {
    return update->running.next_keys.end && !mkl_is_same(&update->running, &trust->last);
}

/* The counter never falls, so it must not be raised on a guess. */
static mkl_status find_floor(const mkl_update *update, const mkl_trust *trust, uint64_t *floor) {
    const mkl_answer restarts =
        mkl_handover_restarts_count(update->device, trust, &update->running);
    *floor = restarts == MKL_YES ? 0 : update->running.sequence;
    return restarts == MKL_UNREADABLE ? MKL_ERR_FAULT : MKL_OK;
}

/* If this fails before any keys have changed, the image stays on trial. */
static mkl_status keep_running(mkl_update *update, mkl_trust *trust, uint8_t phase) {
    mkl_journal journal = update->journal;
    const bool stores = has_keys_to_store(update, trust);
    /* A handover that could not be read must not be written over, unless by itself. */
    const bool stores_again = stores && !mkl_update_on_trial(update);
    if (trust->handovers + stores_again < journal.entry.handovers) {
        return MKL_ERR_FAULT;
    }
    mkl_status status =
        stores ? mkl_handover_store(update->device, trust, &update->running) : MKL_OK;
    if (status == MKL_OK) {
        status = find_floor(update, trust, &journal.entry.floor);
    }
    if (status != MKL_OK) {
        return status;
    }
    journal.entry.handovers = (uint8_t)trust->handovers;
    status = mkl_journal_store(update->device, &journal, phase);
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
    mkl_trust trust;
    mkl_trust_load(device, &trust);
    const mkl_journal_entry *entry = &update->journal.entry;
    const bool is_journal_behind = trust.handovers > entry->handovers;
    if (mkl_update_on_trial(update)) {
        return is_journal_behind ? keep_running(update, &trust, MKL_PHASE_CONFIRMED) : MKL_OK;
    }
    /* An image from the factory has had no trial, and damage may have taken a record. */
    uint64_t floor = 0;
    status = find_floor(update, &trust, &floor);
    if (status == MKL_OK &&
        (is_journal_behind || has_keys_to_store(update, &trust) || floor > entry->floor)) {
        return keep_running(update, &trust, entry->phase);
    }
    return status;
}

mkl_status mkl_update_begin(mkl_update *update, const mkl_device *device, uint16_t seconds) {
    *update = (mkl_update){.device = device, .seconds = seconds};
    return update->status = look_around(update);
}

mkl_status mkl_update_confirm(mkl_update *update) {
    if (update->status == MKL_OK && mkl_update_on_trial(update)) {
        mkl_trust trust;
        mkl_trust_load(update->device, &trust);
        update->status = keep_running(update, &trust, MKL_PHASE_CONFIRMED);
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
