/*
 * FIPS 205's algorithm 20, turned inside out: each n bytes of the signature take it one step on.
 * stream->hash gathers the message, then the FORS roots, then each layer's chain ends.
 */
#include "slh/hashes.h"

enum {
    AWAIT_R,
    AWAIT_MESSAGE,
    AWAIT_FORS_SECRET,
    AWAIT_FORS_PATH,
    AWAIT_CHAIN,
    AWAIT_XMSS_PATH,
    AWAIT_NOTHING
};

mkl_status mkl_slh_stream_begin_sized(mkl_slh_stream *stream, size_t stream_size,
                                      const char *set_name, const uint8_t *key, size_t length,
                                      const uint8_t *context, size_t context_length) {
    if (stream_size != sizeof *stream || context_length > MKL_SLH_MAX_CONTEXT_BYTES) {
        return stream->status = MKL_ERR_ARGUMENT;
    }
    mkl_slh_params params;
    *stream = (mkl_slh_stream){.context = context, .context_length = context_length};
    stream->status = mkl_slh_params_from_name(&params, set_name);
    if (stream->status == MKL_OK && length != 2 * params.n) {
        stream->status = length < 2 * params.n ? MKL_ERR_TRUNCATED : MKL_ERR_TRAILING;
    }
    if (stream->status == MKL_OK) {
        mkl_slh_load_key(&stream->key, &params, key);
    }
    return stream->status;
}

/* Keeps the layer, the tree and the key pair. */
static void move_to(mkl_slh_stream *stream, uint32_t type, uint32_t chain_or_height,
                    uint32_t step_or_index) {
    stream->address.type = type;
    stream->address.chain_or_height = chain_or_height;
    stream->address.step_or_index = step_or_index;
}

static void gather(mkl_slh_stream *stream, uint32_t type, unsigned l, uint8_t awaited) {
    move_to(stream, type, 0, 0);
    mkl_slh_t_begin(&stream->hash, &stream->key, &stream->address, l);
    stream->item = 0;
    stream->awaited = awaited;
}

/* The layer in stream->address signs stream->node. */
static void begin_layer(mkl_slh_stream *stream) {
    mkl_slh_wots_digits(&stream->key.params, stream->node, stream->digits);
    gather(stream, MKL_WOTS_PK, stream->key.params.len, AWAIT_CHAIN);
}

static void take_r(mkl_slh_stream *stream) {
    memcpy(stream->node, stream->field, sizeof stream->node);
    mkl_slh_h_msg_begin(&stream->hash, &stream->key, stream->node);
    mkl_slh_hash_context(&stream->hash, stream->context, stream->context_length);
    stream->awaited = AWAIT_MESSAGE;
}

static void end_message(mkl_slh_stream *stream) {
    mkl_slh_h_msg_finish(&stream->hash, &stream->key, stream->node, stream->digits,
                         &stream->address);
    gather(stream, MKL_FORS_ROOTS, stream->key.params.k, AWAIT_FORS_SECRET);
}

/* These two are algorithm 17, fors_pkFromSig. */
static void take_fors_secret(mkl_slh_stream *stream) {
    const uint32_t leaf = mkl_slh_fors_leaf(&stream->key.params, stream->digits, stream->item);
    move_to(stream, MKL_FORS_TREE, 0, leaf);
    memcpy(stream->node, stream->field, sizeof stream->node);
    mkl_slh_chain_on(&stream->key, stream->address, stream->node, 1);
    stream->awaited = AWAIT_FORS_PATH;
}

static void take_fors_path(mkl_slh_stream *stream) {
    const mkl_slh_params *params = &stream->key.params;
    mkl_slh_climb(&stream->key, &stream->address, stream->node, stream->field);
    if (stream->address.chain_or_height == params->a) {
        mkl_hash_update(&stream->hash, stream->node, params->n);
        stream->awaited = AWAIT_FORS_SECRET;
        if (++stream->item == params->k) {
            mkl_hash_finish(&stream->hash, stream->node);
            begin_layer(stream);
        }
    }
}

