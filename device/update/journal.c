#include "journal.h"

/*
 * "MKJ" and a version. Every format keeps it, and the check, in these places. Version 2 counts the
 * handovers. Until the first one it is written as 1, which is all that some boot loaders read.
 */
static uint32_t format_of(const mkl_journal_entry *entry) {
    return 0x4d4b4a01U + (entry->handovers != 0);
}

typedef union {
    mkl_journal_entry entry;
    uint8_t bytes[MKL_FLASH_WRITE_BYTES];
} stored_entry;

_Static_assert(sizeof(mkl_journal_entry) == 32, "an entry has no padding, and fits one write");

/* CRC-32, as in zlib */
static uint32_t check_of(const stored_entry *stored) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < offsetof(mkl_journal_entry, check); i++) {
        crc ^= stored->bytes[i];
        for (unsigned bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1U ? 0xedb88320U : 0);
        }
    }
    return ~crc;
}

static void raise_floor(mkl_journal_entry *entry, const mkl_journal_entry *other) {
    if (entry->handovers < other->handovers ||
        (entry->handovers == other->handovers && entry->floor < other->floor)) {
        entry->handovers = other->handovers;
        entry->floor = other->floor;
    }
}

mkl_status mkl_journal_load(const mkl_device *device, mkl_journal *journal) {
    const uint32_t sector_bytes = device->flash.sector_bytes;
    *journal = (mkl_journal){.next_at = device->journal_at};
    for (uint32_t offset = 0; offset < 2 * sector_bytes; offset += MKL_FLASH_WRITE_BYTES) {
        stored_entry stored;
        mkl_status status = mkl_flash_read(&device->flash, device->journal_at + offset,
                                           stored.bytes, sizeof stored.entry);
        if (status != MKL_OK) {
            return status;
        }
        const uint32_t format = format_of(&stored.entry);
        if (stored.entry.format >> 8 != format >> 8 || stored.entry.check != check_of(&stored)) {
            continue;
        }
        if (stored.entry.format != format) {
            return MKL_ERR_TYPE;
        }
        raise_floor(&stored.entry, &journal->entry);
        raise_floor(&journal->entry, &stored.entry);
        if (stored.entry.serial > journal->entry.serial) {
            journal->entry = stored.entry;
            /* The place after it may look erased and yet be torn, so go on in the other sector. */
            journal->next_at = device->journal_at + (offset < sector_bytes ? sector_bytes : 0);
        }
    }
    return MKL_OK;
}

mkl_status mkl_journal_store(const mkl_device *device, mkl_journal *journal, uint8_t phase) {
    const uint32_t sector_bytes = device->flash.sector_bytes;
    if (journal->next_at % sector_bytes == 0) {
        /* Before any erase, read the flash again: what is in RAM may come from a glitch. */
        mkl_journal again;
        mkl_status status = mkl_journal_load(device, &again);
        if (status != MKL_OK) {
            return status;
        }
        raise_floor(&journal->entry, &again.entry);
        journal->entry.serial = again.entry.serial;
        journal->next_at = again.next_at;
    }
    journal->entry.format = format_of(&journal->entry);
    journal->entry.serial++;
    journal->entry.phase = phase;
    stored_entry stored = {.bytes = {0}};
    stored.entry = journal->entry;
    stored.entry.check = check_of(&stored);
    mkl_status status = mkl_flash_write(&device->flash, journal->next_at, stored.bytes);
    journal->next_at =
        status == MKL_OK ? journal->next_at + MKL_FLASH_WRITE_BYTES : device->journal_at;
    return status;
}
