/* This takes the place of BTstack 1.8.2's own transport, in which advertisements can crowd out a
 * command's reply, and a nearly full ring delivers garbage (docs/evidence/bridge.md). */
#include "controller.h"

#include "btstack.h"
#include "esp_bt.h"
#include "freertos/FreeRTOS.h"
#include "freertos/semphr.h"
#include "inbox.h"
#include "watchdog.h"

#if defined(HAVE_MALLOC) || !defined(ENABLE_HCI_CONTROLLER_TO_HOST_FLOW_CONTROL)
#error "BTstack has the wrong settings: use config/btstack_config.h"
#endif
_Static_assert(HCI_HOST_ACL_PACKET_NUM <= MLB_INBOX_DATA_PACKETS &&
                   1 + HCI_ACL_HEADER_SIZE + HCI_HOST_ACL_PACKET_LEN <= MLB_MAX_HCI_DATA,
               "the inbox must hold all the data that the controller may send");
_Static_assert(HCI_OUTGOING_PRE_BUFFER_SIZE >= 1, "a packet's type goes in front of it");

static void (*restart)(const char *reason);
static void (*to_stack)(uint8_t type, uint8_t *packet, uint16_t size);
static mlb_watchdog watchdog;

/* Shared with the controller's task. */
static SemaphoreHandle_t lock;
static mlb_inbox inbox;
static bool packet_lost;

static void deliver_one(void *unused);
static btstack_context_callback_registration_t delivery = {.callback = deliver_one};

static void deliver_one(void *unused) {
    (void)unused;
    /* BTstack writes in front of a packet, and one byte behind an event. */
    static uint8_t buffer[HCI_INCOMING_PRE_BUFFER_SIZE + MLB_MAX_HCI_PACKET + 1];
    uint8_t *packet = buffer + HCI_INCOMING_PRE_BUFFER_SIZE;

    xSemaphoreTake(lock, portMAX_DELAY);
    const size_t size = mlb_inbox_take(&inbox, packet);
    const bool lost = packet_lost;
    xSemaphoreGive(lock);

    if (lost) {
        restart("a packet from the controller was lost");
    } else if (size > 0) {
        mlb_watchdog_see(&watchdog, packet, size);
        to_stack(packet[0], packet + 1, (uint16_t)(size - 1));
        btstack_run_loop_execute_on_main_thread(&delivery); /* after the UART has had a turn */
    }
}

static void announce_sent(void *unused) {
    (void)unused;
    uint8_t event[] = {HCI_EVENT_TRANSPORT_PACKET_SENT, 0};
    to_stack(HCI_EVENT_PACKET, event, sizeof event);
}

/* These two run in the controller's task. */
static int on_packet(uint8_t *packet, uint16_t size) {
    xSemaphoreTake(lock, portMAX_DELAY);
    packet_lost |= !mlb_inbox_put(&inbox, packet, size);
    xSemaphoreGive(lock);
    btstack_run_loop_execute_on_main_thread(&delivery);
    return 0;
}

static void on_sent(void) {
    static btstack_context_callback_registration_t announcement = {.callback = announce_sent};
    btstack_run_loop_execute_on_main_thread(&announcement);
}

static int power_on(void) {
    static const esp_vhci_host_callback_t callbacks = {.notify_host_send_available = on_sent,
                                                       .notify_host_recv = on_packet};
    esp_bt_controller_config_t config = BT_CONTROLLER_INIT_CONFIG_DEFAULT();
    ESP_ERROR_CHECK(esp_bt_controller_mem_release(ESP_BT_MODE_CLASSIC_BT));
    ESP_ERROR_CHECK(esp_bt_controller_init(&config));
    ESP_ERROR_CHECK(esp_bt_controller_enable(ESP_BT_MODE_BLE));
    ESP_ERROR_CHECK(esp_vhci_host_register_callback(&callbacks));
    return 0;
}

/* BTstack switches the controller off only after a hardware error. */
static int power_off(void) {
    restart("the controller has failed");
    return 0;
}

static void set_handler(void (*handler)(uint8_t type, uint8_t *packet, uint16_t size)) {
    to_stack = handler;
}

static int can_send(uint8_t type) {
    (void)type;
    return esp_vhci_host_check_send_available();
}

static int send_packet(uint8_t type, uint8_t *body, int size) {
    uint8_t *packet = body - 1;
    packet[0] = type;
    mlb_watchdog_see(&watchdog, packet, (size_t)size + 1);
    esp_vhci_host_send_packet(packet, (uint16_t)(size + 1));
    return 0;
}

const hci_transport_t *mlb_controller_transport(void (*the_restart)(const char *reason)) {
    static const hci_transport_t transport = {
        .name = "merklink",
        .open = power_on,
        .close = power_off,
        .register_packet_handler = set_handler,
        .can_send_packet_now = can_send,
        .send_packet = send_packet,
    };
    static StaticSemaphore_t lock_storage;
    restart = the_restart;
    lock = xSemaphoreCreateMutexStatic(&lock_storage);
    mlb_inbox_init(&inbox);
    return &transport;
}

void mlb_controller_tick(void) {
    if (mlb_watchdog_tick(&watchdog)) {
        restart("the controller does not answer");
    }
}
