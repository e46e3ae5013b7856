/*
 * Gathers each field of the key and of the signature, and gives it to its step. Until the tail,
 * stream->sponge hashes the key into tr, and then the message into mu (FIPS 204, algorithm 3).
 */
#include "bytes.h"
#include "hash/sponge.h"
#include "ml_dsa/steps.h"

#if (MKL_HASHES) & MKL_WITH_SHAKE256
enum { AWAIT_RHO, AWAIT_T1, AWAIT_MESSAGE, AWAIT_C_TILDE, AWAIT_Z, AWAIT_HINTS, AWAIT_NOTHING };
enum { RHO_BYTES = 32, BYTES_PER_BIT = 256 / 8 };

static const mkl_ml_dsa_set sets[] = {
    {4, 4, 39, 78, 80, 32, 18, 6, 44},
#if MKL_ML_DSA_LARGEST >= 65
    {6, 5, 49, 196, 55, 48, 20, 4, 16},
#endif
#if MKL_ML_DSA_LARGEST >= 87
    {8, 7, 60, 120, 75, 64, 20, 4, 16},
#endif
};

/* A set is named for its k and l. */
static const mkl_ml_dsa_set *set_named(const char *name) {
    for (const char *prefix = "ML-DSA-"; *prefix; prefix++) {
        if (*name++ != *prefix) {
            return NULL;
        }
    }
    for (const mkl_ml_dsa_set *set = sets; set < sets + sizeof sets / sizeof *sets; set++) {
        if (name[0] == '0' + set->k && name[1] == '0' + set->l && !name[2]) {
            return set;
        }
    }
    return NULL;
}

static size_t key_bytes(const mkl_ml_dsa_set *set) {
    return RHO_BYTES + (size_t)set->k * ML_DSA_T1_BITS * BYTES_PER_BIT;
}

static mkl_status check_length(size_t length, size_t wanted) {
    if (length == wanted) {
        return MKL_OK;
    }
    return length < wanted ? MKL_ERR_TRUNCATED : MKL_ERR_TRAILING;
}

static size_t field_bytes(const mkl_ml_dsa_stream *stream) {
    switch (stream->awaited) {
    case AWAIT_RHO:
        return RHO_BYTES;
    case AWAIT_T1:
        return ML_DSA_T1_BITS * BYTES_PER_BIT;
    case AWAIT_C_TILDE:
        return stream->set->c_tilde_bytes;
    case AWAIT_Z:
        return (size_t)stream->set->z_bits * BYTES_PER_BIT;
    default:
        return (size_t)stream->set->omega + stream->set->k;
    }
}

static void end_key(mkl_ml_dsa_stream *stream) {
    uint8_t *tr = stream->work.bytes;
    mkl_sponge_pad(&stream->sponge);
    mkl_sponge_squeeze(&stream->sponge, tr, MKL_ML_DSA_DIGEST_BYTES);
    if (stream->digest && memcmp(tr, stream->digest, MKL_ML_DSA_DIGEST_BYTES) != 0) {
        stream->status = MKL_ERR_OTHER_KEY;
    }
    tr[MKL_ML_DSA_DIGEST_BYTES] = 0; /* pure mode */
    tr[MKL_ML_DSA_DIGEST_BYTES + 1] = stream->context_length;
    mkl_sponge_start(&stream->sponge, MKL_SHAKE256_RATE);
    mkl_sponge_absorb(&stream->sponge, tr, MKL_ML_DSA_DIGEST_BYTES + 2);
    mkl_sponge_absorb(&stream->sponge, stream->context, stream->context_length);
}

static void end_message(mkl_ml_dsa_stream *stream) {
    mkl_sponge_pad(&stream->sponge);
    mkl_sponge_squeeze(&stream->sponge, stream->mu, sizeof stream->mu);
    stream->awaited = AWAIT_C_TILDE;
}

static void take_field(mkl_ml_dsa_stream *stream, size_t length) {
    const uint8_t *field = stream->work.bytes + ML_DSA_WORK_BYTES - length;
    if (stream->awaited < AWAIT_MESSAGE) {
        mkl_sponge_absorb(&stream->sponge, field, length);
    }
    switch (stream->awaited) {
    case AWAIT_RHO:
        memcpy(stream->rho, field, length);
        break;
    case AWAIT_T1:
        mkl_ml_dsa_take_t1(stream, field);
        if (++stream->item < stream->set->k) {
            return;
        }
        end_key(stream);
        break;
    case AWAIT_C_TILDE:
        memcpy(stream->c_tilde, field, length);
        mkl_ml_dsa_take_challenge(stream);
        break;
    case AWAIT_Z:
        if (!mkl_ml_dsa_take_z(stream, field)) {
            stream->status = MKL_ERR_MISMATCH;
            return;
        }
        if (++stream->item < stream->set->l) {
            return;
        }
        mkl_ml_dsa_decompose(stream);
        break;
    default:
        if (!mkl_ml_dsa_take_hints(stream, field)) {
            stream->status = MKL_ERR_MISMATCH;
            return;
        }
    }
    stream->item = 0;
    stream->awaited++;
}

