/* The application: it ends its own trial, and then serves the link. */
#include "attestation.h"
#include "board.h"
#include "identity.h"
#include "link_state.h"
#include "release.h"
#include <merklink/update.h>

enum { SECONDS_TO_INSTALL = 30 }; /* for the swap, the restart and the self-test */

static device_description description;
static mkl_update update;
static mkl_route routes[2];
static mkl_link_config config;
static mkl_link link;

static bool start_link(void) {
    routes[0] =
        (mkl_route){MKL_UPDATE_FIRST_KIND, MKL_UPDATE_LAST_KIND, mkl_update_service(&update)};
    config = (mkl_link_config){
        .name = identity.name,
        .routes = routes,
        .route_count = attestation_start(&routes[1]) ? 2 : 1,
        .receive_buffer = 0, /* the UART is polled, so nothing may come while we are busy */
        .write = board_uart_write,
    };
    board_link_start();
    return mkl_link_start(&link, &config) == MKL_OK;
}

static void end_trial(bool has_started) {
    if (has_started && release_passes_self_test() && mkl_update_confirm(&update) == MKL_OK) {
        board_print("confirmed\n");
        return;
    }
    board_print("not confirmed\n");
    board_restart();
}

static void serve_link(void) {
    uint8_t bytes[32];
    const size_t count = board_uart_read(bytes, sizeof bytes);
    mkl_link_receive(&link, bytes, count);
    if (!mkl_link_poll(&link, board_milliseconds()) && count == 0) {
        board_sleep();
    }
}

int main(void) {
    release_start();
    describe_device(&description);
    if (mkl_update_begin(&update, &description.device, SECONDS_TO_INSTALL) != MKL_OK) {
        /* If this is a trial, the old image comes back. Otherwise the flash gets another try. */
        board_print("cannot read the slots\n");
        board_restart();
    }
    const bool has_link = start_link();
    if (mkl_update_on_trial(&update)) {
        end_trial(has_link && knows_vendor_key()); /* or no later update could be taken */
    }
    if (!has_link) {
        board_print("the device has no name\n");
        return 1;
    }
    while (!mkl_update_wants_restart(&update)) {
        serve_link();
    }
    board_restart();
}
