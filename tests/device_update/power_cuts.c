/* Lives through one update again and again, with the power cut at each flash operation. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

#include "hss/lms.h"
#include "rig.h"
#include "slot.h"

enum { OFFER = 0x10, PIECE, FINISH, MOST_STARTS = 12, MOST_REQUESTS = 64, PIECE_BYTES = 400 };

typedef struct {
    const uint8_t *offer; /* the whole request */
    size_t offer_bytes;
    const uint8_t *image;
    size_t image_bytes;
    uint64_t sequence;
} release;

typedef struct {
    release old, new;
    bool passes_trial, hands_over;
    uint64_t lives, operations;
    char fault[120];
} story;

static rig *device;
static rig before;
static story *plot;
static uint64_t highest_floor;
static bool has_changed_keys;

/*
 * Nearly all the time would go into verifying the same few signatures. So what the real verifier
 * made of a key, a signature and a message is kept, and used again for exactly the same bytes.
 */
static bool is_remembering;
mkl_status __real_mkl_stream_read(mkl_stream *, const mkl_source *, const mkl_source *);
mkl_status __wrap_mkl_stream_read(mkl_stream *stream, const mkl_source *signature,
                                  const mkl_source *message) {
    static struct {
        uint8_t bytes[2048];
        size_t length;
        mkl_stream after;
    } kept[4];
    static unsigned next;
    uint8_t bytes[sizeof kept[0].bytes];
    const size_t key_at = signature->length + message->length;
    const size_t key_bytes = mkl_lms_public_key_size(&stream->of.hss.params);
    const size_t length = key_at + key_bytes;
    if (!is_remembering || length > sizeof bytes ||
        signature->read(signature->context, 0, bytes, signature->length) != MKL_OK ||
        message->read(message->context, 0, bytes + signature->length, message->length) != MKL_OK) {
        return __real_mkl_stream_read(stream, signature, message);
    }
    memcpy(bytes + key_at, stream->of.hss.key, key_bytes);
    for (unsigned i = 0; i < sizeof kept / sizeof kept[0]; i++) {
        if (kept[i].length == length && memcmp(kept[i].bytes, bytes, length) == 0) {
            *stream = kept[i].after;
            return mkl_stream_finish(stream);
        }
    }
    mkl_status status = __real_mkl_stream_read(stream, signature, message);
    next = (next + 1) % (sizeof kept / sizeof kept[0]);
    memcpy(kept[next].bytes, bytes, kept[next].length = length);
    kept[next].after = *stream;
    return status;
}

static bool runs(const release *which) {
    const uint8_t *image = device->model.cells + device->model.device.envelope_bytes;
    return mkl_update_sequence(&device->update) == which->sequence &&
           memcmp(image, which->image, which->image_bytes) == 0;
}

static bool trusts_new_keys(void) {
    mkl_trust trust;
    mkl_trust_load(&device->model.device, &trust);
    return trust.handovers && trust.last.sequence == plot->new.sequence;
}

static bool restarts_count(void) {
    return plot->hands_over && plot->new.sequence == UINT64_MAX;
}

static bool says(const uint8_t *reply, size_t length, const char *word) {
    return memmem(reply, length, word, strlen(word)) != NULL;
}

static size_t ask(const uint8_t *request, size_t size, uint8_t *reply) {
    return rig_ask(device, request, size, size, 100, reply);
}

static size_t send_piece(uint8_t *reply, size_t length) {
    const uint8_t *number = (uint8_t *)memmem(reply, length, "offset", 6) + 6;
    size_t offset = *number < 24 ? *number : 0;
    while (++number < reply + length) {
        offset = offset << 8 | *number;
    }
    size_t count = plot->new.image_bytes - offset;
    count = count < PIECE_BYTES ? count : PIECE_BYTES;
    uint8_t request[1 + 64 + PIECE_BYTES] = {PIECE};
    memcpy(request + 1, reply, length);
    memcpy(request + 1 + length, plot->new.image + offset, count);
    return ask(request, 1 + length + count, reply);
}

static const char RESTART[] = "it never comes to an end";