/* Algorithm 8, wots_pkFromSig. */
static void take_chain(mkl_slh_stream *stream) {
    const mkl_slh_params *params = &stream->key.params;
    const uint32_t digit = mkl_slh_base_2b(stream->digits, params->lg_w, stream->item);
    move_to(stream, MKL_WOTS_HASH, stream->item, digit);
    mkl_slh_chain_on(&stream->key, stream->address, stream->field,
                     (1U << params->lg_w) - 1 - digit);
    mkl_hash_update(&stream->hash, stream->field, params->n);
    if (++stream->item == params->len) {
        mkl_hash_finish(&stream->hash, stream->node);
        move_to(stream, MKL_TREE, 0, stream->address.key_pair);
        stream->address.key_pair = 0;
        stream->awaited = AWAIT_XMSS_PATH;
    }
}

/* Algorithms 11 and 13, xmss_pkFromSig and ht_verify. */
static void take_xmss_path(mkl_slh_stream *stream) {
    const mkl_slh_params *params = &stream->key.params;
    mkl_slh_climb(&stream->key, &stream->address, stream->node, stream->field);
    if (stream->address.chain_or_height < params->h_prime) {
        return;
    }
    mkl_slh_next_layer(&stream->address, params);
    if (stream->address.layer < params->d) {
        begin_layer(stream);
    } else if (memcmp(stream->node, stream->key.root, params->n) == 0) {
        stream->awaited = AWAIT_NOTHING;
    } else {
        stream->status = MKL_ERR_MISMATCH;
    }
}

mkl_status mkl_slh_stream_signature(mkl_slh_stream *stream, const uint8_t *piece, size_t length) {
    static void (*const take[])(mkl_slh_stream *) = {
        [AWAIT_R] = take_r,
        [AWAIT_FORS_SECRET] = take_fors_secret,
        [AWAIT_FORS_PATH] = take_fors_path,
        [AWAIT_CHAIN] = take_chain,
        [AWAIT_XMSS_PATH] = take_xmss_path,
    };
    for (size_t i = 0; i < length && stream->status == MKL_OK; i++) {
        if (stream->awaited == AWAIT_NOTHING) {
            return stream->status = MKL_ERR_TRAILING;
        }
        if (stream->awaited == AWAIT_MESSAGE) {
            end_message(stream);
        }
        stream->field[stream->filled++] = piece[i];
        if (stream->filled == stream->key.params.n) {
            stream->filled = 0;
            take[stream->awaited](stream);
        }
    }
    return stream->status;
}

mkl_status mkl_slh_stream_message(mkl_slh_stream *stream, const uint8_t *piece, size_t length) {
    if (stream->status == MKL_OK && stream->awaited != AWAIT_MESSAGE) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        mkl_hash_update(&stream->hash, piece, length);
    }
    return stream->status;
}

mkl_status mkl_slh_stream_finish(const mkl_slh_stream *stream) {
    bool unfinished = stream->status == MKL_OK && stream->awaited != AWAIT_NOTHING;
    return unfinished ? MKL_ERR_TRUNCATED : stream->status;
}

static void pour(mkl_slh_stream *stream, const mkl_source *source, size_t at, size_t end,
                 mkl_status (*into)(mkl_slh_stream *, const uint8_t *, size_t)) {
    uint8_t piece[MKL_MAX_N];
    for (size_t length; at < end && stream->status == MKL_OK; at += length) {
        length = end - at < sizeof piece ? end - at : sizeof piece;
        stream->status = source->read(source->context, at, piece, length);
        (void)into(stream, piece, length);
    }
}

mkl_status mkl_slh_stream_read(mkl_slh_stream *stream, const mkl_source *signature,
                               const mkl_source *message) {
    if (stream->status != MKL_OK) {
        return stream->status;
    }
    const mkl_slh_params *params = &stream->key.params;
    if (signature->length != params->signature_bytes) {
        return stream->status = signature->length < params->signature_bytes ? MKL_ERR_TRUNCATED
                                                                            : MKL_ERR_TRAILING;
    }
    pour(stream, signature, 0, params->n, mkl_slh_stream_signature);
    pour(stream, message, 0, message->length, mkl_slh_stream_message);
    pour(stream, signature, params->n, signature->length, mkl_slh_stream_signature);
    return mkl_slh_stream_finish(stream);
}
