/* RFC 8554's algorithms 4b and 6a and section 6.3, turned inside out: the input drives them. */
#include "hss/hss_stream.h"

#include "hss/lms.h"

/* Inlined, a function's variables would lie on the stack under every other one's hash. */
#define OWN_FRAME __attribute__((noinline))

enum { OTS_TYPE_AT = 4, ID_AT = 8, ROOT_AT = ID_AT + MKL_ID_BYTES };

static mkl_status params_of(mkl_params *params, const uint8_t *key) {
    return mkl_params_from_types(params, mkl_load_u32(key), mkl_load_u32(key + OTS_TYPE_AT));
}

static mkl_status take_key(mkl_hss_stream *stream, const uint8_t *key, size_t length) {
    if (length < 4 + ID_AT) {
        return MKL_ERR_TRUNCATED;
    }
    uint32_t levels_below = mkl_load_u32(key) - 1;
    if (levels_below >= MKL_MAX_LEVELS) {
        return MKL_ERR_LEVELS;
    }
    mkl_status status = params_of(&stream->params, key + 4);
    if (status != MKL_OK) {
        return status;
    }
    size_t size = mkl_lms_public_key_size(&stream->params);
    if (length - 4 != size) {
        return length - 4 < size ? MKL_ERR_TRUNCATED : MKL_ERR_TRAILING;
    }
    memcpy(stream->key, key + 4, size);
    stream->levels_below = (uint8_t)levels_below;
    stream->roots_due = (uint8_t)(levels_below + 1);
    return MKL_OK;
}

mkl_status mkl_hss_stream_begin_sized(mkl_hss_stream *stream, size_t stream_size,
                                      const uint8_t *key, size_t length) {
    stream->awaited = MKL_AWAIT_SIGNED_KEYS;
    stream->filled = 0;
    stream->status = MKL_ERR_ARGUMENT;
    if (stream_size == sizeof *stream) {
        stream->status = take_key(stream, key, length);
    }
    return stream->status;
}

OWN_FRAME static mkl_status take_child_types(mkl_hss_stream *stream) {
    mkl_params params = {0};
    mkl_status status = params_of(&params, stream->child);
    stream->child_n = (uint8_t)params.n;
    return status;
}

/* Algorithm 4b, step 3. The first chain ends the digest Q, whose hash then goes on to Kc. */
OWN_FRAME static void take_chain(mkl_hss_stream *stream) {
    const mkl_params *params = &stream->params;
    if (stream->chain == 0) {
        mkl_hash_finish(&stream->hash, stream->value);
        mkl_lmots_append_checksum(params, stream->value);
        mkl_hash_begin(&stream->hash, params, stream->key + ID_AT, stream->number, MKL_D_PBLC);
    }
    unsigned j = mkl_coef(stream->value, stream->chain, params->w);
    for (; j < mkl_chain_steps(params); j++) {
        mkl_hash hash;
        mkl_hash_begin(&hash, params, stream->key + ID_AT, stream->number, stream->chain);
        mkl_lmots_step(&hash, (uint8_t)j, stream->field);
    }
    mkl_hash_update(&stream->hash, stream->field, params->n);
    if (++stream->chain < params->p) {
        stream->awaited = MKL_AWAIT_CHAIN;
    }
}

/* A second comparison that shares no code with the first, so that no one glitch turns both. */
OWN_FRAME static void count_root(mkl_hss_stream *stream) {
    unsigned difference = 0;
    for (unsigned i = stream->params.n; i-- > 0;) {
        difference |= (unsigned)(stream->value[i] ^ stream->key[ROOT_AT + i]);
    }
    if (difference == 0) {
        stream->roots_due--;
    }
}

/* Algorithm 6a, step 4. At the root, the child that this tree signed takes its place. */
static mkl_status take_sibling(mkl_hss_stream *stream) {
    mkl_lms_climb(&stream->params, stream->key + ID_AT, stream->number, stream->field,
                  stream->value);
    stream->number /= 2;
    if (stream->number > 1) {
        stream->awaited = MKL_AWAIT_SIBLING;
        return MKL_OK;
    }
    count_root(stream);
    if (memcmp(stream->value, stream->key + ROOT_AT, stream->params.n) != 0) {
        return MKL_ERR_MISMATCH;
    }
    if (!stream->levels_below) {
        return MKL_OK;
    }
    stream->levels_below--;
    stream->awaited = MKL_AWAIT_Q;
    memcpy(stream->key, stream->child, sizeof stream->key);
    return params_of(&stream->params, stream->key);
}

