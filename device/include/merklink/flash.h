/*
 * The flash that a board supplies for updates.
 *
 * The library erases whole sectors, and programs each place at most once between two erases. The
 * power may fail at any moment, and leave any bits in the place that was being written or erased.
 */
#ifndef MERKLINK_FLASH_H
#define MERKLINK_FLASH_H

#include <merklink/base.h>
#include <merklink/config.h>

/*
 * Every write is this long, and starts at a multiple of it. Raise it in your config header if your
 * chip programs larger units. The boot loader and the application must agree on it.
 */
#ifndef MKL_FLASH_WRITE_BYTES
#define MKL_FLASH_WRITE_BYTES 32
#endif
#if MKL_FLASH_WRITE_BYTES < 32 || (MKL_FLASH_WRITE_BYTES & (MKL_FLASH_WRITE_BYTES - 1))
#error "MKL_FLASH_WRITE_BYTES must be a power of two, and at least 32"
#endif

/*
 * Each function returns once its work is done: MKL_OK, or any other status if the hardware failed.
 * An address means whatever you like, as long as mkl_device counts in the same way.
 */
typedef struct {
    /* Any address and length. A half-written place is no failure, even if its ECC is wrong. */
    mkl_status (*read)(void *context, uint32_t at, uint8_t *out, size_t length);
    /* `bytes` is in RAM, on a 4-byte boundary, and `length` is MKL_FLASH_WRITE_BYTES. */
    mkl_status (*program)(void *context, uint32_t at, const uint8_t *bytes, size_t length);
    /* Erases the sector that starts at `at`. */
    mkl_status (*erase)(void *context, uint32_t at);
    void *context;
    uint32_t sector_bytes; /* a multiple of MKL_FLASH_WRITE_BYTES */
} mkl_flash;

#endif
