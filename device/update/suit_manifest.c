/*
 * The manifest and its commands (the draft's sections 6 and 8.4), for one component. Nothing is
 * fetched here: the commands say what the image must be. Whatever is not understood is refused.
 */
#include "bytes.h"
#include "suit.h"

/* Each list of names follows the keys below it. */
enum { VERSION, SEQUENCE, COMMON, REFERENCE_URI, VALIDATE, INSTALL, TEXT, NEXT_TRUST, MEMBERS };
static const char member_keys[] = "\x01\x02\x03\x04\x07\x14\x17\x39MK";
enum { COMPONENTS, SHARED_SEQUENCE, COMMON_MEMBERS };
static const char common_keys[] = "\x02\x04";
enum { VENDOR_ID, CLASS_ID, IMAGE_DIGEST, IMAGE_SIZE, URI, PARAMETERS };
static const char parameter_keys[] = "\x01\x02\x03\x0e\x15";

enum {
    CONDITION_VENDOR = 1,
    CONDITION_CLASS = 2,
    CONDITION_IMAGE_MATCH = 3,
    SET_COMPONENT_INDEX = 12,
    OVERRIDE_PARAMETERS = 20,
    FETCH = 21,
};
enum { MOST_COMMANDS = 1024, LONGEST_NAME = 255 };

typedef struct {
    uint64_t size;
    uint8_t digest[MKL_DIGEST_BYTES];
    uint8_t ids[2][MKL_UUID_BYTES]; /* at VENDOR_ID and CLASS_ID */
} values;

/* The draft's abstract machine. `is_set` and `is_demanded` have a bit for each parameter. */
typedef struct {
    mkl_cbor cbor;
    values parameters;
    values demanded; /* by the conditions */
    unsigned is_set;
    unsigned is_demanded;
    bool is_fetched;
} machine;

static void override_parameters(machine *run) {
    mkl_cbor *cbor = &run->cbor;
    mkl_span given[PARAMETERS];
    mkl_cbor_require(cbor, mkl_cbor_map(cbor, parameter_keys, given) == 0);
    const mkl_span rest = cbor->left;
    cbor->left.at = rest.end;
    for (unsigned i = 0; i < PARAMETERS; i++) {
        if (given[i].end == 0) {
            continue;
        }
        run->is_set |= 1U << i;
        if (i == IMAGE_DIGEST) {
            mkl_cbor_unwrap(cbor, &given[i]);
            mkl_suit_digest(cbor, run->parameters.digest);
            continue;
        }
        mkl_cbor_open(cbor, &given[i]);
        if (i == IMAGE_SIZE) {
            (void)mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED);
            run->parameters.size = cbor->argument;
        } else if (i == URI) {
            mkl_cbor_string(cbor, MKL_CBOR_TEXT, &given[i]);
        } else {
            mkl_suit_bytes(cbor, run->parameters.ids[i], MKL_UUID_BYTES);
        }
    }
    mkl_cbor_open(cbor, &rest);
}

/* Notes what a condition asks of a parameter. It must be set, and ask the same each time. */
static void demand(machine *run, unsigned parameter, size_t offset, size_t length) {
    const uint8_t *value = (const uint8_t *)&run->parameters + offset;
    uint8_t *noted = (uint8_t *)&run->demanded + offset;
    mkl_cbor_require(&run->cbor, run->is_set >> parameter & 1U);
    if (run->is_demanded >> parameter & 1U) {
        mkl_cbor_require(&run->cbor, memcmp(noted, value, length) == 0);
    }
    memcpy(noted, value, length);
    run->is_demanded |= 1U << parameter;
}

/* Each way to choose the only component: true, 0, or a list of zeros. */
static void set_component_index(mkl_cbor *cbor) {
    unsigned type = mkl_cbor_head(cbor);
    if (type == MKL_CBOR_ARRAY && cbor->argument != 0) {
        for (uint64_t left = cbor->argument; left && !cbor->failed; left--) {
            mkl_cbor_require(cbor, mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED) == 0);
        }
    } else if (type == MKL_CBOR_SIMPLE) {
        mkl_cbor_require(cbor, cbor->argument == MKL_CBOR_TRUE);
    } else {
        mkl_cbor_require(cbor, type == MKL_CBOR_UNSIGNED && cbor->argument == 0);
    }
}

static void execute(machine *run, uint32_t command, bool may_fetch) {
    mkl_cbor *cbor = &run->cbor;
    switch (command) {
    case SET_COMPONENT_INDEX:
        set_component_index(cbor);
        return;
    case OVERRIDE_PARAMETERS:
        override_parameters(run);
        return;
    case CONDITION_VENDOR:
    case CONDITION_CLASS: {
        unsigned id = command == CONDITION_VENDOR ? VENDOR_ID : CLASS_ID;
        demand(run, id, offsetof(values, ids) + id * MKL_UUID_BYTES, MKL_UUID_BYTES);
        break;
    }
    case CONDITION_IMAGE_MATCH:
        mkl_cbor_require(cbor, run->is_fetched);
        demand(run, IMAGE_SIZE, offsetof(values, size), sizeof run->demanded.size);
        demand(run, IMAGE_DIGEST, offsetof(values, digest), MKL_DIGEST_BYTES);
        break;
    case FETCH:
        mkl_cbor_require(cbor, may_fetch && !run->is_fetched && run->is_set >> URI & 1U);
        run->is_fetched = true;
        break;
    default:
        cbor->failed = true;
    }
    (void)mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED); /* the reporting policy */
}

