/*
 * The flash and the PUF of the boards under QEMU, whose memory is a file: see emulate.py.
 *
 * The flash has the rules of NOR flash with ECC. Only whole sectors are erased, to all ones, and
 * only a whole, erased unit can be programmed. The boot loader and the identity are locked.
 */
#include "board.h"
#include <merklink/flash.h>
#include <string.h>

#define ERASED 0xff

/* The power fails halfway through the first write or erase that starts at this address. */
#define POWER_FAILS_AT (*(const volatile uint32_t *)POWER_SWITCH_AT)

static _Noreturn void stop(const char *cause) {
    board_print(cause);
    board_halt();
}

static void require(int rule) {
    if (!rule) {
        stop("flash: misused\n");
    }
}

/* Erases if `bytes` is NULL. */
static mkl_status change(uint32_t at, const uint8_t *bytes, uint32_t length) {
    uint8_t *cells = (uint8_t *)at;
    require(at % length == 0 && at >= RUNNING_AT && at < FLASH_END);
    for (uint32_t i = 0; i < length; i++) {
        if (i == length / 2 && at == POWER_FAILS_AT) {
            stop("power fails\n");
        }
        require(!bytes || cells[i] == ERASED);
        cells[i] = bytes ? bytes[i] : ERASED;
    }
    return MKL_OK;
}

mkl_status board_flash_read(void *unused, uint32_t at, uint8_t *out, size_t length) {
    (void)unused;
    memcpy(out, (const uint8_t *)at, length);
    return MKL_OK;
}

mkl_status board_flash_program(void *unused, uint32_t at, const uint8_t *bytes, size_t length) {
    (void)unused;
    require(length == MKL_FLASH_WRITE_BYTES);
    return change(at, bytes, MKL_FLASH_WRITE_BYTES);
}

mkl_status board_flash_erase(void *unused, uint32_t at) {
    (void)unused;
    return change(at, NULL, SECTOR_BYTES);
}

mkl_status board_puf_read(void *unused, size_t offset, uint8_t *out, size_t length) {
    (void)unused;
    memcpy(out, (const uint8_t *)PUF_AT + offset, length);
    return MKL_OK;
}
