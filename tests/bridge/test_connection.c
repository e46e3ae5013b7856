#include "fake_stack.h"

enum { HANDLE = 7, OTHER = 8, MTU = 100, SECOND = MLB_TICKS_PER_SECOND };

static const uint8_t roles[] = {MLB_CENTRAL, MLB_PERIPHERAL};
static const uint8_t payload[500] = {1};

static void begin_attempt(void) {
    power_on();
    configure(MLB_CENTRAL, 'a');
    hear('a');
    CHECK(fake.attempting);
}

static void make(uint8_t role) {
    configure(role, 'a');
    hear('a');
    end_attempt();
    mlb_connection_made(&connection, HANDLE, role, MLB_MAX_INTERVAL);
    CHECK(!fake.scanning && !fake.advertising && bridge.mtu == 0);
}

/* Answers a central's three queries as a peer that lacks one part, until it hangs up. */
static void answer_queries(mlb_part lacking) {
    for (mlb_query query = 0; query <= MLB_SUBSCRIBE && connection.state != MLB_CLOSING; query++) {
        CHECK(fake.query == query && bridge.mtu == 0);
        for (mlb_part part = 0; part <= MLB_OTHER_UUID; part++) {
            const mlb_query finder =
                part == MLB_SERVICE ? MLB_FIND_SERVICE : MLB_FIND_CHARACTERISTICS;
            if (query == finder) {
                mlb_connection_discovered(&connection, part == lacking ? OTHER : HANDLE, part);
            }
        }
        mlb_connection_query_done(&connection, HANDLE, true, MTU);
    }
}

static void flow(uint8_t role) {
    make(role);
    const size_t serves = fake.serves;
    if (role == MLB_CENTRAL) {
        answer_queries(MLB_OTHER_UUID);
    } else {
        mlb_connection_subscription(&connection, HANDLE, true, MTU);
    }
    CHECK(bridge.mtu == MTU && fake.serves > serves);
}

static void end(void) {
    fake.turn_wanted = false;
    mlb_connection_ended(&connection, HANDLE);
}

static bool seeks_as(uint8_t role) {
    return fake.scanning == (role == MLB_CENTRAL) && fake.advertising == (role == MLB_PERIPHERAL);
}

static void check_hung_up(void) {
    CHECK(fake.disconnects == 1 && fake.hung_up_on == HANDLE);
    CHECK(bridge.mtu == 0 && seeks_as(MLB_IDLE));
    end();
    CHECK(seeks_as(connection.config.role));
}

static void peer_sends(uint16_t handle) {
    uint8_t wire[MLB_MAX_FRAME];
    const mlb_frame frame = {.kind = MLB_DATA, .payload = payload, .size = 9};
    mlb_connection_received(&connection, handle, wire, mlb_frame_encode(&frame, wire));
}

static void it_seeks_in_the_role_and_name_of_the_moment(void) {
    power_on();
    pass_ticks(60 * SECOND);
    CHECK(seeks_as(MLB_IDLE));
    configure(MLB_PERIPHERAL, 'a');
    configure(MLB_PERIPHERAL, 'b');
    hear('b');
    pass_ticks(60 * SECOND);
    CHECK(seeks_as(MLB_PERIPHERAL) && !fake.attempting && fake.restarts == 0);
    CHECK(mlb_advertises(fake.advertisement, fake.advertisement_size, "b"));
    configure(MLB_CENTRAL, 'b');
    hear('a');
    CHECK(seeks_as(MLB_CENTRAL) && !fake.attempting);
    configure(MLB_IDLE, 'b');
    pass_ticks(60 * SECOND);
    CHECK(seeks_as(MLB_IDLE));
}

static void a_scan_begins_anew_every_second(void) {
    power_on();
    configure(MLB_CENTRAL, 'a');
    pass_ticks(10 * SECOND - 1);
    CHECK(fake.scans == 10 && fake.scanning);
}

