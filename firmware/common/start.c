#include "board.h"
#include <string.h>

/* From program.ld. */
extern uint8_t data_in_flash[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void start(void) {
    memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    board_start();
    (void)main();
    board_halt();
}
