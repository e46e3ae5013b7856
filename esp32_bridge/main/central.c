#include "central.h"

#include "btstack.h"

static mlb_connection *connection;
static gatt_client_notification_t subscription;
static gatt_client_service_t service;
static gatt_client_characteristic_t parts[MLB_OTHER_UUID + 1];

static void on_characteristic(const uint8_t *event) {
    gatt_client_characteristic_t found;
    gatt_event_characteristic_query_result_get_characteristic(event, &found);
    const mlb_part part = mlb_part_of(found.uuid128);
    parts[part] = found;
    mlb_connection_discovered(connection, gatt_event_characteristic_query_result_get_handle(event),
                              part);
}

static void on_query_done(const uint8_t *event) {
    const hci_con_handle_t handle = gatt_event_query_complete_get_handle(event);
    const bool succeeded = gatt_event_query_complete_get_att_status(event) == ATT_ERROR_SUCCESS;
    uint16_t mtu = 0;
    if (succeeded) {
        gatt_client_get_mtu(handle, &mtu); /* BTstack exchanges it before the first query */
    }
    mlb_connection_query_done(connection, handle, succeeded, mtu);
}

static void on_gatt_event(uint8_t type, uint16_t channel, uint8_t *event, uint16_t size) {
    (void)type, (void)channel, (void)size;
    switch (hci_event_packet_get_type(event)) {
    case GATT_EVENT_SERVICE_QUERY_RESULT:
        gatt_event_service_query_result_get_service(event, &service);
        mlb_connection_discovered(connection, gatt_event_service_query_result_get_handle(event),
                                  MLB_SERVICE);
        break;
    case GATT_EVENT_CHARACTERISTIC_QUERY_RESULT:
        on_characteristic(event);
        break;
    case GATT_EVENT_QUERY_COMPLETE:
        on_query_done(event);
        break;
    case GATT_EVENT_NOTIFICATION:
        mlb_connection_received(connection, gatt_event_notification_get_handle(event),
                                gatt_event_notification_get_value(event),
                                gatt_event_notification_get_value_length(event));
        break;
    default:
        break;
    }
}

static uint8_t subscribe(hci_con_handle_t handle) {
    gatt_client_stop_listening_for_characteristic_value_updates(&subscription);
    gatt_client_listen_for_characteristic_value_updates(&subscription, on_gatt_event, handle,
                                                        &parts[MLB_TX]);
    return gatt_client_write_client_characteristic_configuration(
        on_gatt_event, handle, &parts[MLB_TX],
        GATT_CLIENT_CHARACTERISTICS_CONFIGURATION_NOTIFICATION);
}

bool mlb_central_query(uint16_t handle, mlb_query query) {
    switch (query) {
    case MLB_FIND_SERVICE:
        return gatt_client_discover_primary_services_by_uuid128(
                   on_gatt_event, handle, mlb_uuids[MLB_SERVICE]) == ERROR_CODE_SUCCESS;
    case MLB_FIND_CHARACTERISTICS:
        return gatt_client_discover_characteristics_for_service(on_gatt_event, handle, &service) ==
               ERROR_CODE_SUCCESS;
    default:
        return subscribe(handle) == ERROR_CODE_SUCCESS;
    }
}

void mlb_central_write(uint16_t handle, uint8_t *fragment, uint16_t size) {
    gatt_client_write_value_of_characteristic_without_response(handle, parts[MLB_RX].value_handle,
                                                               size, fragment);
}

void mlb_central_init(mlb_connection *the_connection) {
    connection = the_connection;
    gatt_client_init();
}
