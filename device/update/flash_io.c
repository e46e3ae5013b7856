#include "flash_io.h"

#include "bytes.h"
#include "hash/hash.h"

_Static_assert(MKL_CHOSEN(MKL_SHA256), "SUIT's digests need MKL_WITH_SHA256 in MKL_HASHES");

mkl_status mkl_flash_read(const mkl_flash *flash, uint32_t at, uint8_t *out, size_t length) {
    return flash->read(flash->context, at, out, length);
}

bool mkl_flash_equals(const mkl_flash *flash, const mkl_span *span, const uint8_t *bytes,
                      size_t length) {
    bool same = mkl_span_length(span) == length;
    for (uint32_t i = 0; same && i < length; i++) {
        uint8_t byte = 0;
        same = mkl_flash_read(flash, span->at + i, &byte, 1) == MKL_OK && byte == bytes[i];
    }
    return same;
}

bool mkl_flash_has_digest(const mkl_flash *flash, const mkl_span *span,
                          const uint8_t digest[MKL_DIGEST_BYTES]) {
    mkl_hash hash;
    uint8_t piece[64];
    mkl_hash_start(&hash, &mkl_sha256, MKL_DIGEST_BYTES);
    for (uint32_t at = span->at; at < span->end;) {
        uint32_t length = span->end - at < sizeof piece ? span->end - at : sizeof piece;
        if (mkl_flash_read(flash, at, piece, length) != MKL_OK) {
            return false;
        }
        mkl_hash_update(&hash, piece, length);
        at += length;
    }
    mkl_hash_finish(&hash, piece);
    return memcmp(piece, digest, MKL_DIGEST_BYTES) == 0;
}

mkl_status mkl_flash_write(const mkl_flash *flash, uint32_t at, const void *bytes) {
    mkl_status status = at % flash->sector_bytes ? MKL_OK : flash->erase(flash->context, at);
    return status == MKL_OK ? flash->program(flash->context, at, bytes, MKL_FLASH_WRITE_BYTES)
                            : status;
}

mkl_status mkl_flash_copy(const mkl_flash *flash, uint32_t to, uint32_t from, uint32_t sectors) {
    mkl_status status = MKL_OK;
    for (uint32_t done = 0; status == MKL_OK && done < sectors * flash->sector_bytes;
         done += MKL_FLASH_WRITE_BYTES) {
        _Alignas(uint32_t) uint8_t piece[MKL_FLASH_WRITE_BYTES];
        status = mkl_flash_read(flash, from + done, piece, sizeof piece);
        if (status == MKL_OK) {
            status = mkl_flash_write(flash, to + done, piece);
        }
    }
    return status;
}

mkl_status mkl_flash_append(const mkl_flash *flash, mkl_flash_writer *writer, const uint8_t *bytes,
                            size_t count) {
    mkl_status status = MKL_OK;
    for (size_t i = 0; status == MKL_OK && i < count; i++) {
        ((uint8_t *)writer->gathered)[writer->at++ % MKL_FLASH_WRITE_BYTES] = bytes[i];
        if (writer->at % MKL_FLASH_WRITE_BYTES == 0) {
            status = mkl_flash_write(flash, writer->at - MKL_FLASH_WRITE_BYTES, writer->gathered);
        }
    }
    return status;
}

mkl_status mkl_flash_flush(const mkl_flash *flash, mkl_flash_writer *writer) {
    uint32_t held = writer->at % MKL_FLASH_WRITE_BYTES;
    if (held == 0) {
        return MKL_OK;
    }
    memset((uint8_t *)writer->gathered + held, 0xff, MKL_FLASH_WRITE_BYTES - held);
    return mkl_flash_write(flash, writer->at - held, writer->gathered);
}
