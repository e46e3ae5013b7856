/*
 * A libFuzzer target for the device's link. An input is a script of what the bridge and the other
 * board do. The bench checks each step, and afterwards an honest exchange must still succeed.
 */
#include "bench.h"

enum { HONEST_EXCHANGE = 0xff };

static uint8_t next_byte(mkl_reader *script) {
    const uint8_t *byte = mkl_read(script, 1);
    return byte ? *byte : 0;
}

/* Mostly small, or next to where 32 bits wrap around. */
static uint32_t next_number(mkl_reader *script) {
    const uint32_t byte = next_byte(script);
    return byte < 200 ? byte : byte < 240 ? (byte - 199) * 128 : byte - 256;
}

/* A frame that is sound, around a payload that need not be. */
static void give_any_frame(mkl_reader *script) {
    const uint8_t kind = next_byte(script) % 2 ? MLB_DATA : next_byte(script);
    const size_t size = next_byte(script) % 40;
    const uint8_t *payload = mkl_read(script, size);
    /* The bench must know of every status and of all data for the service. */
    if (payload && !(kind == MLB_STATUS && size >= STATUS_FIXED) &&
        !(size > MKL_DATA_AT && payload[0] == MKL_REQUEST_PIECE &&
          (payload[MKL_DATA_AT] == KIND || mkl_load_u32(payload + MKL_PAIRS_AT + 4) != 0 ||
           bench.unfinished))) {
        give_frame(kind, 0, payload, size);
    }
}

static void give_noise(mkl_reader *script) {
    const size_t size = next_byte(script) % 16;
    const uint8_t *noise = mkl_read(script, size);
    for (unsigned repeats = next_byte(script); noise && repeats > 0; repeats /= 2) {
        mkl_link_receive(&bench.link, noise, size);
    }
}

static void step(mkl_reader *script) {
    const uint8_t choice = next_byte(script), exchange = choice >> 7;
    const uint32_t a = next_number(script), b = next_number(script);
    const size_t most_data = MLB_MAX_PAYLOAD - MKL_DATA_AT;
    switch (choice % 10) {
    case 0:
        give_piece(exchange, a, b, next_number(script) % (most_data + 1));
        break;
    case 1:
        give_piece(exchange, bench.size, bench.taken - a % 4, b % (most_data + 1));
        break;
    case 2:
        give_piece(exchange, a, 0, mkl_least(a, (uint32_t)most_data));
        break;
    case 3:
        give_want(exchange, bench.link.reply.serial - next_byte(script) % 2, a, b);
        break;
    case 4:
        give_status((uint16_t)(bench.position - a), (uint16_t)b, next_byte(script), NAME);
        break;
    case 5:
        give_any_frame(script);
        break;
    case 6:
        give_noise(script);
        break;
    case 7:
        bench.unreadable = a % 2;
        break;
    default:
        poll_after(a);
        for (uint32_t more = b % 64; more > 0 && poll_after(0) != MLB_NO_FRAME; more--) {
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mkl_reader script = {.next = data, .left = size};
    start(next_number(&script));
    while (!script.overrun) {
        step(&script);
    }

    const uint32_t finished = bench.finished;
    bench.unreadable = false;
    bench.reply_size = 200;
    give_credit(4096);
    give_piece(HONEST_EXCHANGE, 41, 0, 0); /* in case the script has used the next exchange */
    give_piece(HONEST_EXCHANGE, 40, 0, 40);
    CHECK(bench.finished == finished + 1 && drain() == 200);
    give_want(HONEST_EXCHANGE, 2, 0, 0);
    CHECK(mkl_link_reply_state(&bench.link) == MKL_REPLY_ARRIVED);
    return 0;
}
