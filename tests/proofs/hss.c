/*
 * The streaming verifier. Whatever the key, it begins valid, and each call leads from any valid
 * state to another. Validity says nothing of the stream's bytes, so they may be anything.
 */
#include "hss_promises.h"

#include "hss/hss_stream.h"
#include "hss/lms.h"

static mkl_hss_stream the;

/* The hashes below stand in for the real ones, and use `pending` only to say that one is open. */
#define IS_OPEN(hash)       HASH_IS_VALID(hash, 1)
#define AWAITS(first, last) (MKL_AWAIT_##first <= the.awaited && the.awaited <= MKL_AWAIT_##last)
#define FIELD_BYTES                                                                                \
    (AWAITS(CHILD_TYPES, CHILD_TYPES)                        ? 8                                   \
     : AWAITS(CHILD, CHILD)                                  ? MKL_ID_BYTES + the.child_n          \
     : AWAITS(RANDOMIZER, CHAIN) || AWAITS(SIBLING, SIBLING) ? the.params.n                        \
                                                             : 4)
#define IS_SOUND                                                                                   \
    (PARAMS_ARE_VALID(the.params) && AWAITS(SIGNED_KEYS, NOTHING) &&                               \
     (!AWAITS(CHILD, CHILD) || the.child_n <= MKL_MAX_N) &&                                        \
     (!AWAITS(OTS_TYPE, CHAIN) || the.chain < the.params.p) &&                                     \
     (!AWAITS(CHILD_TYPES, LMS_TYPE) || IS_OPEN(the.hash)))
#define IS_VALID (the.status != MKL_OK || (IS_SOUND && the.filled < FIELD_BYTES))

/* The most by which one tree's signature can move a read position. */
#define LEAP 16384

#define LOOP_take_chain_1 ASSIGNS(j, the.field) INVARIANT(true) DECREASES(255 - j)
#define LOOP_mkl_hss_stream_signature_1                                                            \
    ASSIGNS(piece, length, the) INVARIANT(IS_VALID) WALKS(piece, length)
#define LOOP_read_message_1                                                                        \
    ASSIGNS(at, the.status, the.child) INVARIANT(true) DECREASES(message->length - at)
#define LOOP_mkl_hss_stream_read_1                                                                 \
    ASSIGNS(at, after, the)                                                                        \
    INVARIANT(IS_VALID && (the.status != MKL_OK ||                                                 \
                           (at <= signature->length && after <= signature->length + LEAP)))

#include "hss/hss_stream.c"
#include "hss/hss_stream_read.c"
#include "hss/lms.c"
#include "hss/params.c"

static bool can_read(const void *bytes, size_t count) {
    if (!__CPROVER_same_object(bytes, &the)) {
        return __CPROVER_r_ok(bytes, count);
    }
    return FITS_IN(bytes, count, the.field) || FITS_IN(bytes, count, the.value) ||
           FITS_IN(bytes, count, the.key) || FITS_IN(bytes, count, the.child);
}

static void write_anything(void *bytes, size_t count) {
    if (FITS_IN(bytes, count, the.field)) {
        SCRAMBLE(the.field);
    } else if (FITS_IN(bytes, count, the.value)) {
        SCRAMBLE(the.value);
    } else if (FITS_IN(bytes, count, the.key)) {
        SCRAMBLE(the.key);
    } else {
        PROVE(FITS_IN(bytes, count, the.child));
        SCRAMBLE(the.child);
    }
}

void *memcpy(void *to, const void *from, size_t count) {
    PROVE(can_read(from, count) && apart(to, from, count));
    write_anything(to, count);
    return to;
}

int memcmp(const void *left, const void *right, size_t count) {
    PROVE(can_read(left, count) && can_read(right, count));
    return nondet_int();
}

