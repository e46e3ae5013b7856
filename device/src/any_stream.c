/* Passes each call on to its scheme. A switch does that with no pointer to a function in RAM. */
#include <merklink/any_stream.h>

/* #if takes a misspelt name for 0, and would leave its scheme out in silence. */
_Static_assert((MKL_SCHEMES) != 0, "MKL_SCHEMES must name schemes");

static mkl_status refuse(mkl_stream *stream, mkl_status why) {
    stream->scheme = 0;
    return stream->refusal = why;
}

/* A stream of zeros was never begun, and accepts nothing either. */
static mkl_status refusal(const mkl_stream *stream) {
    return stream->refusal == MKL_OK ? MKL_ERR_ORDER : stream->refusal;
}

#if (MKL_SCHEMES) & MKL_WITH_HSS
static mkl_status begin_hss(mkl_stream *stream, const mkl_stream_key *key) {
    if (key->set || key->context_length || key->digest) {
        return refuse(stream, MKL_ERR_ARGUMENT);
    }
    return mkl_hss_stream_begin(&stream->of.hss, key->bytes, key->length);
}
#endif

#if (MKL_SCHEMES) & MKL_WITH_SLH_DSA
static mkl_status begin_slh(mkl_stream *stream, const mkl_stream_key *key) {
    if (!key->set || key->digest) {
        return refuse(stream, MKL_ERR_ARGUMENT);
    }
    return mkl_slh_stream_begin(&stream->of.slh, key->set, key->bytes, key->length, key->context,
                                key->context_length);
}
#endif

#if ((MKL_SCHEMES)&MKL_WITH_ML_DSA) && ((MKL_HASHES)&MKL_WITH_SHAKE256)
static mkl_status begin_ml_dsa(mkl_stream *stream, const mkl_stream_key *key) {
    return mkl_ml_dsa_stream_begin(&stream->of.ml_dsa, key->set, key->bytes, key->digest,
                                   key->length, key->context, key->context_length);
}
#endif

#if (MKL_SCHEMES) & MKL_WITH_XMSS
static mkl_status begin_xmss(mkl_stream *stream, const mkl_stream_key *key) {
    if (key->context_length || key->digest) {
        return refuse(stream, MKL_ERR_ARGUMENT);
    }
    return mkl_xmss_stream_begin(&stream->of.xmss, key->set, key->bytes, key->length);
}
#endif

#if ((MKL_SCHEMES)&MKL_WITH_FALCON) && ((MKL_HASHES)&MKL_WITH_SHAKE256)
static mkl_status begin_falcon(mkl_stream *stream, const mkl_stream_key *key) {
    if (key->set || key->context_length) {
        return refuse(stream, MKL_ERR_ARGUMENT);
    }
    return mkl_falcon_stream_begin_sized(&stream->of.falcon, sizeof stream->of.falcon, key->bytes,
                                         key->digest, key->length);
}
#endif

mkl_status mkl_stream_begin_sized(mkl_stream *stream, size_t stream_size,
                                  const mkl_stream_key *key) {
    if (stream_size != sizeof *stream) {
        return refuse(stream, MKL_ERR_ARGUMENT);
    }
    stream->scheme = key->scheme;
    switch (key->scheme) {
#define MKL_SCHEME(id, name)                                                                       \
    case id:                                                                                       \
        return begin_##name(stream, key);
#include <merklink/schemes.def>
#undef MKL_SCHEME
    default:
        return refuse(stream, MKL_ERR_TYPE);
    }
}

mkl_status mkl_stream_signature(mkl_stream *stream, const uint8_t *piece, size_t length) {
    switch (stream->scheme) {
#define MKL_SCHEME(id, name)                                                                       \
    case id:                                                                                       \
        return mkl_##name##_stream_signature(&stream->of.name, piece, length);
#include <merklink/schemes.def>
#undef MKL_SCHEME
    default:
        return refusal(stream);
    }
}

mkl_status mkl_stream_message(mkl_stream *stream, const uint8_t *piece, size_t length) {
    switch (stream->scheme) {
#define MKL_SCHEME(id, name)                                                                       \
    case id:                                                                                       \
        return mkl_##name##_stream_message(&stream->of.name, piece, length);
#include <merklink/schemes.def>
#undef MKL_SCHEME
    default:
        return refusal(stream);
    }
}

mkl_status mkl_stream_finish(const mkl_stream *stream) {
    switch (stream->scheme) {
#define MKL_SCHEME(id, name)                                                                       \
    case id:                                                                                       \
        return mkl_##name##_stream_finish(&stream->of.name);
#include <merklink/schemes.def>
#undef MKL_SCHEME
    default:
        return refusal(stream);
    }
}

mkl_status mkl_stream_read(mkl_stream *stream, const mkl_source *signature,
                           const mkl_source *message) {
    switch (stream->scheme) {
#define MKL_SCHEME(id, name)                                                                       \
    case id:                                                                                       \
        return mkl_##name##_stream_read(&stream->of.name, signature, message);
#include <merklink/schemes.def>
#undef MKL_SCHEME
    default:
        return refusal(stream);
    }
}
