#include "reply.h"

enum {
    ROUND_BYTES = 4096, /* as frames, this stays within the 8 KiB that may be unanswered */
    LINGER_MILLISECONDS = 3000,
    MOST_MILLISECONDS = 30000, /* a board that asks for ever must not hold up a reboot */
};

static uint32_t size_of(const mkl_link_reply *reply) {
    return (uint32_t)reply->source.length;
}

static void begin_round(mkl_link_reply *reply, uint32_t start, uint32_t stop) {
    reply->next = start;
    reply->stop = start + mkl_least(stop - start, ROUND_BYTES);
    reply->question_due = true;
}

static bool is_owed(const mkl_link_reply *reply) {
    return reply->state == MKL_REPLY_SENDING || reply->state == MKL_REPLY_UNCONFIRMED;
}

void mkl_reply_begin(mkl_link *link, mkl_source source) {
    link->reply = (mkl_link_reply){
        .source = source, .state = MKL_REPLY_SENDING, .just_made = true, .just_asked = true};
    begin_round(&link->reply, 0, size_of(&link->reply));
}

void mkl_reply_note_interest(mkl_link *link, bool asks) {
    link->reply.just_asked = true;
    link->reply.question_due |= asks;
}

void mkl_reply_take_want(mkl_link *link, const uint8_t *packet, size_t size) {
    mkl_link_reply *reply = &link->reply;
    if (!is_owed(reply) || !mkl_packet_is_of_exchange(packet, link) ||
        (size - MKL_PAIRS_AT) % MKL_PAIR_BYTES != 0) {
        return;
    }
    if (size == MKL_PAIRS_AT) {
        reply->state = MKL_REPLY_ARRIVED;
        return;
    }
    reply->just_asked = true;
    const uint32_t start = mkl_load_u32(packet + MKL_PAIRS_AT);
    const uint32_t stop = mkl_load_u32(packet + MKL_PAIRS_AT + 4);
    /* An answer to an earlier piece also lists what is still on its way. */
    const bool is_current = mkl_load_u32(packet + MKL_SERIAL_AT) == reply->serial;
    if (is_current && start < stop && stop <= size_of(reply)) {
        begin_round(reply, start, stop);
    }
}

void mkl_reply_keep_time(mkl_link_reply *reply, uint32_t now) {
    if (reply->just_made) {
        reply->made_at = now;
    }
    if (reply->just_asked) {
        reply->asked_at = now;
    }
    reply->just_made = reply->just_asked = false;
    if (reply->state == MKL_REPLY_SENDING && (now - reply->asked_at >= LINGER_MILLISECONDS ||
                                              now - reply->made_at >= MOST_MILLISECONDS)) {
        reply->state = MKL_REPLY_UNCONFIRMED;
    }
}

size_t mkl_reply_next_packet(mkl_link *link, uint8_t packet[MKL_OUR_LONGEST_PACKET]) {
    mkl_link_reply *reply = &link->reply;
    if (!is_owed(reply) || !reply->question_due) {
        return 0;
    }
    const uint32_t offset = reply->next;
    const uint32_t count = mkl_least(reply->stop - offset, MKL_OUR_MOST_DATA);
    if (count == 0) {
        reply->question_due = false;
    } else if (reply->source.read(reply->source.context, offset, packet + MKL_DATA_AT, count) ==
               MKL_OK) {
        reply->next += count;
        reply->serial++;
        reply->just_asked = true; /* on a slow UART, a round outlasts the lingering */
    } else {
        /* The other board asks again, until it gives up. */
        reply->stop = offset;
        reply->question_due = false;
        return 0;
    }
    mkl_packet_begin(packet, MKL_REPLY_PIECE, link, reply->serial);
    mkl_store_pair(packet + MKL_PAIRS_AT, size_of(reply), offset);
    return MKL_DATA_AT + (size_t)count;
}