static mkl_status take_field(mkl_hss_stream *stream) {
    const mkl_params *params = &stream->params;
    uint32_t word = mkl_load_u32(stream->field);
    switch (stream->awaited++) {
    case MKL_AWAIT_SIGNED_KEYS:
        return word == stream->levels_below ? MKL_OK : MKL_ERR_OTHER_KEY;
    case MKL_AWAIT_Q:
        stream->number = word;
        stream->chain = 0;
        return word < mkl_leaf_count(params) ? MKL_OK : MKL_ERR_LEAF;
    case MKL_AWAIT_OTS_TYPE:
        return word == params->ots_type ? MKL_OK : MKL_ERR_OTHER_KEY;
    case MKL_AWAIT_RANDOMIZER:
        mkl_lmots_digest_begin(&stream->hash, params, stream->key + ID_AT, stream->number,
                               stream->field);
        stream->awaited = stream->levels_below ? MKL_AWAIT_CHILD_TYPES : MKL_AWAIT_CHAIN;
        return MKL_OK;
    case MKL_AWAIT_CHILD_TYPES:
        return take_child_types(stream);
    case MKL_AWAIT_CHILD:
        mkl_hash_update(&stream->hash, stream->child, (size_t)ROOT_AT + stream->child_n);
        return MKL_OK;
    case MKL_AWAIT_CHAIN:
        take_chain(stream);
        return MKL_OK;
    case MKL_AWAIT_LMS_TYPE:
        mkl_hash_finish(&stream->hash, stream->value);
        mkl_lms_leaf(params, stream->key + ID_AT, stream->number, stream->value, stream->value);
        stream->number += mkl_leaf_count(params);
        return word == params->lms_type ? MKL_OK : MKL_ERR_OTHER_KEY;
    case MKL_AWAIT_SIBLING:
        return take_sibling(stream);
    default:
        return MKL_ERR_ORDER;
    }
}

OWN_FRAME void mkl_hss_stream_advance(mkl_hss_stream *stream) {
    stream->filled = 0;
    stream->status = take_field(stream);
}

uint8_t *mkl_hss_stream_field(mkl_hss_stream *stream, size_t *length) {
    switch (stream->awaited) {
    case MKL_AWAIT_CHILD_TYPES:
        *length = ID_AT;
        return stream->child;
    case MKL_AWAIT_CHILD:
        *length = (size_t)MKL_ID_BYTES + stream->child_n;
        return stream->child + ID_AT;
    case MKL_AWAIT_RANDOMIZER:
    case MKL_AWAIT_CHAIN:
    case MKL_AWAIT_SIBLING:
        *length = stream->params.n;
        return stream->field;
    default:
        *length = 4;
        return stream->field;
    }
}

mkl_status mkl_hss_stream_signature(mkl_hss_stream *stream, const uint8_t *piece, size_t length) {
    for (; length && stream->status == MKL_OK; length--) {
        if (stream->awaited == MKL_AWAIT_NOTHING) {
            stream->status = MKL_ERR_TRAILING;
            break;
        }
        size_t field_length = 0;
        mkl_hss_stream_field(stream, &field_length)[stream->filled++] = *piece++;
        if (stream->filled == field_length) {
            mkl_hss_stream_advance(stream);
        }
    }
    return stream->status;
}

mkl_status mkl_hss_stream_message(mkl_hss_stream *stream, const uint8_t *piece, size_t length) {
    if (stream->status == MKL_OK && !mkl_hss_stream_at_message(stream)) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        mkl_hash_update(&stream->hash, piece, length);
    }
    return stream->status;
}

/* Link-time optimisation must not merge this with a caller's test, nor two calls into one. */
OWN_FRAME mkl_status mkl_hss_stream_finish(const mkl_hss_stream *stream) {
    const volatile uint8_t *roots_due = &stream->roots_due;
    if (stream->status == MKL_OK && stream->awaited != MKL_AWAIT_NOTHING) {
        return MKL_ERR_TRUNCATED;
    }
    if (stream->status == MKL_OK && *roots_due != 0) {
        return MKL_ERR_MISMATCH;
    }
    return stream->status;
}