static void data_flows_both_ways_after_every_reconnect(uint8_t role, bool prompt) {
    power_on();
    fake.prompt = prompt;
    for (size_t round = 1; round <= 3; round++) {
        flow(role);
        pass_ticks(60 * SECOND);
        fake.bytes_sent = 0;
        host_sends(MLB_DATA, payload, sizeof payload);
        host_sends(MLB_DATA, payload, sizeof payload);
        while (fake.turn_wanted) {
            give_turn();
        }
        CHECK(fake.bytes_sent > 2 * sizeof payload && fake.sent_as == role);
        CHECK(bridge.to_air.used == 0);
        const size_t serves = fake.serves;
        peer_sends(HANDLE);
        CHECK(bridge.frames_to_host == round && fake.serves == serves + 1);

        host_sends(MLB_DATA, payload, sizeof payload); /* leaves a turn requested */
        end();
        CHECK(seeks_as(role) && bridge.mtu == 0 && fake.disconnects == 0);
    }
}

static void an_attempt_is_cancelled_after_two_seconds_and_awaited(void) {
    begin_attempt();
    pass_ticks(2 * SECOND - 1);
    CHECK(!fake.cancelling);
    pass_ticks(1);
    configure(MLB_PERIPHERAL, 'a');
    CHECK(fake.cancelling && seeks_as(MLB_IDLE));
    end_attempt();
    mlb_connection_not_made(&connection);
    CHECK(seeks_as(MLB_PERIPHERAL));
}

static void a_failed_or_refused_attempt_leads_to_a_new_scan(void) {
    begin_attempt();
    fake.prompt = true;
    mlb_connection_not_made(&connection);
    CHECK(!fake.attempting && fake.scanning && fake.scans == 2);
    fake.refusing = true;
    hear('a');
    CHECK(fake.scanning && fake.scans == 3);
}

static void a_connection_that_beats_its_cancel_is_ended(void) {
    begin_attempt();
    configure(MLB_CENTRAL, 'b');
    end_attempt();
    mlb_connection_made(&connection, HANDLE, MLB_CENTRAL, MLB_MAX_INTERVAL);
    check_hung_up();
}

static void a_connection_in_a_former_role_is_ended(void) {
    begin_attempt();
    mlb_connection_made(&connection, OTHER, MLB_PERIPHERAL, MLB_MAX_INTERVAL);
    CHECK(fake.hung_up_on == OTHER && connection.state == MLB_CONNECTING);
    power_on();
    configure(MLB_CENTRAL, 'a');
    mlb_connection_made(&connection, OTHER, MLB_PERIPHERAL, MLB_MAX_INTERVAL);
    CHECK(fake.hung_up_on == OTHER && fake.scanning);
}

static void setting_up_has_a_deadline(uint8_t role) {
    power_on();
    make(role);
    pass_ticks((role == MLB_CENTRAL ? 3 : 30) * SECOND - 1);
    CHECK(fake.disconnects == 0);
    pass_ticks(1);
    check_hung_up();
}

static void a_peer_without_the_whole_service_is_left(void) {
    for (mlb_part lacking = 0; lacking < MLB_OTHER_UUID; lacking++) {
        power_on();
        flow(MLB_CENTRAL); /* an earlier peer's parts must not count */
        end();
        make(MLB_CENTRAL);
        answer_queries(lacking);
        check_hung_up();
    }
}

static void a_failed_or_refused_query_ends_the_connection(void) {
    for (size_t good = 0; good < 3; good++) {
        power_on();
        make(MLB_CENTRAL);
        for (mlb_part part = 0; part < MLB_OTHER_UUID; part++) {
            mlb_connection_discovered(&connection, HANDLE, part);
        }
        for (size_t i = 0; i <= good; i++) {
            mlb_connection_query_done(&connection, HANDLE, i < good, MTU);
        }
        check_hung_up();
    }
    begin_attempt();
    end_attempt();
    fake.refusing = true;
    mlb_connection_made(&connection, HANDLE, MLB_CENTRAL, MLB_MAX_INTERVAL);
    check_hung_up();
}

static void a_new_name_or_a_refused_turn_ends_the_connection(uint8_t role) {
    power_on();
    flow(role);
    configure(role, 'b');
    configure(role, 'c');
    check_hung_up();
    power_on();
    flow(role);
    fake.refusing = true;
    host_sends(MLB_DATA, payload, 1);
    check_hung_up();
}

