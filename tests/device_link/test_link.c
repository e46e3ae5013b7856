/* What needs a clock in hand, or a bridge that says exactly one thing. */
#include "bench.h"

static mkl_reply_state state(void) {
    return mkl_link_reply_state(&bench.link);
}

static void answer(uint32_t reply_size, uint16_t room) {
    start(reply_size);
    give_credit(room);
    give_piece(1, 10, 0, 10);
}

static void test_a_name_has_1_to_26_bytes(void) {
    mkl_link_config other = config;
    const char *const longest = "?abcdefghijklmnopqrstuvwxyz";
    for (size_t skipped = 0; skipped <= 27; skipped++) {
        other.name = longest + skipped;
        const mkl_status expected = skipped % 27 ? MKL_OK : MKL_ERR_ARGUMENT;
        CHECK(mkl_link_start(&bench.link, &other) == expected);
    }
}

static void test_the_bridge_is_configured_until_it_is_connected_and_whenever_it_is_silent(void) {
    start(0);
    CHECK(poll_after(0) == MLB_CONFIGURE && poll_after(199) == MLB_NO_FRAME);
    const char *const others[] = {"", "senso", "sensor2", "tensor"};
    for (size_t i = 0; i < 4; i++) {
        give_status(0, 4096, 247, others[i]);
        CHECK(!mkl_link_connected(&bench.link) && poll_after(200) == MLB_CONFIGURE);
    }
    give_status(0, 4096, 0, NAME);
    CHECK(!mkl_link_connected(&bench.link) && poll_after(200) == MLB_CONFIGURE);
    give_credit(4096);
    CHECK(mkl_link_connected(&bench.link) && poll_after(200) == MLB_NO_FRAME);
    CHECK(poll_after(200) == MLB_CONFIGURE);
}

static void test_a_reply_waits_for_credit_and_asks_for_it(void) {
    answer(1000, 27 + 2 * 163 + 162);
    CHECK(drain() == 256);
    give_piece(1, 10, 0, 0);
    CHECK(poll_after(200) == MLB_CONFIGURE && drain() == 0);
    give_credit(4096);
    CHECK(drain() == 1000 - 256);
}

static void test_only_an_answer_to_the_latest_piece_starts_a_round(void) {
    answer(5000, 60000);
    CHECK(drain() == 4096);
    give_want(1, 31, 3968, 5000);
    give_want(2, 32, 4096, 5000);
    give_want(1, 32, 4096, 5001);
    CHECK(drain() == 0);
    give_want(1, 32, 128, 256);
    CHECK(drain() == 128);
    give_want(1, 33, 4096, 5000);
    CHECK(drain() == 904);
}

static void test_a_request_is_taken_in_order_and_once(void) {
    start(5);
    give_credit(4096);
    drain();
    give_piece(1, 900, 0, 100);
    give_piece(1, 900, 200, 100);
    give_piece(1, 900, 50, 100);
    give_piece(1, 900, 150, 751);
    CHECK(bench.taken == 150 && poll_after(0) == MLB_DATA);
    CHECK(written_at(MKL_PAIRS_AT) == 150 && written_at(MKL_PAIRS_AT + 4) == 150 + 116);
    CHECK(written_at(MKL_DATA_AT) == UINT32_MAX && written_at(MKL_DATA_AT + 4) == 300);
    give_piece(1, 900, 150, 750);
    give_piece(1, 900, 0, 900);
    CHECK(bench.finished == 1 && drain() == 5);
}

static void test_a_reply_has_arrived_only_once_it_is_confirmed(void) {
    answer(10, 4096);
    drain();
    give_want(2, 1, 0, 0);
    CHECK(state() == MKL_REPLY_SENDING);
    give_want(1, 1, 0, 0);
    CHECK(state() == MKL_REPLY_ARRIVED);
    give_piece(2, 10, 0, 5);
    CHECK(state() == MKL_REPLY_NONE);
}

static void test_the_wait_for_a_confirmation_begins_after_the_service_and_lasts_3_seconds(void) {
    answer(10, 4096);
    poll_after(60000);
    drain();
    poll_after(2999);
    CHECK(state() == MKL_REPLY_SENDING);
    poll_after(1);
    CHECK(state() == MKL_REPLY_UNCONFIRMED);
    give_want(1, 1, 0, 10);
    CHECK(drain() == 10);
    give_want(1, 2, 0, 0);
    CHECK(state() == MKL_REPLY_ARRIVED);
}

static void test_a_board_that_keeps_asking_holds_up_a_reboot_for_30_seconds(void) {
    answer(10, 4096);
    drain();
    for (int second = 0; second < 30; second++) {
        CHECK(state() == MKL_REPLY_SENDING);
        give_piece(1, 10, 0, 0);
        CHECK(poll_after(1000) == MLB_DATA && bench.written.size == MKL_DATA_AT);
    }
    CHECK(state() == MKL_REPLY_UNCONFIRMED);
}

static void test_a_reply_that_cannot_be_read_is_not_sent(void) {
    answer(300, 4096);
    bench.unreadable = true;
    CHECK(drain() == 0);
    bench.unreadable = false;
    give_want(1, 0, 0, 300);
    CHECK(drain() == 300);
}

int main(void) {
    test_a_name_has_1_to_26_bytes();
    test_the_bridge_is_configured_until_it_is_connected_and_whenever_it_is_silent();
    test_a_reply_waits_for_credit_and_asks_for_it();
    test_only_an_answer_to_the_latest_piece_starts_a_round();
    test_a_request_is_taken_in_order_and_once();
    test_a_reply_has_arrived_only_once_it_is_confirmed();
    test_the_wait_for_a_confirmation_begins_after_the_service_and_lasts_3_seconds();
    test_a_board_that_keeps_asking_holds_up_a_reboot_for_30_seconds();
    test_a_reply_that_cannot_be_read_is_not_sent();
    return 0;
}
