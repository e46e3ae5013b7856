#include "install.h"

#include "bytes.h"
#include "handover.h"
#include "journal.h"
#include "reply.h"
#include "slot.h"

static uint32_t image_at(const mkl_device *device) {
    return mkl_incoming_at(device) + device->envelope_bytes;
}

static uint32_t received(const mkl_update *update) {
    return update->image.at - image_at(update->device);
}

/* An accepted image fits its slot. */
static uint32_t missing(const mkl_update *update) {
    return (uint32_t)update->incoming.image_bytes - received(update);
}

/* After a failure it is not known what the journal holds, so the next request reads it again. */
static bool record(mkl_update *update, uint8_t phase) {
    update->status = mkl_journal_store(update->device, &update->journal, phase);
    return update->status == MKL_OK;
}

static void fail(mkl_update *update) {
    update->is_offered = false;
    update->has_failed = true;
}

/* Whether the journal's progress is that of this update. */
static bool is_begun(const mkl_update *update, const mkl_manifest *offered) {
    const mkl_device *device = update->device;
    const mkl_journal_entry *entry = &update->journal.entry;
    mkl_manifest stored;
    return entry->phase == MKL_PHASE_RECEIVING &&
           entry->progress <= (uint32_t)offered->image_bytes / device->flash.sector_bytes &&
           mkl_slot_recall(device, mkl_incoming_at(device), &stored) == MKL_ACCEPTED &&
           mkl_is_same(&stored, offered);
}

/* The journal claims the spare slot only while the envelope there is whole. */
static bool begin_anew(mkl_update *update, const mkl_manifest *offered) {
    const mkl_device *device = update->device;
    update->journal.entry.update = mkl_load_u32(offered->digest);
    update->journal.entry.progress = 0;
    return record(update, MKL_PHASE_IDLE) &&
           mkl_flash_copy(&device->flash, mkl_incoming_at(device), device->offer_at,
                          device->envelope_bytes / device->flash.sector_bytes) == MKL_OK &&
           record(update, MKL_PHASE_RECEIVING);
}

static void take_offer(mkl_update *update, const mkl_manifest *offered) {
    const mkl_device *device = update->device;
    if (!update->is_offered || !mkl_is_same(&update->incoming, offered)) {
        if (!is_begun(update, offered) && !begin_anew(update, offered)) {
            fail(update);
            return;
        }
        /* The sector that was being filled may be torn, so it is fetched again. */
        update->image.at =
            image_at(device) + update->journal.entry.progress * device->flash.sector_bytes;
        update->incoming = *offered;
        update->is_offered = true;
    }
    update->is_resumed = received(update) != 0;
    mkl_install_want(update);
}

/* The end of a trial is told once. So the push after a `self-test` tries the update again. */
static void tell_outcome(mkl_update *update, const char *status) {
    mkl_reply_status(update, status);
    if (mkl_journal_store(update->device, &update->journal, MKL_PHASE_IDLE) != MKL_OK) {
        return; /* the reply is true all the same, and at worst is given again */
    }
}

static mkl_verdict judge_offer(const mkl_update *update, mkl_manifest *offered) {
    const mkl_device *device = update->device;
    const mkl_journal_entry *entry = &update->journal.entry;
    mkl_trust trust;
    mkl_trust_load(device, &trust);
    if (trust.handovers != entry->handovers) {
        return MKL_NOT_STORED;
    }
    mkl_verdict verdict = mkl_slot_accept(device, &trust, device->offer_at, entry->floor, offered);
    if (verdict != MKL_ACCEPTED || mkl_is_same(offered, &update->running)) {
        return verdict;
    }
    /* The top number has none above it, so a handover that starts the count anew may repeat it. */
    if (offered->sequence == entry->floor &&
        !(entry->floor == UINT64_MAX &&
          mkl_handover_restarts_count(device, &trust, offered) == MKL_YES)) {
        return MKL_OLD_SEQUENCE;
    }
    return offered->next_keys.end ? mkl_handover_judge(device, &trust, offered) : MKL_ACCEPTED;
}

void mkl_install_offer(mkl_update *update) {
    const mkl_journal_entry *entry = &update->journal.entry;
    mkl_manifest offered;
    mkl_verdict verdict = judge_offer(update, &offered);
    if (verdict != MKL_ACCEPTED) {
        mkl_reply_refusal(update, verdict);
    } else if (mkl_is_same(&offered, &update->running)) {
        if (entry->phase == MKL_PHASE_CONFIRMED) {
            tell_outcome(update, "installed");
        } else {
            mkl_reply_status(update, "already-installed");
        }
    } else if (entry->phase == MKL_PHASE_REVERTED &&
               entry->update == mkl_load_u32(offered.digest)) {
        tell_outcome(update, "self-test");
    } else {
        take_offer(update, &offered);
    }
}

void mkl_install_want(mkl_update *update) {
    if (missing(update)) {
        mkl_reply_offset(update, received(update));
    } else {
        mkl_reply_seconds(update);
    }
}

void mkl_install_append(mkl_update *update, const uint8_t *bytes, size_t count) {
    const mkl_flash *flash = &update->device->flash;
    count = count < missing(update) ? count : missing(update);
    if (count == 0) {
        return;
    }
    bool is_stored = mkl_flash_append(flash, &update->image, bytes, count) == MKL_OK &&
                     (missing(update) || mkl_flash_flush(flash, &update->image) == MKL_OK);
    const uint32_t whole_sectors = received(update) / flash->sector_bytes;
    if (is_stored && whole_sectors != update->journal.entry.progress) {
        update->journal.entry.progress = whole_sectors;
        is_stored = record(update, MKL_PHASE_RECEIVING);
    }
    if (!is_stored) {
        fail(update);
    }
}

/* Enough for both images, so that the old one can be verified before it is brought back. */
static uint16_t sectors_to_swap(const mkl_update *update) {
    const uint64_t old = update->running.image_bytes;
    const uint64_t larger = old > update->incoming.image_bytes ? old : update->incoming.image_bytes;
    const uint32_t bytes = update->device->envelope_bytes + (uint32_t)larger;
    return (uint16_t)((bytes - 1) / update->device->flash.sector_bytes + 1);
}

void mkl_install_finish(mkl_update *update) {
    const mkl_device *device = update->device;
    mkl_journal_entry *entry = &update->journal.entry;
    if (missing(update)) {
        mkl_install_want(update);
        return;
    }
    update->is_offered = false;
    mkl_manifest stored;
    mkl_trust trust;
    mkl_trust_load(device, &trust);
    mkl_verdict verdict =
        mkl_slot_verify(device, &trust, mkl_incoming_at(device), entry->floor, &stored);
    entry->progress = 0;
    entry->sectors = sectors_to_swap(update);
    if (verdict == MKL_ACCEPTED) {
        (void)record(update, MKL_PHASE_SWAPPING);
        mkl_reply_seconds(update);
        return;
    }
    (void)record(update, MKL_PHASE_IDLE);
    if (update->is_resumed) {
        /* What an earlier attempt left may be a stranger's, so the sender starts once more. */
        mkl_reply_status(update, "no-offer");
    } else {
        mkl_reply_refusal(update, verdict == MKL_WRONG_DIGEST ? verdict : MKL_NOT_STORED);
    }
}