static void run_sequence(machine *run, const mkl_span *sequence, bool may_fetch) {
    mkl_cbor *cbor = &run->cbor;
    mkl_cbor_unwrap(cbor, sequence);
    uint32_t items = mkl_cbor_expect(cbor, MKL_CBOR_ARRAY);
    mkl_cbor_require(cbor, items != 0 && items % 2 == 0 && items <= 2 * MOST_COMMANDS);
    for (; items && !cbor->failed; items -= 2) {
        execute(run, mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED), may_fetch);
    }
}

/* The parameters start afresh for each of the manifest's sequences, and the shared one sets them.
 */
static void run_member(machine *run, const mkl_span *shared, const mkl_span *own, bool may_fetch) {
    run->is_set = 0;
    if (shared->end) {
        run_sequence(run, shared, false);
    }
    run_sequence(run, own, may_fetch);
    mkl_cbor_require(&run->cbor, run->is_demanded >> IMAGE_DIGEST & 1U);
}

/* The identifier is not used, but must be one that the Python device could name a file by. */
static void read_component(mkl_cbor *cbor, const mkl_span *components) {
    mkl_cbor_open(cbor, components);
    mkl_cbor_require(cbor, mkl_cbor_expect(cbor, MKL_CBOR_ARRAY) == 1);
    uint32_t in_hex = 0; /* with a dash after each part */
    for (uint32_t left = mkl_cbor_expect(cbor, MKL_CBOR_ARRAY); left && !cbor->failed; left--) {
        mkl_span part;
        mkl_cbor_string(cbor, MKL_CBOR_BYTES, &part);
        in_hex += 2 * mkl_span_length(&part) + 1;
    }
    mkl_cbor_require(cbor, in_hex > 1 && in_hex - 1 <= LONGEST_NAME);
}

/* If the envelope holds a severed member, the manifest has its digest, and it takes that place. */
static void put_back(mkl_cbor *cbor, mkl_span *member, const mkl_span *severed) {
    if (severed->end) {
        uint8_t digest[MKL_DIGEST_BYTES];
        mkl_cbor_open(cbor, member);
        mkl_suit_digest(cbor, digest);
        mkl_cbor_require(cbor, !cbor->failed && mkl_flash_has_digest(cbor->flash, severed, digest));
        *member = *severed;
    }
}

mkl_verdict mkl_manifest_read(const mkl_device *device, const mkl_envelope *envelope,
                              mkl_manifest *manifest) {
    machine run = {.cbor.flash = &device->flash};
    mkl_cbor *cbor = &run.cbor;
    mkl_span members[MEMBERS];
    mkl_cbor_unwrap(cbor, &envelope->members[MKL_MANIFEST]);
    mkl_cbor_require(cbor, mkl_cbor_map(cbor, member_keys, members) == 0);
    mkl_cbor_open(cbor, &members[VERSION]);
    mkl_cbor_require(cbor, mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED) == 1);
    mkl_cbor_open(cbor, &members[SEQUENCE]);
    (void)mkl_cbor_expect(cbor, MKL_CBOR_UNSIGNED);
    manifest->sequence = cbor->argument;
    manifest->next_keys = members[NEXT_TRUST];
    put_back(cbor, &members[INSTALL], &envelope->members[MKL_SEVERED_INSTALL]);
    put_back(cbor, &members[TEXT], &envelope->members[MKL_SEVERED_TEXT]);

    mkl_span common[COMMON_MEMBERS];
    mkl_cbor_unwrap(cbor, &members[COMMON]);
    mkl_cbor_require(cbor, mkl_cbor_map(cbor, common_keys, common) == 0);
    read_component(cbor, &common[COMPONENTS]);
    run_member(&run, &common[SHARED_SEQUENCE], &members[INSTALL], true);
    if (members[VALIDATE].end) {
        run_member(&run, &common[SHARED_SEQUENCE], &members[VALIDATE], false);
    }

    /* With an empty image, whatever lay in the slot before would be started. */
    const unsigned both_ids = 1U << VENDOR_ID | 1U << CLASS_ID;
    if (!mkl_cbor_done(cbor) || (run.is_demanded & both_ids) != both_ids || !run.demanded.size) {
        return MKL_BAD_ENVELOPE;
    }
    manifest->image_bytes = run.demanded.size;
    memcpy(manifest->image_digest, run.demanded.digest, MKL_DIGEST_BYTES);
    if (memcmp(run.demanded.ids[VENDOR_ID], device->vendor_id, MKL_UUID_BYTES) != 0) {
        return MKL_OTHER_VENDOR;
    }
    if (memcmp(run.demanded.ids[CLASS_ID], device->class_id, MKL_UUID_BYTES) != 0) {
        return MKL_OTHER_CLASS;
    }
    return MKL_ACCEPTED;
}
