/* BTstack for the bridge: LE alone, and fixed pools. HAVE_MALLOC is left out on purpose. */
#ifndef BTSTACK_CONFIG_H
#define BTSTACK_CONFIG_H

#ifdef ESP_PLATFORM
#include "sdkconfig.h"
#define HAVE_EMBEDDED_TIME_MS
#define HAVE_FREERTOS_INCLUDE_PREFIX
#define HAVE_FREERTOS_TASK_NOTIFICATIONS

/* The controller holds packets back while this many wait in the inbox (core/inbox.h). */
#define ENABLE_HCI_CONTROLLER_TO_HOST_FLOW_CONTROL
#define HCI_HOST_ACL_PACKET_NUM 20
#define HCI_HOST_ACL_PACKET_LEN HCI_ACL_PAYLOAD_SIZE
#define HCI_HOST_SCO_PACKET_NUM 0
#define HCI_HOST_SCO_PACKET_LEN 0

/* BTstack's component always compiles its mesh sources, which need these. None is linked. */
#define ENABLE_MESH
#define ENABLE_MESH_PROVISIONER
#define MAX_NR_MESH_NETWORK_KEYS      1
#define MAX_NR_MESH_TRANSPORT_KEYS    1
#define MAX_NR_MESH_VIRTUAL_ADDRESSES 1
#endif

#define HAVE_ASSERT
#define ENABLE_LOG_ERROR
#define ENABLE_PRINTF_HEXDUMP

#define ENABLE_BLE
#define ENABLE_LE_CENTRAL
#define ENABLE_LE_PERIPHERAL
#define ENABLE_LE_DATA_LENGTH_EXTENSION

/* An ATT MTU of 247, at which a write or notification exactly fills one long packet. */
#define HCI_ACL_PAYLOAD_SIZE 251
#define MAX_ATT_DB_SIZE      256

/* A second connection can arrive just as the role changes. It is held only to be ended. */
#define MAX_NR_HCI_CONNECTIONS    2
#define MAX_NR_GATT_CLIENTS       1
#define MAX_NR_SM_LOOKUP_ENTRIES  2
#define NVM_NUM_DEVICE_DB_ENTRIES 1

#endif
