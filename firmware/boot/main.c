/* The boot loader. */
#include "board.h"
#include "identity.h"
#include <string.h>

int main(void) {
    board_forbid_other_code();
    device_description description;
    describe_device(&description);
    /* Both of mkl_boot()'s decisions rest on the description, so it is made twice too. */
    uint8_t first[sizeof description];
    memcpy(first, &description, sizeof first);
    describe_device(&description);
    if (memcmp(first, (const uint8_t *)&description, sizeof first) != 0) {
        return 1;
    }
    const mkl_verdict verdict = mkl_boot(&description.device, board_jump);

    board_print("boot refused: ");
    board_print((const char[]){(char)('0' + verdict), '\n', '\0'});
    return 1;
}
