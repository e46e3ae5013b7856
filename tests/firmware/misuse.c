/* Takes the boot loader's place, and does MISUSE to the emulated flash after a proper use. */
#include "board.h"

static const uint8_t unit[64] = {1};

static void program(uint32_t at, size_t length) {
    (void)board_flash_program(NULL, at, unit, length);
}

static void erase(uint32_t at) {
    (void)board_flash_erase(NULL, at);
}

int main(void) {
    program(SPARE_AT, 32);
    erase(SPARE_AT);
    program(SPARE_AT, 32);
    board_print("proper\n");
    MISUSE;
    board_print("allowed\n");
    return 0;
}
