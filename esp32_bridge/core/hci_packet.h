/* What passes between a Bluetooth stack and its controller (Bluetooth Core, volume 4, parts A and
 * E). A packet here starts with its type:
 *
 *     command:  01  opcode:2  length:1  parameters        integers are little-endian
 *     data:     02  handle:2  length:2  bytes
 *     event:    04  code:1    length:1  parameters */
#ifndef MLB_HCI_PACKET_H
#define MLB_HCI_PACKET_H

enum { MLB_HCI_COMMAND = 0x01, MLB_HCI_DATA = 0x02, MLB_HCI_EVENT = 0x04 };

#define MLB_MAX_HCI_DATA   (5 + 251) /* one long radio packet */
#define MLB_MAX_HCI_PACKET (3 + 255) /* the longest event */

#endif
