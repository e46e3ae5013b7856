/* Translates between the core's mlb_connection and BTstack. */
#include "radio.h"

#include "btstack.h"
#include "central.h"
#include "peripheral.h"

enum {
    LONG_PACKET = 251,
    LONG_PACKET_US = 2120,
    MAX_EVENT = 2 * MLB_MAX_INTERVAL, /* in 0.625 ms: packets may fill the whole interval */
    SUPERVISION = 200,                /* in 10 ms */
    SCAN_PERIOD = 48,                 /* in 0.625 ms, and all of it is spent listening */
    ADVERTISING_INTERVAL = 32,        /* in 0.625 ms */
    CONNECTABLE_UNDIRECTED = 0,
    ALL_CHANNELS = 7,
};

static mlb_connection connection;

static void advertise(uint8_t *advertisement, size_t size) {
    gap_advertisements_set_data((uint8_t)size, advertisement);
    gap_advertisements_enable(1);
}

static void stop_seeking(void) {
    gap_stop_scan();
    gap_advertisements_enable(0);
}

static bool connect_to(const uint8_t address[MLB_ADDRESS_SIZE], uint8_t type) {
    return gap_connect(address, (bd_addr_type_t)type) == ERROR_CODE_SUCCESS;
}

static void cancel(void) {
    gap_connect_cancel();
}

static void disconnect(uint16_t handle) {
    gap_disconnect(handle);
}

static void ask_for_short_interval(uint16_t handle) {
    gap_request_connection_parameter_update(handle, MLB_MIN_INTERVAL, MLB_MAX_INTERVAL, 0,
                                            SUPERVISION);
}

/* BTstack 1.8.2 compiles gap_le_set_data_length's command only along with a Bluetooth 6 option. */
static void ask_for_long_packets(uint16_t handle) {
    hci_send_cmd(&hci_le_set_data_length, handle, LONG_PACKET, LONG_PACKET_US);
}

static void on_turn(void *unused) {
    (void)unused;
    mlb_connection_turn(&connection);
}

static bool request_turn(uint16_t handle, uint8_t role) {
    static btstack_context_callback_registration_t turn = {.callback = on_turn};
    const uint8_t status = role == MLB_CENTRAL
                               ? gatt_client_request_to_write_without_response(&turn, handle)
                               : att_server_request_to_send_notification(&turn, handle);
    return status == ERROR_CODE_SUCCESS;
}

static void send_fragment(uint16_t handle, uint8_t role, uint8_t *fragment, uint16_t size) {
    (role == MLB_CENTRAL ? mlb_central_write : mlb_peripheral_notify)(handle, fragment, size);
}

static void on_report(const uint8_t *event) {
    if (gap_event_advertising_report_get_advertising_event_type(event) == CONNECTABLE_UNDIRECTED) {
        bd_addr_t address;
        gap_event_advertising_report_get_address(event, address);
        mlb_connection_heard(&connection, address,
                             gap_event_advertising_report_get_address_type(event),
                             gap_event_advertising_report_get_data(event),
                             gap_event_advertising_report_get_data_length(event));
    }
}

static void on_connection(const uint8_t *event) {
    if (gap_subevent_le_connection_complete_get_status(event) != ERROR_CODE_SUCCESS) {
        mlb_connection_not_made(&connection);
        return;
    }
    const bool central = gap_subevent_le_connection_complete_get_role(event) == HCI_ROLE_MASTER;
    mlb_connection_made(&connection,
                        gap_subevent_le_connection_complete_get_connection_handle(event),
                        central ? MLB_CENTRAL : MLB_PERIPHERAL,
                        gap_subevent_le_connection_complete_get_conn_interval(event));
}

static void on_hci_event(uint8_t type, uint16_t channel, uint8_t *event, uint16_t size) {
    (void)type, (void)channel, (void)size;
    const uint8_t kind = hci_event_packet_get_type(event);
    if (kind == GAP_EVENT_ADVERTISING_REPORT) {
        on_report(event);
    } else if (kind == HCI_EVENT_META_GAP &&
               hci_event_gap_meta_get_subevent_code(event) == GAP_SUBEVENT_LE_CONNECTION_COMPLETE) {
        on_connection(event);
    } else if (kind == HCI_EVENT_DISCONNECTION_COMPLETE &&
               hci_event_disconnection_complete_get_status(event) == ERROR_CODE_SUCCESS) {
        mlb_connection_ended(&connection,
                             hci_event_disconnection_complete_get_connection_handle(event));
    }
    if (hci_can_send_command_packet_now()) {
        mlb_connection_controller_free(&connection);
    }
}

void mlb_radio_serve(void) {
    mlb_connection_serve(&connection);
}

void mlb_radio_tick(void) {
    mlb_connection_tick(&connection);
}

void mlb_radio_start(mlb_bridge *bridge, void (*serve_host)(void),
                     void (*restart)(const char *reason)) {
    static btstack_packet_callback_registration_t listener = {.callback = on_hci_event};
    static uint8_t scan_response[MLB_SCAN_RESPONSE_SIZE];
    static mlb_stack stack = {
        .scan = gap_start_scan,
        .advertise = advertise,
        .stop_seeking = stop_seeking,
        .connect = connect_to,
        .cancel = cancel,
        .disconnect = disconnect,
        .ask_for_short_interval = ask_for_short_interval,
        .ask_for_long_packets = ask_for_long_packets,
        .query = mlb_central_query,
        .request_turn = request_turn,
        .send = send_fragment,
    };
    stack.serve_host = serve_host;
    stack.restart = restart;
    mlb_connection_init(&connection, bridge, &stack);

    l2cap_init();
    sm_init();
    mlb_central_init(&connection);
    mlb_peripheral_init(&connection);

    mlb_build_scan_response(scan_response);
    gap_scan_response_set_data(sizeof scan_response, scan_response);
    gap_advertisements_set_params(ADVERTISING_INTERVAL, ADVERTISING_INTERVAL,
                                  CONNECTABLE_UNDIRECTED, 0, (bd_addr_t){0}, ALL_CHANNELS, 0);
    gap_set_scan_parameters(0 /* passive */, SCAN_PERIOD, SCAN_PERIOD);
    gap_set_scan_duplicate_filter(true);
    gap_set_connection_parameters(SCAN_PERIOD, SCAN_PERIOD, MLB_MIN_INTERVAL, MLB_MAX_INTERVAL, 0,
                                  SUPERVISION, 0, MAX_EVENT);
    hci_add_event_handler(&listener);
    hci_power_control(HCI_POWER_ON);
    serve_host();
}
