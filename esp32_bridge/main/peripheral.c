#include "peripheral.h"

#include <string.h>

#include "btstack.h"

static mlb_connection *connection;
static uint16_t name_attribute, rx_attribute, tx_attribute, subscription_attribute;
static uint8_t no_value[1]; /* BTstack would hand a NULL to memcpy */

static uint16_t on_read(hci_con_handle_t handle, uint16_t attribute, uint16_t offset, uint8_t *out,
                        uint16_t most) {
    (void)handle;
    if (attribute == name_attribute) {
        const char *name = connection->config.name;
        return att_read_callback_handle_blob((const uint8_t *)name, (uint16_t)strlen(name), offset,
                                             out, most);
    }
    if (attribute == subscription_attribute) {
        return att_read_callback_handle_little_endian_16(connection->state == MLB_FLOWING, offset,
                                                         out, most);
    }
    return 0;
}

static int on_write(hci_con_handle_t handle, uint16_t attribute, uint16_t mode, uint16_t offset,
                    uint8_t *value, uint16_t size) {
    (void)offset;
    if (mode != ATT_TRANSACTION_MODE_NONE) { /* a stream has no use for queued writes */
        return mode == ATT_TRANSACTION_MODE_ACTIVE ? ATT_ERROR_REQUEST_NOT_SUPPORTED : 0;
    }
    if (attribute == rx_attribute) {
        mlb_connection_received(connection, handle, value, size);
    } else if (attribute == subscription_attribute) {
        if (size != 2) {
            return ATT_ERROR_INVALID_ATTRIBUTE_VALUE_LENGTH;
        }
        const bool subscribed = value[0] & GATT_CLIENT_CHARACTERISTICS_CONFIGURATION_NOTIFICATION;
        mlb_connection_subscription(connection, handle, subscribed, att_server_get_mtu(handle));
    }
    return 0;
}

static void on_att_event(uint8_t type, uint16_t channel, uint8_t *event, uint16_t size) {
    (void)type, (void)channel, (void)size;
    if (hci_event_packet_get_type(event) == ATT_EVENT_MTU_EXCHANGE_COMPLETE) {
        mlb_connection_new_mtu(connection, att_event_mtu_exchange_complete_get_handle(event),
                               att_event_mtu_exchange_complete_get_MTU(event));
    }
}

static uint16_t add_characteristic(mlb_part part, uint16_t properties) {
    return att_db_util_add_characteristic_uuid128(
        mlb_uuids[part], properties | ATT_PROPERTY_DYNAMIC, ATT_SECURITY_NONE, ATT_SECURITY_NONE,
        no_value, 0);
}

void mlb_peripheral_init(mlb_connection *the_connection) {
    connection = the_connection;
    att_db_util_init();
    att_db_util_add_service_uuid16(ORG_BLUETOOTH_SERVICE_GENERIC_ACCESS);
    name_attribute = att_db_util_add_characteristic_uuid16(
        ORG_BLUETOOTH_CHARACTERISTIC_GAP_DEVICE_NAME, ATT_PROPERTY_READ | ATT_PROPERTY_DYNAMIC,
        ATT_SECURITY_NONE, ATT_SECURITY_NONE, no_value, 0);
    att_db_util_add_service_uuid128(mlb_uuids[MLB_SERVICE]);
    rx_attribute =
        add_characteristic(MLB_RX, ATT_PROPERTY_WRITE | ATT_PROPERTY_WRITE_WITHOUT_RESPONSE);
    tx_attribute = add_characteristic(MLB_TX, ATT_PROPERTY_NOTIFY);
    subscription_attribute = (uint16_t)(tx_attribute + 1); /* BTstack adds this one itself */
    att_server_init(att_db_util_get_address(), on_read, on_write);
    att_server_register_packet_handler(on_att_event);
}

void mlb_peripheral_notify(uint16_t handle, uint8_t *fragment, uint16_t size) {
    att_server_notify(handle, tx_attribute, fragment, size);
}