/* As `update push` does, run again after a `self-test` that a cut caused. NULL if all is well. */
static const char *push(void) {
    uint8_t reply[64];
    size_t length = ask(plot->new.offer, plot->new.offer_bytes, reply);
    for (unsigned i = 0; i < MOST_REQUESTS && !mkl_update_wants_restart(&device->update); i++) {
        if (says(reply, length, "installed")) {
            bool is_so =
                plot->passes_trial && runs(&plot->new) &&
                mkl_update_floor(&device->update) == (restarts_count() ? 0 : plot->new.sequence) &&
                trusts_new_keys() == plot->hands_over;
            return is_so ? NULL : "it says `installed`, which is not so";
        }
        if (says(reply, length, "self-test") && !runs(&plot->old)) {
            return "it says `self-test`, but the old image does not run";
        }
        if (says(reply, length, "self-test") && !plot->passes_trial) {
            return NULL;
        }
        if (says(reply, length, "self-test")) {
            length = ask(plot->new.offer, plot->new.offer_bytes, reply);
        } else if (says(reply, length, "offset")) {
            length = send_piece(reply, length);
        } else if (says(reply, length, "seconds")) {
            length = ask((const uint8_t[]){FINISH}, 1, reply);
        } else {
            return "the push is refused";
        }
    }
    return RESTART;
}

static const char *run_until_restart(void) {
    mkl_update *update = &device->update;
    if (rig_reset(device) != MKL_ACCEPTED || !(runs(&plot->old) || runs(&plot->new))) {
        return "neither image boots";
    }
    const bool has_new_keys = trusts_new_keys();
    if (plot->hands_over && has_new_keys != (runs(&plot->new) && !mkl_update_on_trial(update))) {
        return "the image and the keys do not belong together";
    }
    if (has_changed_keys && !has_new_keys) {
        return "the old keys are back";
    }
    if (mkl_update_floor(update) < highest_floor && !(has_new_keys && restarts_count())) {
        return "the rollback counter has fallen";
    }
    if (runs(&plot->new) && !plot->passes_trial) {
        return mkl_update_on_trial(update) ? RESTART : "an image that never confirmed is kept";
    }
    if (mkl_update_confirm(update) != MKL_OK) {
        return "it cannot confirm";
    }
    highest_floor = mkl_update_floor(update);
    has_changed_keys = trusts_new_keys();
    return push();
}

static void restore(void) {
    flash_model *model = &device->model;
    memcpy(model->cells, before.model.cells, model->size);
    memcpy(model->is_erased, before.model.is_erased, model->size / MKL_FLASH_WRITE_BYTES);
    model->operations = 0;
    highest_floor = 0;
    has_changed_keys = false;
}

/* `second` counts from the first cut. Returns whether the life was long enough for both cuts. */
static bool live(uint32_t first, tear how, uint32_t second) {
    flash_model *model = &device->model;
    jmp_buf power_cut;
    restore();
    model->power_cut = &power_cut;
    model->cut_at = first;
    model->how = how;
    if (setjmp(power_cut)) {
        model->cut_at = first + second;
        model->how = (tear)(model_random(model) % TEARS);
    }
    const char *fault = RESTART;
    for (unsigned starts = 0; fault == RESTART && starts < MOST_STARTS; starts++) {
        fault = run_until_restart();
    }
    fault = model->misuses ? "the flash was misused" : fault;
    if (fault) {
        (void)snprintf(plot->fault, sizeof plot->fault, "%s: cuts at %u (tear %u) and %u later",
                       fault, first, how, second);
    }
    model->power_cut = NULL;
    model->cut_at = 0;
    plot->lives++;
    return !fault && model->operations >= first + second;
}

/*
 * Cuts each operation in each way, and then again at one of the operations of the recovery. With
 * `every_pair`, it also follows each first cut with a cut at each later operation.
 */
void cut_everywhere(rig *given, story *told, bool every_pair) {
    device = given;
    plot = told;
    before = *device;
    is_remembering = true;
    live(0, LOOKS_DONE, 0);
    const uint32_t operations = device->model.operations;
    plot->operations = operations;
    for (uint32_t first = 1; first <= operations && !plot->fault[0]; first++) {
        for (tear how = 0; how < TEARS && !plot->fault[0]; how++) {
            live(first, how, 1 + model_random(&device->model) % (how % 2 ? 4 : operations / 3));
        }
        for (uint32_t second = 1; every_pair && !plot->fault[0]; second++) {
            if (!live(first, (tear)(model_random(&device->model) % TEARS), second)) {
                break;
            }
        }
    }
    is_remembering = false;
}
