/* RFC 8391's algorithms 14 and 17, turned inside out: each n bytes take them one step on. */
#include "xmss/xmss_hashes.h"

enum { NUMBER_BYTES = 4 };
/* A stream of zeros was never begun. */
enum { UNBEGUN, AWAIT_INDEX, AWAIT_R, AWAIT_MESSAGE, AWAIT_CHAIN, AWAIT_PATH, AWAIT_NOTHING };

static mkl_status compare_lengths(size_t length, size_t expected) {
    return length == expected ? MKL_OK : length < expected ? MKL_ERR_TRUNCATED : MKL_ERR_TRAILING;
}

mkl_status mkl_xmss_stream_begin_sized(mkl_xmss_stream *stream, size_t stream_size, const char *set,
                                       const uint8_t *key, size_t length) {
    if (stream_size != sizeof *stream || !set) {
        return stream->status = MKL_ERR_ARGUMENT;
    }
    memset(stream, 0, sizeof *stream);
    mkl_xmss_params *params = &stream->hasher.params;
    stream->status = length < NUMBER_BYTES ? MKL_ERR_TRUNCATED
                                           : mkl_xmss_find_set(params, set, mkl_load_u32(key));
    if (stream->status == MKL_OK) {
        stream->status = compare_lengths(length, NUMBER_BYTES + 2U * params->n);
    }
    if (stream->status == MKL_OK) {
        memcpy(stream->root, key + NUMBER_BYTES, params->n);
        mkl_xmss_load_seed(&stream->hasher, key + NUMBER_BYTES + params->n);
        stream->awaited = AWAIT_INDEX;
    }
    return stream->status;
}

/* A bit at a time, since a 32-bit chip would call a library for any other shift. */
static uint64_t shifted_down(uint64_t value, unsigned bits) {
    for (; bits; bits--) {
        value >>= 1;
    }
    return value;
}

/* The number of the node in hand, within its own tree. */
static uint32_t place_in_tree(const mkl_xmss_stream *stream, unsigned height) {
    return (uint32_t)stream->index & ((1U << (stream->hasher.params.tree_height - height)) - 1);
}

static void take_index(mkl_xmss_stream *stream) {
    const mkl_xmss_params *params = &stream->hasher.params;
    for (unsigned i = 0; i < params->index_bytes; i++) {
        stream->index = stream->index << 8 | stream->field[i];
    }
    if (shifted_down(stream->index, (unsigned)params->layers * params->tree_height)) {
        stream->status = MKL_ERR_LEAF;
    }
    stream->awaited = AWAIT_R;
}

static void take_r(mkl_xmss_stream *stream) {
    const unsigned n = stream->hasher.params.n;
    mkl_xmss_start(&stream->hasher, MKL_XMSS_H_MSG, stream->field);
    mkl_xmss_update(&stream->hasher, stream->root, n);
    mkl_store_u64(stream->node + n - 8, stream->index); /* after zeros */
    mkl_xmss_update(&stream->hasher, stream->node, n);
    stream->awaited = AWAIT_MESSAGE;
}

/* This layer signs stream->node. */
static void begin_layer(mkl_xmss_stream *stream) {
    mkl_xmss_hasher *hasher = &stream->hasher;
    const uint64_t tree = shifted_down(stream->index, hasher->params.tree_height);
    mkl_xmss_add_checksum(stream->node, hasher->params.n);
    mkl_xmss_set_word(hasher, MKL_XMSS_LAYER, stream->layer);
    mkl_xmss_set_word(hasher, MKL_XMSS_TREE_HIGH, (uint32_t)(tree >> 32));
    mkl_xmss_set_word(hasher, MKL_XMSS_TREE_LOW, (uint32_t)tree);
    mkl_xmss_set_word(hasher, MKL_XMSS_LEAF, place_in_tree(stream, 0));
    stream->item = 0;
    stream->awaited = AWAIT_CHAIN;
}

static void aim(mkl_xmss_stream *stream, uint32_t type, uint32_t chain_or_height,
                uint32_t step_or_index) {
    mkl_xmss_set_word(&stream->hasher, MKL_XMSS_TYPE, type);
    mkl_xmss_set_word(&stream->hasher, MKL_XMSS_CHAIN_OR_HEIGHT, chain_or_height);
    mkl_xmss_set_word(&stream->hasher, MKL_XMSS_STEP_OR_INDEX, step_or_index);
}

