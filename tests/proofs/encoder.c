/* mlb_frame_encode, with any frame, into a buffer of just the promised size. */
#include "frame_promises.h"

/* Each byte takes one on the wire. One more is taken only by a full block, of 254. */
#define END        OFFSET(writer->end)
#define OPEN       (END - OFFSET(writer->block))
#define FIRST_END  OFFSET(AT_ENTRY(writer->end))
#define FIRST_OPEN (FIRST_END - OFFSET(AT_ENTRY(writer->block)))
#define EXTRA      (END - FIRST_END - i)

#define LOOP_crc32_1 ASSIGNS(i, crc) INVARIANT(i <= count) DECREASES(count - i)
#define LOOP_stuff_1                                                                               \
    ASSIGNS(i, writer->block, writer->end, __CPROVER_object_whole(writer->end))                    \
    INVARIANT(__CPROVER_same_object(writer->end, AT_ENTRY(writer->end)))                           \
    INVARIANT(__CPROVER_same_object(writer->block, AT_ENTRY(writer->end)))                         \
    INVARIANT(i <= count && EXTRA <= 4 && 1 <= OPEN && OPEN < FULL_BLOCK && OPEN <= END)           \
    INVARIANT(END < MLB_MAX_FRAME && 254 * EXTRA + OPEN <= FIRST_OPEN + i) DECREASES(count - i)

#include "frame.c"

void prove_encoder(void) {
    mlb_frame frame;
    frame.payload = any_bytes(frame.size);
    const size_t size = mlb_frame_encode(&frame, any_bytes(most_encoded(&frame)));
    PROVE(size <= most_encoded(&frame));
    REACHED(size == MLB_MAX_FRAME);
}
