/* All that a board supplies. Its reset code sets the stack pointer and calls start(). */
#ifndef FIRMWARE_BOARD_H
#define FIRMWARE_BOARD_H

#include <merklink/base.h>

/* Sets up static variables, and calls board_start() and main(). It is in common/start.c. */
_Noreturn void start(void);

/* For the boot loader and the application. merklink/flash.h gives the rules for the flash. */
void board_start(void);
mkl_status board_flash_read(void *unused, uint32_t at, uint8_t *out, size_t length);
mkl_status board_flash_program(void *unused, uint32_t at, const uint8_t *bytes, size_t length);
mkl_status board_flash_erase(void *unused, uint32_t at);
/* For people to read. It must not use the bridge's UART, and may do nothing. */
void board_print(const char *text);
_Noreturn void board_halt(void);

/* For the boot loader: lets no code run but its own, until board_jump(). It may do nothing. */
void board_forbid_other_code(void);
/* For the boot loader: starts the image at this address, and never at a constant one. */
void board_jump(uint32_t image_at);

/* For the application. */
void board_link_start(void);
/* Returns what has arrived, up to `most` bytes, without waiting. */
size_t board_uart_read(uint8_t *out, size_t most);
void board_uart_write(void *unused, const uint8_t *bytes, size_t count);
uint32_t board_milliseconds(void);
/* Waits for a byte from the UART, but for 50 ms at most. It may return at once. */
void board_sleep(void);
_Noreturn void board_restart(void);

/* For attestation: reads from MKL_PUF_SRAM_BYTES of SRAM that nothing has written since power-up.
 */
mkl_status board_puf_read(void *unused, size_t offset, uint8_t *out, size_t length);

#endif