/* Reads straight into the work area, so that no other buffer is needed. */
static mkl_status pour(mkl_ml_dsa_stream *stream, const mkl_source *source, size_t at, size_t end) {
    while (at < end && stream->status == MKL_OK) {
        if (stream->awaited == AWAIT_NOTHING) {
            return stream->status = MKL_ERR_TRAILING;
        }
        if (stream->awaited == AWAIT_MESSAGE) {
            end_message(stream);
        }
        const size_t whole = field_bytes(stream);
        const size_t missing = whole - stream->filled;
        const size_t length = end - at < missing ? end - at : missing;
        uint8_t *into = stream->work.bytes + ML_DSA_WORK_BYTES - missing;
        stream->status = source->read(source->context, at, into, length);
        at += length;
        stream->filled = (uint16_t)(stream->filled + length);
        if (length == missing && stream->status == MKL_OK) {
            stream->filled = 0;
            take_field(stream, whole);
        }
    }
    return stream->status;
}

static mkl_status read_memory(void *start, size_t offset, uint8_t *out, size_t length) {
    memcpy(out, *(const uint8_t **)start + offset, length);
    return MKL_OK;
}

mkl_status mkl_ml_dsa_stream_signature(mkl_ml_dsa_stream *stream, const uint8_t *piece,
                                       size_t length) {
    if (stream->status == MKL_OK && !stream->set) {
        stream->status = MKL_ERR_ORDER;
    }
    return pour(stream, &(mkl_source){read_memory, (void *)&piece, length}, 0, length);
}

mkl_status mkl_ml_dsa_stream_begin_sized(mkl_ml_dsa_stream *stream, size_t stream_size,
                                         const char *set_name, const uint8_t *key,
                                         const uint8_t *digest, size_t length,
                                         const uint8_t *context, size_t context_length) {
    if (stream_size != sizeof *stream || context_length > MKL_ML_DSA_MAX_CONTEXT_BYTES ||
        !set_name || !key == !digest) {
        return stream->status = MKL_ERR_ARGUMENT;
    }
    stream->set = set_named(set_name);
    if (!stream->set) {
        return stream->status = MKL_ERR_TYPE;
    }
    stream->awaited = AWAIT_RHO;
    stream->item = 0;
    stream->filled = 0;
    stream->digest = digest;
    stream->context = context;
    stream->context_length = (uint8_t)context_length;
    memset(stream->work.bytes + ML_DSA_WORK_BYTES, 0, 4); /* unpacking loads whole words */
    mkl_sponge_start(&stream->sponge, MKL_SHAKE256_RATE);
    stream->status = check_length(length, key ? key_bytes(stream->set) : MKL_ML_DSA_DIGEST_BYTES);
    return mkl_ml_dsa_stream_signature(stream, key, key ? length : 0);
}

mkl_status mkl_ml_dsa_stream_message(mkl_ml_dsa_stream *stream, const uint8_t *piece,
                                     size_t length) {
    if (stream->status == MKL_OK && stream->awaited != AWAIT_MESSAGE) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        mkl_sponge_absorb(&stream->sponge, piece, length);
    }
    return stream->status;
}

mkl_status mkl_ml_dsa_stream_finish(const mkl_ml_dsa_stream *stream) {
    bool unfinished = stream->status == MKL_OK && stream->awaited != AWAIT_NOTHING;
    return unfinished ? MKL_ERR_TRUNCATED : stream->status;
}

mkl_status mkl_ml_dsa_stream_read(mkl_ml_dsa_stream *stream, const mkl_source *signature,
                                  const mkl_source *message) {
    if (mkl_ml_dsa_stream_signature(stream, NULL, 0) != MKL_OK) {
        return stream->status;
    }
    const size_t key_at = mkl_ml_dsa_signature_bytes(stream->set);
    stream->status =
        check_length(signature->length, key_at + (stream->digest ? key_bytes(stream->set) : 0));
    (void)pour(stream, signature, key_at, signature->length);
    for (size_t at = 0, length; at < message->length && stream->status == MKL_OK; at += length) {
        const size_t left = message->length - at;
        length = left < ML_DSA_WORK_BYTES ? left : ML_DSA_WORK_BYTES;
        stream->status = message->read(message->context, at, stream->work.bytes, length);
        (void)mkl_ml_dsa_stream_message(stream, stream->work.bytes, length);
    }
    (void)pour(stream, signature, 0, key_at);
    return mkl_ml_dsa_stream_finish(stream);
}
#endif