void mkl_hash_begin(mkl_hash *hash, const mkl_params *params, const uint8_t *id, uint32_t number,
                    unsigned label) {
    PROVE(PARAMS_ARE_VALID(*params) && can_read(id, MKL_ID_BYTES));
    hash->n = params->n;
    hash->pending = 0;
}

void mkl_hash_update(mkl_hash *hash, const uint8_t *bytes, size_t length) {
    PROVE(IS_OPEN(*hash) && can_read(bytes, length));
}

void mkl_hash_finish(mkl_hash *hash, uint8_t *digest) {
    PROVE(IS_OPEN(*hash));
    write_anything(digest, hash->n);
    hash->pending = 1;
}

/* hss_digits.c proves these three. */
void mkl_lmots_digest_begin(mkl_hash *hash, const mkl_params *params, const uint8_t *id, uint32_t q,
                            const uint8_t *randomizer) {
    mkl_hash_begin(hash, params, id, q, 0);
    PROVE(can_read(randomizer, params->n));
}

void mkl_lmots_append_checksum(const mkl_params *params, uint8_t *digest) {
    PROVE(PARAMS_ARE_VALID(*params));
    write_anything(digest, params->n + 2);
}

unsigned mkl_coef(const uint8_t *string, unsigned i, unsigned w) {
    PROVE(can_read(string, the.params.n + 2) && i < the.params.p && w == the.params.w);
    return (unsigned)nondet_int();
}

static void make_any_valid_stream(void) {
    mkl_hss_stream any;
    the = any;
    ASSUME(IS_VALID);
}

#define CAN_ADVANCE (the.status == MKL_OK && IS_SOUND && the.awaited != MKL_AWAIT_NOTHING)

void any_mkl_hss_stream_advance(mkl_hss_stream *stream) {
    PROVE(stream == &the && CAN_ADVANCE);
    make_any_valid_stream();
}

void prove_hss_begin(void) {
    mkl_hss_stream any;
    the = any;
    const size_t length = nondet_size();
    const mkl_status status = mkl_hss_stream_begin(&the, any_bytes(length), length);
    PROVE(IS_VALID);
    REACHED(status == MKL_OK && the.params.p == MKL_MAX_P);
}

void prove_hss_field(void) {
    mkl_hss_stream any;
    the = any;
    ASSUME(CAN_ADVANCE);
    mkl_hss_stream_advance(&the);
    PROVE(IS_VALID);
    REACHED(the.status == MKL_OK && the.awaited == MKL_AWAIT_NOTHING);
    REACHED(the.status == MKL_OK && the.awaited == MKL_AWAIT_LMS_TYPE);
}

void prove_hss_pieces(void) {
    make_any_valid_stream();
    size_t length = 0;
    const uint8_t *field = mkl_hss_stream_field(&the, &length);
    PROVE(the.status != MKL_OK || (length == FIELD_BYTES && can_read(field, length)));
    length = nondet_size();
    if (nondet_bool()) {
        mkl_hss_stream_signature(&the, any_bytes(length), length);
    } else {
        mkl_hss_stream_message(&the, any_bytes(length), length);
    }
    PROVE(IS_VALID);
    const mkl_status verdict = mkl_hss_stream_finish(&the);
    REACHED(verdict == MKL_OK && length > MKL_MAX_SIGNATURE_BYTES);
}

static mkl_status read_source(void *context, size_t offset, uint8_t *out, size_t length) {
    const mkl_source *source = context;
    PROVE(offset <= source->length && length <= source->length - offset);
    write_anything(out, length);
    return (mkl_status)nondet_int();
}

void prove_hss_read(void) {
    make_any_valid_stream();
    mkl_source signature = {read_source, &signature, nondet_size()};
    mkl_source message = {read_source, &message, nondet_size()};
    ASSUME(signature.length <= SIZE_MAX / 2);
    const mkl_status verdict = mkl_hss_stream_read(&the, &signature, &message);
    PROVE(IS_VALID);
    REACHED(verdict == MKL_OK);
}
