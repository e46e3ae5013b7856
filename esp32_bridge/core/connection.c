/* A state is entered before the stack is called, since the stack may call back at once. */
#include "connection.h"

#include <string.h>

void mlb_connection_init(mlb_connection *connection, mlb_bridge *bridge, const mlb_stack *stack) {
    *connection = (mlb_connection){.bridge = bridge, .stack = stack, .state = MLB_SEEKING};
}

static void enter(mlb_connection *connection, mlb_state state, uint16_t ticks) {
    connection->state = state;
    connection->ticks_left = ticks;
}

static bool is_in(const mlb_connection *connection, mlb_state state, uint16_t handle) {
    return connection->state == state && connection->handle == handle;
}

static void seek(mlb_connection *connection) {
    const uint8_t role = connection->config.role;
    enter(connection, MLB_SEEKING, role == MLB_CENTRAL ? MLB_SCAN_TICKS : 0);
    connection->stack->stop_seeking();
    if (role == MLB_CENTRAL) {
        connection->stack->scan();
    } else if (role == MLB_PERIPHERAL) {
        uint8_t *bytes = connection->advertisement;
        const size_t size = mlb_build_advertisement(connection->config.name, bytes);
        connection->stack->advertise(bytes, size);
    }
}

static void stop_flow(mlb_connection *connection) {
    mlb_disconnected(connection->bridge);
    connection->stack->serve_host();
}

static void hang_up(mlb_connection *connection) {
    enter(connection, MLB_CLOSING, MLB_CLOSE_TICKS);
    stop_flow(connection);
    connection->stack->disconnect(connection->handle);
}

/* Gives up whatever is under way, and seeks as soon as the stack is done with it. */
static void start_over(mlb_connection *connection) {
    switch (connection->state) {
    case MLB_SEEKING:
        seek(connection);
        break;
    case MLB_CONNECTING:
        enter(connection, MLB_CANCELLING, MLB_CANCEL_TICKS);
        connection->stack->cancel();
        break;
    case MLB_SETTING_UP:
    case MLB_FLOWING:
        hang_up(connection);
        break;
    case MLB_CANCELLING:
    case MLB_CLOSING:
        break;
    }
}

static void request_turn(mlb_connection *connection) {
    if (connection->state == MLB_FLOWING && !connection->turn_requested) {
        connection->turn_requested = true;
        if (!connection->stack->request_turn(connection->handle, connection->config.role)) {
            start_over(connection);
        }
    }
}

static void start_flow(mlb_connection *connection, uint16_t mtu) {
    enter(connection, MLB_FLOWING, 0);
    mlb_connected(connection->bridge, mtu);
    connection->stack->serve_host();
}

static void ask(mlb_connection *connection, mlb_query query) {
    connection->query = query;
    if (!connection->stack->query(connection->handle, query)) {
        start_over(connection);
    }
}

void mlb_connection_serve(mlb_connection *connection) {
    if (mlb_take_config(connection->bridge, &connection->config)) {
        start_over(connection);
    }
    request_turn(connection);
}

void mlb_connection_tick(mlb_connection *connection) {
    if (connection->ticks_left == 0 || --connection->ticks_left > 0) {
        return;
    }
    if (connection->state == MLB_CANCELLING) {
        connection->stack->restart("an attempt to connect does not end");
    } else if (connection->state == MLB_CLOSING) {
        connection->stack->restart("a connection does not end");
    } else {
        start_over(connection);
    }
}

void mlb_connection_heard(mlb_connection *connection, const uint8_t address[MLB_ADDRESS_SIZE],
                          uint8_t address_type, const uint8_t *advertisement, size_t size) {
    if (connection->state == MLB_SEEKING && connection->config.role == MLB_CENTRAL &&
        mlb_advertises(advertisement, size, connection->config.name)) {
        enter(connection, MLB_CONNECTING, MLB_CONNECT_TICKS);
        connection->stack->stop_seeking();
        if (!connection->stack->connect(address, address_type)) {
            seek(connection);
        }
    }
}

