/*
 * A device that takes signed updates, and its boot loader.
 *
 * Firmware always runs from the running slot, so link it for running_at + envelope_bytes. A slot
 * holds, in format 1:
 *
 *   at 0               "MKS", the byte 1, and the envelope's length in 4 bytes, big-endian
 *   at 8               the SUIT envelope without its image
 *   at envelope_bytes  the image
 *
 * A factory writes the first firmware to the running slot in that form, and erases the journal.
 *
 * An update that replaces the trusted keys is a handover. The device keeps the envelope of each, in
 * the same form, and follows them from the factory's keys at every start. A factory erases them
 * too.
 *
 * Compile device/update with device/src and with zcbor 0.9, which device/update/zcbor.cmake finds.
 * MKL_HASHES must have MKL_WITH_SHA256.
 */
#ifndef MERKLINK_BOOT_H
#define MERKLINK_BOOT_H

#include <merklink/any_stream.h>
#include <merklink/flash.h>

#define MKL_UUID_BYTES 16

/* A key whose updates are taken, and the names by which a COSE signature refers to it. */
typedef struct {
    mkl_stream_key key;
    int32_t algorithm;
    const uint8_t *id; /* COSE's kid */
    size_t id_length;
} mkl_trusted_key;

/* An initializer for an HSS key, from the bytes of its .pub file. */
#define MKL_TRUSTED_HSS_KEY(public_key, public_key_length)                                         \
    {                                                                                              \
        .key = {.scheme = MKL_HSS, .bytes = (public_key), .length = (public_key_length)},          \
        .algorithm = -46, .id = (public_key) + 12, .id_length = MKL_ID_BYTES                       \
    }

/*
 * The boot loader and the application must describe the device alike. Every address and size is a
 * multiple of the sector's size, and the areas do not overlap.
 */
typedef struct {
    mkl_flash flash;
    uint32_t running_at;     /* slot_bytes */
    uint32_t spare_at;       /* slot_bytes and one sector more */
    uint32_t offer_at;       /* envelope_bytes, where an offer waits until it has been checked */
    uint32_t journal_at;     /* two sectors, which hold the rollback counter */
    uint32_t slot_bytes;     /* envelope_bytes and the largest image */
    uint32_t envelope_bytes; /* a signature and about 300 bytes; 4,096 suit a 15/8,10/8 key */
    const mkl_trusted_key *keys; /* the factory's; later ones are of the first one's kind */
    size_t key_count;
    uint8_t vendor_id[MKL_UUID_BYTES]; /* as `merklink update inspect` shows them */
    uint8_t class_id[MKL_UUID_BYTES];
    uint32_t handovers_at;   /* envelope_bytes for each */
    uint32_t most_handovers; /* up to 255; 0 unless the device's boot loader follows them */
} mkl_device;

/* The refusals are those of `merklink update push`. Zero is no verdict. */
typedef enum {
    MKL_BAD_ENVELOPE = 1,
    MKL_UNKNOWN_KEY,
    MKL_BAD_SIGNATURE,
    MKL_OTHER_VENDOR,
    MKL_OTHER_CLASS,
    MKL_OLD_SEQUENCE,
    MKL_TOO_LARGE,
    MKL_WRONG_DIGEST,
    MKL_NOT_STORED, /* the flash failed, or its journal has a format that this code cannot read */
    MKL_UNUSABLE_KEY,
    MKL_ACCEPTED = 0x5a,
} mkl_verdict;

/*
 * Swaps in an update that waits, or brings back the old image if a trial was not confirmed. Then it
 * verifies the running slot twice, and calls `start` with the image's address.
 *
 * `start` must jump to the address that it is given and never to a constant, so that a glitch which
 * strays into it starts nothing. A glitch can also spoil a return address, so let the chip's MPU
 * forbid all code but the boot loader's own until `start` lifts the ban.
 *
 * Both checks rest on `device`. Keep it in flash as a constant, or build it twice and compare.
 *
 * mkl_boot() returns only if no image may run, or if `start` returns
 * (MKL_ACCEPTED). Halt or reset then, and never start the image yourself.
 */
MKL_API mkl_verdict mkl_boot(const mkl_device *device, void (*start)(uint32_t image_at));

#endif
