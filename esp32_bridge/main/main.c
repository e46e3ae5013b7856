/* Starts BTstack as its own btstack_init would, but on the transport of controller.c. */
#include "ble/le_device_db_tlv.h"
#include "btstack.h"
#include "btstack_run_loop_freertos.h"
#include "btstack_tlv_esp32.h"
#include "controller.h"
#include "esp_system.h"
#include "radio.h"
#include "uart.h"

static mlb_bridge bridge;

/* The host sees the new bridge's first status, gives it its role again, and resends. */
static void restart(const char *reason) {
    printf("merklink: restarting, because %s\n", reason);
    esp_restart();
}

static void on_tick(btstack_timer_source_t *timer) {
    mlb_controller_tick();
    mlb_radio_tick();
    btstack_run_loop_set_timer(timer, MLB_TICK_MS);
    btstack_run_loop_add_timer(timer);
}

void app_main(void) {
    static btstack_timer_source_t timer = {.process = on_tick};
    mlb_init(&bridge);
    btstack_memory_init();
    btstack_run_loop_init(btstack_run_loop_freertos_get_instance());
    hci_init(mlb_controller_transport(restart), NULL);

    /* This also opens the flash store in which the radio keeps its calibration. */
    const btstack_tlv_t *store = btstack_tlv_esp32_get_instance();
    btstack_tlv_set_instance(store, NULL);
    le_device_db_tlv_configure(store, NULL);

    mlb_uart_start(&bridge, mlb_radio_serve);
    mlb_radio_start(&bridge, mlb_uart_serve, restart);
    on_tick(&timer);
    btstack_run_loop_execute();
}