static void set_up(mlb_connection *connection, uint16_t interval) {
    const bool central = connection->config.role == MLB_CENTRAL;
    enter(connection, MLB_SETTING_UP,
          central ? MLB_CENTRAL_SETUP_TICKS : MLB_PERIPHERAL_SETUP_TICKS);
    connection->long_packets_due = true;
    connection->stack->stop_seeking();
    if (central) {
        memset(connection->discovered, 0, sizeof connection->discovered);
        ask(connection, MLB_FIND_SERVICE);
    } else if (interval > MLB_MAX_INTERVAL) {
        connection->stack->ask_for_short_interval(connection->handle);
    }
}

void mlb_connection_made(mlb_connection *connection, uint16_t handle, uint8_t role,
                         uint16_t interval) {
    const mlb_state expected = role == MLB_CENTRAL ? MLB_CONNECTING : MLB_SEEKING;
    if (connection->state == expected && role == connection->config.role) {
        connection->handle = handle;
        set_up(connection, interval);
    } else if (connection->state == MLB_CANCELLING && role == MLB_CENTRAL) { /* too late */
        connection->handle = handle;
        hang_up(connection);
    } else { /* it came just as the role changed */
        connection->stack->disconnect(handle);
    }
}

void mlb_connection_not_made(mlb_connection *connection) {
    if (connection->state == MLB_CANCELLING) {
        seek(connection);
    } else if (connection->state == MLB_CONNECTING) {
        start_over(connection); /* BTstack counts a failed attempt as still under way */
    }
}

void mlb_connection_ended(mlb_connection *connection, uint16_t handle) {
    if (connection->state >= MLB_SETTING_UP && connection->handle == handle) {
        connection->turn_requested = false; /* the request went with the connection */
        seek(connection);
        stop_flow(connection);
    }
}

void mlb_connection_controller_free(mlb_connection *connection) {
    if (connection->long_packets_due &&
        (connection->state == MLB_SETTING_UP || connection->state == MLB_FLOWING)) {
        connection->long_packets_due = false;
        connection->stack->ask_for_long_packets(connection->handle);
    }
}

void mlb_connection_discovered(mlb_connection *connection, uint16_t handle, mlb_part part) {
    if (is_in(connection, MLB_SETTING_UP, handle) && part != MLB_OTHER_UUID) {
        connection->discovered[part] = true;
    }
}

void mlb_connection_query_done(mlb_connection *connection, uint16_t handle, bool succeeded,
                               uint16_t mtu) {
    if (!is_in(connection, MLB_SETTING_UP, handle) || connection->config.role != MLB_CENTRAL) {
        return;
    }
    const bool *has = connection->discovered;
    const mlb_query query = connection->query;
    if (succeeded && query == MLB_FIND_SERVICE && has[MLB_SERVICE]) {
        ask(connection, MLB_FIND_CHARACTERISTICS);
    } else if (succeeded && query == MLB_FIND_CHARACTERISTICS && has[MLB_RX] && has[MLB_TX]) {
        ask(connection, MLB_SUBSCRIBE);
    } else if (succeeded && query == MLB_SUBSCRIBE) {
        start_flow(connection, mtu);
    } else {
        hang_up(connection);
    }
}

void mlb_connection_subscription(mlb_connection *connection, uint16_t handle, bool subscribed,
                                 uint16_t mtu) {
    if (connection->config.role != MLB_PERIPHERAL) {
        return;
    }
    if (subscribed && is_in(connection, MLB_SETTING_UP, handle)) {
        start_flow(connection, mtu);
    } else if (!subscribed && is_in(connection, MLB_FLOWING, handle)) {
        hang_up(connection);
    }
}

void mlb_connection_new_mtu(mlb_connection *connection, uint16_t handle, uint16_t mtu) {
    if (is_in(connection, MLB_FLOWING, handle)) {
        start_flow(connection, mtu);
    }
}

void mlb_connection_received(mlb_connection *connection, uint16_t handle, const uint8_t *bytes,
                             size_t count) {
    if (is_in(connection, MLB_FLOWING, handle)) {
        mlb_from_air(connection->bridge, bytes, count);
        connection->stack->serve_host();
    }
}

void mlb_connection_turn(mlb_connection *connection) {
    connection->turn_requested = false;
    const size_t size = mlb_to_air(connection->bridge, connection->fragment);
    if (size > 0) {
        connection->stack->send(connection->handle, connection->config.role, connection->fragment,
                                (uint16_t)size);
        connection->stack->serve_host(); /* there is new credit */
        request_turn(connection);
    }
}
