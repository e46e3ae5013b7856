/* The requests of `merklink update push`, as they arrive in pieces. */
#include <merklink/update.h>

#include "bytes.h"
#include "install.h"
#include "journal.h"
#include "reply.h"
#include "slot.h"

enum { OFFER = MKL_UPDATE_FIRST_KIND, PIECE, FINISH, ADDRESSED_OFFER };

/* Until a trial has ended, the spare slot is the boot loader's, and no verdict is known. */
static bool is_busy(const mkl_update *update) {
    return mkl_update_wants_restart(update) || mkl_update_on_trial(update);
}

static bool offer_fits(const mkl_update *update) {
    return update->request_bytes - 1 <= update->device->envelope_bytes - MKL_SLOT_HEADER_BYTES;
}

static void store_offer(mkl_update *update, const uint8_t *bytes, size_t count) {
    if (mkl_flash_append(&update->device->flash, &update->offer, bytes, count) != MKL_OK) {
        update->has_failed = true;
    }
}

static void take_kind(mkl_update *update, uint8_t kind) {
    update->kind = kind;
    update->is_dropped = true;
    if (update->status != MKL_OK || is_busy(update)) {
        return;
    }
    if (kind == OFFER && offer_fits(update)) {
        uint8_t header[MKL_SLOT_HEADER_BYTES];
        mkl_store_u32(header, MKL_SLOT_FORMAT);
        mkl_store_u32(header + 4, update->request_bytes - 1);
        update->offer.at = update->device->offer_at;
        update->is_dropped = false;
        store_offer(update, header, sizeof header);
    } else if (kind == PIECE && update->is_offered) {
        update->is_dropped = false;
        mkl_install_want(update);
    }
}

/* Any piece but the one wanted is dropped, so none can land outside its image. */
static void take_piece(mkl_update *update, const uint8_t *bytes, size_t count) {
    for (; count && update->taken <= update->reply_bytes; bytes++, count--, update->taken++) {
        if (*bytes != update->reply[update->taken - 1]) {
            update->is_dropped = true;
            return;
        }
    }
    mkl_install_append(update, bytes, count);
}

static void begin(void *context, uint32_t size) {
    mkl_update *update = context;
    if (update->status != MKL_OK) {
        /* A restart may never come, so see afresh what the flash holds. */
        update->status = mkl_update_begin(update, update->device, update->seconds);
    }
    update->request_bytes = size;
    update->taken = 0;
    update->has_failed = false;
}

static void take(void *context, const uint8_t *bytes, size_t count) {
    mkl_update *update = context;
    if (count && update->taken == 0) {
        update->taken = 1;
        take_kind(update, *bytes++);
        count--;
    }
    if (count == 0 || update->is_dropped || update->has_failed) {
        return;
    }
    if (update->kind == OFFER) {
        store_offer(update, bytes, count);
    } else {
        take_piece(update, bytes, count);
    }
}

static void finish_offer(mkl_update *update) {
    if (!offer_fits(update)) {
        mkl_reply_refusal(update, MKL_TOO_LARGE);
    } else if (update->is_dropped) {
        mkl_reply_status(update, "no-offer"); /* it began during a trial that has ended since */
    } else if (mkl_flash_flush(&update->device->flash, &update->offer) != MKL_OK) {
        update->has_failed = true;
    } else {
        mkl_install_offer(update);
    }
}

static void answer(mkl_update *update) {
    if (update->kind < OFFER || update->kind > ADDRESSED_OFFER) {
        mkl_reply_status(update, "other-service");
    } else if (update->kind == ADDRESSED_OFFER) {
        mkl_reply_status(update, "meant-for-another"); /* this device holds no key */
    } else if (is_busy(update)) {
        mkl_reply_seconds(update);
    } else if (update->kind == OFFER) {
        finish_offer(update);
    } else if (!update->is_offered) {
        mkl_reply_status(update, "no-offer");
    } else if (update->kind == FINISH) {
        mkl_install_finish(update);
    } else {
        mkl_install_want(update);
    }
}

static bool is_sound(const mkl_update *update) {
    return update->status == MKL_OK && !update->has_failed;
}

static mkl_source finish(void *context) {
    mkl_update *update = context;
    if (is_sound(update)) {
        answer(update);
    }
    if (!is_sound(update)) {
        mkl_reply_refusal(update, MKL_NOT_STORED);
    }
    return mkl_reply_source(update);
}

mkl_service mkl_update_service(mkl_update *update) {
    return (mkl_service){begin, take, finish, update};
}
