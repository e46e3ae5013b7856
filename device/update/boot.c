#include "journal.h"
#include "slot.h"

/*
 * Two steps for each sector i, with the update one sector into the spare slot:
 *
 *   running[i] -> spare[i],  then  spare[i + 1] -> running[i]
 *
 * No step harms its own source, so one that the power cuts short is simply done again. At the end
 * the old image lies at the start of the spare slot.
 */
static mkl_status swap(const mkl_device *device, mkl_journal *journal) {
    mkl_journal_entry *entry = &journal->entry;
    mkl_status status = MKL_OK;
    while (status == MKL_OK && entry->phase == MKL_PHASE_SWAPPING) {
        const uint32_t offset = entry->progress / 2 * device->flash.sector_bytes;
        const uint32_t running = device->running_at + offset;
        status = entry->progress % 2
                     ? mkl_flash_copy(&device->flash, running, mkl_incoming_at(device) + offset, 1)
                     : mkl_flash_copy(&device->flash, device->spare_at + offset, running, 1);
        if (status == MKL_OK) {
            bool is_done = ++entry->progress >= 2U * entry->sectors;
            status =
                mkl_journal_store(device, journal, is_done ? MKL_PHASE_TRIAL : MKL_PHASE_SWAPPING);
        }
    }
    return status;
}

/* Verifies the running slot, or with `is_old` the image that a trial would go back to. */
static mkl_verdict verify(const mkl_device *device, const mkl_journal_entry *entry, bool is_old) {
    mkl_trust trust;
    mkl_manifest manifest;
    mkl_trust_load(device, &trust);
    /* A stored handover ends its trial, even if the journal has not heard of it. */
    if (is_old && trust.handovers > entry->handovers) {
        return MKL_OLD_SEQUENCE;
    }
    const uint32_t at = is_old ? device->spare_at : device->running_at;
    mkl_verdict verdict = mkl_slot_verify(device, &trust, at, entry->floor, &manifest);
    /* A lost handover must not bring old keys back. If it is this one, it will be stored again. */
    if (verdict == MKL_ACCEPTED &&
        trust.handovers + (manifest.next_keys.end != 0) < entry->handovers) {
        return MKL_NOT_STORED;
    }
    return verdict;
}

/* If the old image has been damaged, the new one is all there is, and stays on trial. */
static mkl_status revert(const mkl_device *device, mkl_journal *journal) {
    if (verify(device, &journal->entry, true) != MKL_ACCEPTED) {
        return MKL_OK;
    }
    mkl_status status = mkl_flash_copy(&device->flash, device->running_at, device->spare_at,
                                       journal->entry.sectors);
    return status == MKL_OK ? mkl_journal_store(device, journal, MKL_PHASE_REVERTED) : status;
}

/* Finishes a swap, or else ends a trial. */
static mkl_status settle(const mkl_device *device, bool *has_swapped) {
    mkl_journal journal;
    mkl_status status = mkl_journal_load(device, &journal);
    if (status != MKL_OK) {
        return status;
    }
    /* A journal from another layout must not lead outside the slots. */
    const uint32_t sectors = journal.entry.sectors;
    if (sectors > device->slot_bytes / device->flash.sector_bytes) {
        return MKL_ERR_TYPE;
    }
    *has_swapped = journal.entry.phase == MKL_PHASE_SWAPPING;
    if (*has_swapped) {
        return journal.entry.progress < 2 * sectors ? swap(device, &journal) : MKL_ERR_TYPE;
    }
    return journal.entry.phase == MKL_PHASE_TRIAL ? revert(device, &journal) : MKL_OK;
}

/* The whole decision, from nothing but the flash. Only an image that passes sets `share`. */
__attribute__((noinline)) static mkl_verdict judge(const mkl_device *device,
                                                   volatile uint32_t *share, uint32_t value) {
    mkl_journal journal;
    if (mkl_journal_load(device, &journal) != MKL_OK) {
        return MKL_NOT_STORED;
    }
    mkl_verdict verdict = verify(device, &journal.entry, false);
    if (verdict == MKL_ACCEPTED) {
        *share = value;
    }
    return verdict;
}

/*
 * A glitch can turn any one test, or spoil any one value. So the decision is made twice, and the
 * image's address exists only as two shares, one from each time.
 */
static mkl_verdict start_if_genuine(const mkl_device *device, void (*start)(uint32_t image_at)) {
    const uint32_t mask = 0xa5a5a5a5U;
    volatile uint32_t shares[2] = {0, 0};
    mkl_verdict verdict = judge(device, &shares[0], mask);
    if (verdict == MKL_ACCEPTED) {
        verdict = judge(device, &shares[1], (device->running_at + device->envelope_bytes) ^ mask);
    }
    if (verdict == MKL_ACCEPTED) {
        start(shares[0] ^ shares[1]);
    }
    return verdict;
}

mkl_verdict mkl_boot(const mkl_device *device, void (*start)(uint32_t image_at)) {
    mkl_verdict verdict = MKL_NOT_STORED;
    /* A new image that fails its check has had its trial, so a second round reverts it. */
    for (bool has_swapped = true; has_swapped && verdict != MKL_ACCEPTED;) {
        if (settle(device, &has_swapped) != MKL_OK) {
            return MKL_NOT_STORED;
        }
        verdict = start_if_genuine(device, start);
    }
    return verdict;
}