/* Algorithm 6, and then algorithm 8 for as far as this chain's end completes the L-tree. */
static void take_chain(mkl_xmss_stream *stream) {
    mkl_xmss_hasher *hasher = &stream->hasher;
    uint8_t *value = stream->field;
    const unsigned chain = stream->item++;
    const bool is_last = stream->item == mkl_xmss_chains(&hasher->params);
    for (unsigned step = mkl_xmss_digit(stream->node, chain); step < MKL_XMSS_LAST_STEP; step++) {
        aim(stream, MKL_XMSS_OTS, chain, step);
        mkl_xmss_masked_hash(hasher, value, NULL, value);
    }
    /* A left node waits for its sibling, but the last of a row has none and goes up as it is. */
    unsigned height = 0;
    for (unsigned place = chain; place % 2 || (is_last && place); place /= 2, height++) {
        if (place % 2) {
            aim(stream, MKL_XMSS_L_TREE, height, place / 2);
            mkl_xmss_masked_hash(hasher, stream->waiting[height], value, value);
        }
    }
    memcpy(is_last ? stream->node : stream->waiting[height], value, hasher->params.n);
    if (is_last) {
        mkl_xmss_set_word(hasher, MKL_XMSS_LEAF, 0);
        stream->item = 0;
        stream->awaited = AWAIT_PATH;
    }
}

/* Algorithm 13. */
static void take_path(mkl_xmss_stream *stream) {
    const mkl_xmss_params *params = &stream->hasher.params;
    const bool on_right = stream->index & 1;
    const unsigned height = stream->item++;
    stream->index >>= 1;
    aim(stream, MKL_XMSS_HASH_TREE, height, place_in_tree(stream, height + 1));
    mkl_xmss_masked_hash(&stream->hasher, on_right ? stream->field : stream->node,
                         on_right ? stream->node : stream->field, stream->node);
    if (stream->item < params->tree_height) {
        return;
    }
    if (++stream->layer < params->layers) {
        begin_layer(stream);
    } else if (memcmp(stream->node, stream->root, params->n) == 0) {
        stream->awaited = AWAIT_NOTHING;
    } else {
        stream->status = MKL_ERR_MISMATCH;
    }
}

mkl_status mkl_xmss_stream_signature(mkl_xmss_stream *stream, const uint8_t *piece, size_t length) {
    static void (*const take[])(mkl_xmss_stream *) = {
        [AWAIT_INDEX] = take_index,
        [AWAIT_R] = take_r,
        [AWAIT_CHAIN] = take_chain,
        [AWAIT_PATH] = take_path,
    };
    const mkl_xmss_params *params = &stream->hasher.params;
    for (size_t i = 0; i < length && stream->status == MKL_OK; i++) {
        if (stream->awaited == UNBEGUN || stream->awaited == AWAIT_NOTHING) {
            return stream->status = stream->awaited == UNBEGUN ? MKL_ERR_ORDER : MKL_ERR_TRAILING;
        }
        if (stream->awaited == AWAIT_MESSAGE) {
            mkl_xmss_finish(&stream->hasher, stream->node);
            begin_layer(stream);
        }
        stream->field[stream->filled++] = piece[i];
        if (stream->filled == (stream->awaited == AWAIT_INDEX ? params->index_bytes : params->n)) {
            stream->filled = 0;
            take[stream->awaited](stream);
        }
    }
    return stream->status;
}

mkl_status mkl_xmss_stream_message(mkl_xmss_stream *stream, const uint8_t *piece, size_t length) {
    if (stream->status == MKL_OK && stream->awaited != AWAIT_MESSAGE) {
        stream->status = MKL_ERR_ORDER;
    }
    if (stream->status == MKL_OK) {
        mkl_xmss_update(&stream->hasher, piece, length);
    }
    return stream->status;
}

mkl_status mkl_xmss_stream_finish(const mkl_xmss_stream *stream) {
    bool unfinished = stream->status == MKL_OK && stream->awaited != AWAIT_NOTHING;
    return unfinished ? MKL_ERR_TRUNCATED : stream->status;
}

size_t mkl_xmss_stream_head_bytes(const mkl_xmss_stream *stream) {
    const mkl_xmss_params *params = &stream->hasher.params;
    return stream->status == MKL_OK ? (size_t)params->index_bytes + params->n : 0;
}

static void pour(mkl_xmss_stream *stream, const mkl_source *source, size_t at, size_t end,
                 mkl_status (*into)(mkl_xmss_stream *, const uint8_t *, size_t)) {
    uint8_t piece[MKL_MAX_N];
    for (size_t length; at < end && stream->status == MKL_OK; at += length) {
        length = end - at < sizeof piece ? end - at : sizeof piece;
        stream->status = source->read(source->context, at, piece, length);
        (void)into(stream, piece, length);
    }
}

mkl_status mkl_xmss_stream_read(mkl_xmss_stream *stream, const mkl_source *signature,
                                const mkl_source *message) {
    if (stream->status != MKL_OK) {
        return stream->status;
    }
    const mkl_xmss_params *params = &stream->hasher.params;
    const size_t head = mkl_xmss_stream_head_bytes(stream);
    const size_t layer = (size_t)(mkl_xmss_chains(params) + params->tree_height) * params->n;
    stream->status = compare_lengths(signature->length, head + params->layers * layer);
    pour(stream, signature, 0, head, mkl_xmss_stream_signature);
    pour(stream, message, 0, message->length, mkl_xmss_stream_message);
    pour(stream, signature, head, signature->length, mkl_xmss_stream_signature);
    return mkl_xmss_stream_finish(stream);
}
