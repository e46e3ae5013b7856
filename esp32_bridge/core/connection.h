/* Keeps a bridge connected, on any Bluetooth stack: one connection at a time, sought again
 * whenever it ends. The states in brackets are a central's.
 *
 *     SEEKING -> [CONNECTING] -> SETTING_UP -> FLOWING -> CLOSING -> SEEKING
 *                [CONNECTING -> CANCELLING] -> SEEKING
 *
 * The glue provides an mlb_stack, and reports what happens through the functions below, all on one
 * thread. News of any connection but the present one is ignored. */
#ifndef MLB_CONNECTION_H
#define MLB_CONNECTION_H

#include "bridge.h"
#include "service.h"
#include "tick.h"

#define MLB_ADDRESS_SIZE 6

/* The connection interval, in 1.25 ms. */
#define MLB_MIN_INTERVAL 6
#define MLB_MAX_INTERVAL 12

/* How long a state may last. A scan reports each device once, so it is begun anew: the peer's
 * report may have been dropped, or may have had an earlier name. */
enum {
    MLB_SCAN_TICKS = 1 * MLB_TICKS_PER_SECOND,
    MLB_CONNECT_TICKS = 2 * MLB_TICKS_PER_SECOND,
    MLB_CANCEL_TICKS = 3 * MLB_TICKS_PER_SECOND,
    MLB_CENTRAL_SETUP_TICKS = 3 * MLB_TICKS_PER_SECOND,
    MLB_PERIPHERAL_SETUP_TICKS = 30 * MLB_TICKS_PER_SECOND, /* to subscribe by hand, in an app */
    MLB_CLOSE_TICKS = 35 * MLB_TICKS_PER_SECOND, /* a supervision timeout is at most 32 s */
};

/* What a central asks of its peer, in this order. */
typedef enum { MLB_FIND_SERVICE, MLB_FIND_CHARACTERISTICS, MLB_SUBSCRIBE } mlb_query;

/* The Bluetooth stack and its surroundings. A function may report its outcome before it returns.
 * One that returns false has been refused, and has no outcome. */
typedef struct {
    void (*scan)(void);
    /* The bytes last until the next call. */
    void (*advertise)(uint8_t *advertisement, size_t size);
    /* Stops both of those. */
    void (*stop_seeking)(void);
    /* These two lead to mlb_connection_made or mlb_connection_not_made. */
    bool (*connect)(const uint8_t address[MLB_ADDRESS_SIZE], uint8_t address_type);
    void (*cancel)(void);
    void (*disconnect)(uint16_t handle);
    void (*ask_for_short_interval)(uint16_t handle);
    void (*ask_for_long_packets)(uint16_t handle);
    /* Leads to mlb_connection_discovered for each result, and to mlb_connection_query_done. */
    bool (*query)(uint16_t handle, mlb_query query);
    /* Asks for one call of mlb_connection_turn, in which `send` will succeed. */
    bool (*request_turn)(uint16_t handle, uint8_t role);
    void (*send)(uint16_t handle, uint8_t role, uint8_t *fragment, uint16_t size);
    /* mlb_to_host may have something new. */
    void (*serve_host)(void);
    /* The stack is stuck, and only a restart of the whole bridge will help. */
    void (*restart)(const char *reason);
} mlb_stack;

typedef enum {
    MLB_SEEKING, /* or idle */
    MLB_CONNECTING,
    MLB_CANCELLING,
    MLB_SETTING_UP, /* from here on there is a handle */
    MLB_FLOWING,
    MLB_CLOSING,
} mlb_state;

/* The glue may read `config` and `state`. */
typedef struct {
    mlb_bridge *bridge;
    const mlb_stack *stack;
    mlb_config config;
    mlb_state state;
    uint16_t ticks_left; /* 0 without a deadline */
    uint16_t handle;
    mlb_query query;
    bool discovered[MLB_OTHER_UUID];
    bool turn_requested, long_packets_due;
    uint8_t advertisement[MLB_MAX_ADVERTISEMENT];
    uint8_t fragment[MLB_MAX_FRAGMENT];
} mlb_connection;

void mlb_connection_init(mlb_connection *connection, mlb_bridge *bridge, const mlb_stack *stack);

/* Call it after mlb_from_host: it follows a new role or name, and starts sending. */
void mlb_connection_serve(mlb_connection *connection);

/* Call it every MLB_TICK_MS. */
void mlb_connection_tick(mlb_connection *connection);

/* A device that accepts connections has advertised. */
void mlb_connection_heard(mlb_connection *connection, const uint8_t address[MLB_ADDRESS_SIZE],
                          uint8_t address_type, const uint8_t *advertisement, size_t size);

/* `role` is this end's. */
void mlb_connection_made(mlb_connection *connection, uint16_t handle, uint8_t role,
                         uint16_t interval);
void mlb_connection_not_made(mlb_connection *connection);
void mlb_connection_ended(mlb_connection *connection, uint16_t handle);

/* The controller would take a command now. */
void mlb_connection_controller_free(mlb_connection *connection);

/* A central's news. */
void mlb_connection_discovered(mlb_connection *connection, uint16_t handle, mlb_part part);
void mlb_connection_query_done(mlb_connection *connection, uint16_t handle, bool succeeded,
                               uint16_t mtu);

/* A peripheral's news. */
void mlb_connection_subscription(mlb_connection *connection, uint16_t handle, bool subscribed,
                                 uint16_t mtu);
void mlb_connection_new_mtu(mlb_connection *connection, uint16_t handle, uint16_t mtu);

void mlb_connection_received(mlb_connection *connection, uint16_t handle, const uint8_t *bytes,
                             size_t count);
void mlb_connection_turn(mlb_connection *connection);

#endif