static void a_peripheral_follows_its_subscriber(void) {
    power_on();
    make(MLB_PERIPHERAL);
    mlb_connection_new_mtu(&connection, HANDLE, 50);
    mlb_connection_subscription(&connection, HANDLE, false, 50);
    mlb_connection_subscription(&connection, OTHER, true, 50);
    CHECK(bridge.mtu == 0 && fake.disconnects == 0);
    mlb_connection_subscription(&connection, HANDLE, true, 50);
    mlb_connection_new_mtu(&connection, HANDLE, 247);
    CHECK(bridge.mtu == 247 && bridge.connections == 1);
    mlb_connection_subscription(&connection, HANDLE, false, 247);
    check_hung_up();
}

static void a_subscriber_cannot_skip_a_centrals_discovery(void) {
    power_on();
    make(MLB_CENTRAL);
    mlb_connection_subscription(&connection, HANDLE, true, MTU);
    CHECK(bridge.mtu == 0);
}

static void news_of_another_connection_is_ignored(uint8_t role) {
    power_on();
    flow(role);
    mlb_connection_made(&connection, OTHER, role, MLB_MAX_INTERVAL);
    CHECK(fake.hung_up_on == OTHER);
    peer_sends(OTHER);
    mlb_connection_new_mtu(&connection, OTHER, 23);
    mlb_connection_subscription(&connection, OTHER, false, 23);
    mlb_connection_query_done(&connection, OTHER, false, 23);
    mlb_connection_ended(&connection, OTHER);
    CHECK(bridge.mtu == MTU && bridge.frames_to_host == 0 && fake.disconnects == 1);
}

static void it_asks_once_for_long_packets_and_a_short_interval(void) {
    power_on();
    make(MLB_PERIPHERAL);
    end();
    mlb_connection_controller_free(&connection);
    CHECK(fake.long_packets == 0 && fake.short_intervals == 0);
    mlb_connection_made(&connection, HANDLE, MLB_PERIPHERAL, MLB_MAX_INTERVAL + 1);
    mlb_connection_controller_free(&connection);
    mlb_connection_controller_free(&connection);
    CHECK(fake.long_packets == 1 && fake.short_intervals == 1);
}

static void a_stack_that_never_finishes_is_restarted(void) {
    begin_attempt();
    pass_ticks((2 + 3) * SECOND - 1);
    CHECK(fake.restarts == 0);
    pass_ticks(1);
    CHECK(fake.restarts == 1);

    power_on();
    flow(MLB_PERIPHERAL);
    configure(MLB_CENTRAL, 'a');
    pass_ticks(35 * SECOND - 1);
    configure(MLB_PERIPHERAL, 'a'); /* a host that keeps changing roles must not put it off */
    CHECK(fake.restarts == 0);
    pass_ticks(1);
    CHECK(fake.restarts == 1);
}

int main(void) {
    it_seeks_in_the_role_and_name_of_the_moment();
    a_scan_begins_anew_every_second();
    an_attempt_is_cancelled_after_two_seconds_and_awaited();
    a_failed_or_refused_attempt_leads_to_a_new_scan();
    a_connection_that_beats_its_cancel_is_ended();
    a_connection_in_a_former_role_is_ended();
    a_peer_without_the_whole_service_is_left();
    a_failed_or_refused_query_ends_the_connection();
    a_peripheral_follows_its_subscriber();
    a_subscriber_cannot_skip_a_centrals_discovery();
    it_asks_once_for_long_packets_and_a_short_interval();
    a_stack_that_never_finishes_is_restarted();
    for (size_t i = 0; i < sizeof roles; i++) {
        data_flows_both_ways_after_every_reconnect(roles[i], false);
        data_flows_both_ways_after_every_reconnect(roles[i], true);
        setting_up_has_a_deadline(roles[i]);
        a_new_name_or_a_refused_turn_ends_the_connection(roles[i]);
        news_of_another_connection_is_ignored(roles[i]);
    }
    return 0;
}
