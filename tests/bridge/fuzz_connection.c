/* A libFuzzer target for the connection. An input is a list of steps, `event:1 a:1`, in any order
 * that a stack could give them. Whatever happens, the stack is asked for nothing that it would
 * refuse, and the bridge is never left without a way forward. */
#include "fake_stack.h"

enum {
    CONFIGURE,
    DATA,
    TICKS,
    HEAR,
    HEAR_ANYTHING,
    MADE,
    NOT_MADE,
    ENDED,
    DISCOVERED,
    QUERY_DONE,
    SUBSCRIPTION,
    NEW_MTU,
    TURN,
    MOOD,
    EVENTS,
};

static void connection_comes(uint16_t handle, uint8_t interval) {
    const uint8_t role = fake.attempting && interval & 2 ? MLB_CENTRAL : MLB_PERIPHERAL;
    if (role == MLB_CENTRAL) {
        end_attempt();
    }
    mlb_connection_made(&connection, handle, role, interval);
}

static void run_step(uint8_t event, uint8_t a, const uint8_t *end, size_t left) {
    static const uint8_t zeros[UINT8_MAX];
    const uint16_t handle = a & 1;
    switch (event % EVENTS) {
    case CONFIGURE:
        configure(a % 3, a & 4 ? 'a' : 'b');
        break;
    case DATA:
        host_sends(MLB_DATA, zeros, a);
        break;
    case TICKS:
        pass_ticks(a);
        break;
    case HEAR:
        hear('a');
        break;
    case HEAR_ANYTHING: /* the input's last bytes, so that ASan sees a read beyond them */
        hear_bytes(end - a % (left + 1), a % (left + 1));
        break;
    case MADE:
        connection_comes(handle, a);
        break;
    case NOT_MADE:
        if (fake.cancelling) {
            end_attempt();
        }
        mlb_connection_not_made(&connection);
        break;
    case ENDED:
        fake.turn_wanted &= handle != connection.handle;
        mlb_connection_ended(&connection, handle);
        break;
    case DISCOVERED:
        mlb_connection_discovered(&connection, handle, (mlb_part)(a >> 1 & 3));
        break;
    case QUERY_DONE:
        mlb_connection_query_done(&connection, handle, a > 9, a);
        break;
    case SUBSCRIPTION:
        mlb_connection_subscription(&connection, handle, a > 9, a);
        break;
    case NEW_MTU:
        mlb_connection_new_mtu(&connection, handle, a);
        break;
    case TURN:
        mlb_connection_controller_free(&connection);
        if (fake.turn_wanted) {
            give_turn();
        }
        break;
    default:
        fake.refusing = a & 1;
        fake.prompt = a & 2;
    }
}

static void check_way_forward(void) {
    const bool seeking = connection.state == MLB_SEEKING;
    const bool flowing = connection.state == MLB_FLOWING;
    CHECK(fake.scanning == (seeking && connection.config.role == MLB_CENTRAL));
    CHECK(fake.advertising == (seeking && connection.config.role == MLB_PERIPHERAL));
    CHECK(flowing == (bridge.mtu > 0));
    CHECK(bridge.to_air.used == 0 || fake.turn_wanted);
    CHECK(seeking || flowing || connection.ticks_left > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    power_on();
    for (size_t done = 0; done + 2 <= size; done += 2) {
        run_step(data[done], data[done + 1], data + size, size - done);
        if (fake.restarts > 0) {
            power_on();
        }
        check_way_forward();
    }
    return 0;
}
