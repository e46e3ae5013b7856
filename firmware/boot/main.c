/* The boot loader. */
#include "board.h"
#include "identity.h"

int main(void) {
    device_description description;
    describe_device(&description);
    const mkl_verdict verdict = mkl_boot(&description.device, board_jump);

    board_print("boot refused: ");
    board_print((const char[]){(char)('0' + verdict), '\n', '\0'});
    return 1;
}
