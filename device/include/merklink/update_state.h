/* What merklink/update.h keeps. The members are private: they are here so that it needs no heap. */
#ifndef MERKLINK_UPDATE_STATE_H
#define MERKLINK_UPDATE_STATE_H

#include <merklink/boot.h>
#include <stdbool.h>

#define MKL_DIGEST_BYTES 32

/* The flash from `at` up to `end`. Nothing that is present ends at 0. */
typedef struct {
    uint32_t at;
    uint32_t end;
} mkl_span;

typedef struct {
    uint64_t sequence;
    uint64_t image_bytes;
    uint8_t image_digest[MKL_DIGEST_BYTES];
    uint8_t digest[MKL_DIGEST_BYTES]; /* of the manifest itself, which names the update */
    mkl_span next_keys;               /* the list of a handover */
} mkl_manifest;

/* One entry of the journal, as it lies in flash, in the chip's own byte order. */
typedef struct {
    uint32_t format;
    uint32_t serial; /* the entry with the highest one counts */
    uint64_t floor;
    uint32_t update;   /* the first bytes of the digest of the manifest that is being installed */
    uint32_t progress; /* sectors received, or steps of the swap done */
    uint16_t sectors;  /* how many are swapped */
#if defined(__BYTE_ORDER__) &&                                                                     \
    __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ /* format 1 has a phase of 16 bits here */
    uint8_t handovers;
    uint8_t phase;
#else
    uint8_t phase;
    uint8_t handovers;
#endif
    uint32_t check;
} mkl_journal_entry;

typedef struct {
    mkl_journal_entry entry;
    uint32_t next_at; /* a place that was erased since this start, or else a sector's start */
} mkl_journal;

/* Gathers bytes into whole writes. */
typedef struct {
    uint32_t at; /* of the next byte */
    uint32_t gathered[MKL_FLASH_WRITE_BYTES / 4];
} mkl_flash_writer;

typedef struct {
    const mkl_device *device;
    mkl_status status; /* after an error, the next request begins anew */
    uint16_t seconds;
    mkl_journal journal;
    mkl_manifest running;

    mkl_manifest incoming;
    mkl_flash_writer image;
    bool is_offered; /* `incoming` was accepted since this start, and `image` is in use */
    bool is_resumed; /* a part of the image is from an earlier offer */

    uint32_t request_bytes;
    uint32_t taken;
    uint8_t kind;
    bool is_dropped; /* the rest of this request is of no use */
    bool has_failed; /* the flash did, during this request */
    mkl_flash_writer offer;

    uint8_t reply[32];
    uint8_t reply_bytes;
} mkl_update;

#endif
