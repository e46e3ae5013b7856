/*
 * mlb_decoder_feed, from any valid decoder, with any bytes.
 *
 * The decoder relies on having stored no zero, for a block of length zero would make it move
 * SIZE_MAX bytes. Saying that of 1,038 bytes at once is too slow. So the proofs follow one byte,
 * which may be any, and show that this one is not the first to be read as such a block.
 */
#include "frame_promises.h"

static mlb_decoder the;
static size_t watched;

#define NO_ZERO(run, from, to) (watched < (from) || watched >= (to) || (run)[watched] != 0)
#define IS_VALID                                                                                   \
    (the.size <= MLB_MAX_FRAME + 1 && (the.size > MLB_MAX_FRAME || NO_ZERO(the.run, 0, the.size)))

#define LOOP_crc32_1 ASSIGNS(i, crc) INVARIANT(i <= count) DECREASES(count - i)
#define LOOP_unstuff_1                                                                             \
    ASSIGNS(read, written, __CPROVER_object_whole(run))                                            \
    INVARIANT(written <= read && read <= size && NO_ZERO(run, read, size)) DECREASES(size - read)
#define LOOP_parse_1 ASSIGNS(i, crc) INVARIANT(i <= size) DECREASES(size - i)
#define LOOP_mlb_decoder_feed_1                                                                    \
    ASSIGNS(i, the, *frame)                                                                        \
    INVARIANT(i <= count && frame->kind == MLB_NO_FRAME && IS_VALID) DECREASES(count - i)

#include "frame.c"

/* It may change every byte, except the watched one if that is not among those it is given. */
void *memmove(void *to, const void *from, size_t count) {
    const bool block_is_watched = OFFSET(from) - 1 == watched;
    ASSUME(block_is_watched || count != SIZE_MAX);
    PROVE(count <= MLB_MAX_FRAME && __CPROVER_w_ok(to, count) && __CPROVER_r_ok(from, count));
    uint8_t *run = (uint8_t *)to - OFFSET(to);
    const bool is_kept = watched < __CPROVER_OBJECT_SIZE(run) && watched - OFFSET(to) >= count;
    const uint8_t before = is_kept ? run[watched] : 0;
    __CPROVER_havoc_object(run);
    ASSUME(!is_kept || run[watched] == before);
    return to;
}

void prove_unstuff(void) {
    const size_t size = nondet_size();
    uint8_t *run = any_bytes(size);
    watched = nondet_size();
    ASSUME(size <= MLB_MAX_FRAME && NO_ZERO(run, 0, size));
    const size_t written = unstuff(run, size);
    PROVE(written <= size);
    REACHED(written > MLB_MAX_PAYLOAD);
}

size_t any_unstuff(uint8_t *run, size_t size) {
    PROVE(run == the.run && size <= MLB_MAX_FRAME && NO_ZERO(the.run, 0, size));
    mlb_decoder any;
    ASSUME(any.size == the.size);
    the = any;
    const size_t written = nondet_size();
    ASSUME(written <= size);
    return written;
}

void prove_decoder(void) {
    mlb_decoder any;
    the = any;
    watched = nondet_size();
    ASSUME(IS_VALID);
    const size_t count = nondet_size();
    mlb_frame frame;
    const size_t used = mlb_decoder_feed(&the, any_bytes(count), count, &frame);
    PROVE(IS_VALID);
    PROVE(feed_has_kept_promise(count, used, &frame));
    PROVE(frame.kind == MLB_NO_FRAME || FITS_IN(frame.payload, frame.size, the.run));
    REACHED(frame.kind != MLB_NO_FRAME && frame.size == MLB_MAX_PAYLOAD);
}
