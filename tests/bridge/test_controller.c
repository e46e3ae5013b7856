/* The inbox and the watchdog, which stand between the stack and its controller. */
#include "inbox.h"
#include "support.h"
#include "watchdog.h"

#include <string.h>

#define REPORT   "\x04\x3e\x00\x02"
#define LE_EVENT "\x04\x3e\x00\x01"
#define DATA     "\x02\x3e\x00\x02" /* which differs from a report only in its type */

static mlb_inbox inbox;
static mlb_watchdog watchdog;

/* A packet's later bytes follow from its size, so that garbage shows. */
static bool put(const char start[4], size_t size) {
    uint8_t packet[MLB_MAX_HCI_PACKET + 1];
    memset(packet, (uint8_t)size, sizeof packet);
    memcpy(packet, start, 4);
    return mlb_inbox_put(&inbox, packet, size);
}

/* Empties the inbox, and returns how many packets were not reports. */
static size_t drain(void) {
    uint8_t packet[MLB_MAX_HCI_PACKET];
    size_t count = 0;
    for (size_t size; (size = mlb_inbox_take(&inbox, packet)) > 0;) {
        for (size_t i = 4; i < size; i++) {
            CHECK(packet[i] == (uint8_t)size);
        }
        count += memcmp(packet, REPORT, 4) != 0;
    }
    CHECK(inbox.queue.used == 0);
    return count;
}

static void reports_never_crowd_out_data_or_events(void) {
    mlb_inbox_init(&inbox);
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 1000; i++) {
            CHECK(put(REPORT, 15 + random_below(32)));
        }
        CHECK(inbox.queue.used > 5000);
        for (int i = 0; i < 24; i++) {
            CHECK(i < 20 ? put(DATA, MLB_MAX_HCI_DATA) : put(LE_EVENT, MLB_MAX_HCI_PACKET));
            CHECK(put(REPORT, 15));
        }
        CHECK(drain() == 24);
    }
}

static void a_packet_fits_only_along_with_its_size(void) {
    mlb_inbox_init(&inbox);
    for (size_t size = 96; size <= 104; size++) {
        size_t count = 0;
        for (size_t room; (room = mlb_queue_room(&inbox.queue)) > 100; count++) {
            CHECK(put(DATA, room > 300 ? 100 : room - 102));
        }
        CHECK(put(DATA, size) == (size <= 98));
        CHECK(drain() == count + (size <= 98));
    }
}

static void a_packet_of_an_impossible_size_counts_as_lost(void) {
    mlb_inbox_init(&inbox);
    CHECK(!put(DATA, 0) && !put(DATA, MLB_MAX_HCI_PACKET + 1) && drain() == 0);
}

#define SEE(text) mlb_watchdog_see(&watchdog, (const uint8_t *)(text), sizeof(text) - 1)

#define RESET          "\x01\x03\x0c\x00"
#define RESET_COMPLETE "\x04\x0e\x04\x01\x03\x0c\x00"
#define CONNECT        "\x01\x0d\x20\x00"
#define CONNECT_STATUS "\x04\x0f\x04\x00\x01\x0d\x20"
#define PACKETS_DONE   "\x01\x35\x0c\x01\x00"

static bool overdue_after(int ticks) {
    bool overdue = false;
    while (ticks-- > 0) {
        overdue = mlb_watchdog_tick(&watchdog);
    }
    return overdue;
}

static void either_kind_of_reply_satisfies_the_watchdog(void) {
    SEE(RESET);
    CHECK(!overdue_after(29));
    SEE(RESET_COMPLETE);
    SEE(CONNECT);
    CHECK(!overdue_after(29));
    SEE(CONNECT_STATUS);
    SEE(PACKETS_DONE);
    CHECK(!overdue_after(1000));
}

static void nothing_else_does(void) {
    SEE(RESET);
    CHECK(!overdue_after(29));
    SEE(RESET);
    SEE(PACKETS_DONE);
    SEE(CONNECT_STATUS);
    SEE("\x04\x0e\x03\x01\x00\x00");     /* a reply to no command */
    SEE("\x02\x0e\x04\x01\x03\x0c\x00"); /* data that looks like the reply */
    SEE("\x04\x13\x04\x01\x03\x0c\x00"); /* and another event that does */
    for (size_t cut = 0; cut < 6; cut++) {
        mlb_watchdog_see(&watchdog, (const uint8_t *)RESET_COMPLETE, cut);
    }
    CHECK(overdue_after(1) && overdue_after(70000));
}

int main(void) {
    reports_never_crowd_out_data_or_events();
    a_packet_fits_only_along_with_its_size();
    a_packet_of_an_impossible_size_counts_as_lost();
    either_kind_of_reply_satisfies_the_watchdog();
    nothing_else_does();
    return 0;
}
