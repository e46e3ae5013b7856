/* Reading, hashing, copying and appending, over the board's three functions. */
#ifndef MKL_FLASH_IO_H
#define MKL_FLASH_IO_H

#include <merklink/update_state.h>

static inline uint32_t mkl_span_length(const mkl_span *span) {
    return span->end - span->at;
}

MKL_CHECKED mkl_status mkl_flash_read(const mkl_flash *flash, uint32_t at, uint8_t *out,
                                      size_t length);
/* False too if the flash cannot be read. */
MKL_CHECKED bool mkl_flash_equals(const mkl_flash *flash, const mkl_span *span,
                                  const uint8_t *bytes, size_t length);
/* The same for the span's SHA-256. */
MKL_CHECKED bool mkl_flash_has_digest(const mkl_flash *flash, const mkl_span *span,
                                      const uint8_t digest[MKL_DIGEST_BYTES]);

/* Erases and fills whole sectors. It can be repeated after a power cut, since `from` stays. */
MKL_CHECKED mkl_status mkl_flash_copy(const mkl_flash *flash, uint32_t to, uint32_t from,
                                      uint32_t sectors);

/* A writer must start at a sector's start. It erases each sector before its first write there. */
MKL_CHECKED mkl_status mkl_flash_append(const mkl_flash *flash, mkl_flash_writer *writer,
                                        const uint8_t *bytes, size_t count);
/* Writes what is still gathered. Nothing may be appended afterwards. */
MKL_CHECKED mkl_status mkl_flash_flush(const mkl_flash *flash, mkl_flash_writer *writer);
/* One write, before which the sector is erased if `at` is its start. */
MKL_CHECKED mkl_status mkl_flash_write(const mkl_flash *flash, uint32_t at, const void *bytes);

#endif
