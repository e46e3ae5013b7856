#include "release.h"
#include "board.h"

void release_start(void) {
    board_print("firmware version " RELEASE_NAME "\n");
}

/* A product would try its sensors here. The demo's build decides the result. */
bool release_passes_self_test(void) {
    return !IS_FAULTY;
}
