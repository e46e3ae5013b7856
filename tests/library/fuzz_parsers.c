/*
 * A libFuzzer target, which reads each input as a public key, an HSS or SLH-DSA signature and a
 * node cache. Besides what the sanitizers watch: nothing but the genuine key and signature may
 * verify, and no cache may lead to another signature. It starts by writing its seeds into the
 * current folder.
 */
#include "../core/slh_support.h"
#include "fuzz_ml_dsa.h"
#include "fuzz_xmss.h"

static const char MESSAGE[] = "fuzz";

enum {
    LEVELS = 2,
    INDEX = 37,         /* in the second child tree, with a successor under way */
    STEPS_A_LEAF = 400, /* of the 192-bit sets with w = 1 */
    TALL_LEAVES = 300,  /* two subtrees and part of a third */
};

typedef struct {
    uint8_t bytes[MKL_MAX_SIGNATURE_BYTES];
    size_t length;
} sample;

static mkl_engine *engine;
static mkl_params small[LEVELS]; /* quick enough to sign with */
static mkl_params tall;          /* has a crown above its subtrees */
static sample key, signature, slh_signature;
static mkl_slh_params slh;
static uint8_t slh_key[64];
static uint8_t roots[LEVELS][MKL_MAX_N];

static bool is(const sample *genuine, const uint8_t *data, size_t length) {
    return length == genuine->length && memcmp(data, genuine->bytes, length) == 0;
}

static mkl_signer *signer_at_index(const mkl_params *params, unsigned levels) {
    mkl_signer *signer = new_signer(params, levels);
    CHECK(mkl_signer_seek(signer, INDEX) == MKL_OK);
    return signer;
}

static void write_seed(const char *name, const uint8_t *bytes, size_t length) {
    FILE *file = fopen(name, "wb");
    CHECK(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

/* Whatever a signer holds, it must be able to read it back. */
static void save_and_reload(mkl_signer *signer, const char *seed_name) {
    size_t length = mkl_signer_cache_size(signer);
    uint8_t *cache = malloc(length);
    CHECK(cache);
    mkl_signer_save_cache(signer, cache);
    CHECK(mkl_signer_load_cache(signer, cache, length) == MKL_OK);
    if (seed_name) {
        write_seed(seed_name, cache, length);
    }
    free(cache);
}

static void sign_with_slh_dsa(void) {
    const mkl_source message = source_of(MESSAGE, strlen(MESSAGE));
    slh = small_set(MKL_SHA256, 16, 4, 2, 3, 9, 4);
    CHECK(mkl_slh_keygen(&slh, slh_key, slh_key + 16, slh_key + 32, slh_key) == MKL_OK);
    CHECK(mkl_slh_sign(&slh, slh_key, NULL, 0, &message, NULL, slh_signature.bytes) == MKL_OK);
    slh_signature.length = slh.signature_bytes;
    write_seed("slh-signature", slh_signature.bytes, slh_signature.length);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    CHECK(mkl_cpu_engine_new(&engine, 1, NULL) == MKL_OK);
    small[0] = small[1] = params_of(1, 5, 1);
    tall = params_of(1, 15, 1);

    mkl_signer *signer = signer_at_index(small, LEVELS);
    prepare(signer, engine, INDEX);
    for (unsigned level = 0; level < LEVELS; level++) {
        CHECK(mkl_signer_root(signer, level, roots[level]) == MKL_OK);
    }
    CHECK(mkl_signer_public_key(signer, key.bytes) == MKL_OK);
    CHECK(sign(signer, engine, MESSAGE, signature.bytes) == MKL_OK);
    key.length = mkl_signer_public_key_size(signer);
    signature.length = mkl_signer_signature_size(signer);
    write_seed("key", key.bytes, key.length);
    write_seed("signature", signature.bytes, signature.length);
    save_and_reload(signer, "cache");
    mkl_signer_free(signer);

    signer = signer_at_index(&tall, 1);
    CHECK(mkl_signer_grow(signer, engine, TALL_LEAVES * STEPS_A_LEAF) == MKL_OK);
    save_and_reload(signer, "tall-cache");
    mkl_signer_free(signer);
    sign_with_slh_dsa();
    sign_with_xmss();
    write_seed("xmss", xmss_sample, sizeof xmss_sample);
    write_seed("ml-dsa-signature", make_ml_dsa_signature(), ML_DSA_SIGNATURE_BYTES);
    return 0;
}

static void try_as_slh_signature(const uint8_t *data, size_t length) {
    const mkl_source message = source_of(MESSAGE, strlen(MESSAGE));
    const bool genuine = is(&slh_signature, data, length);
    CHECK((mkl_slh_verify(&slh, slh_key + 32, NULL, 0, &message, data, length) == MKL_OK) ==
          genuine);

    const size_t head = length < slh.n ? length : slh.n;
    mkl_slh_stream stream;
    begin_small(&stream, &slh, slh_key + 32, NULL, 0);
    mkl_slh_stream_signature(&stream, data, head);
    mkl_slh_stream_message(&stream, message.context, message.length);
    mkl_slh_stream_signature(&stream, data + head, length - head);
    CHECK((mkl_slh_stream_finish(&stream) == MKL_OK) == genuine);
}

static void try_as_stream(const uint8_t *data, size_t length) {
    mkl_source stored = source_of(data, length);
    mkl_source message = source_of(MESSAGE, strlen(MESSAGE));
    mkl_hss_stream stream;
    mkl_hss_stream_begin(&stream, key.bytes, key.length);
    CHECK((mkl_hss_stream_read(&stream, &stored, &message) == MKL_OK) ==
          is(&signature, data, length));
}

static void try_as_key_and_signature(const uint8_t *data, size_t length) {
    mkl_status as_key = verify(data, length, signature.bytes, signature.length, MESSAGE);
    mkl_status as_signature = verify(key.bytes, key.length, data, length, MESSAGE);
    CHECK((as_key == MKL_OK) == is(&key, data, length));
    CHECK((as_signature == MKL_OK) == is(&signature, data, length));
}

static void sign_if_ready(mkl_signer *signer) {
    static uint8_t made[MKL_MAX_SIGNATURE_BYTES];
    for (unsigned level = 0; level < LEVELS; level++) {
        if (mkl_signer_confirm(signer, engine, level, roots[level]) != MKL_OK) {
            return;
        }
    }
    if (sign(signer, engine, MESSAGE, made) == MKL_OK) {
        CHECK(is(&signature, made, mkl_signer_signature_size(signer)));
    }
}

static void try_as_cache(const mkl_params *params, unsigned levels, const uint8_t *data,
                         size_t length) {
    mkl_signer *signer = signer_at_index(params, levels);
    uint64_t whole_backlog = mkl_signer_backlog(signer);
    mkl_status status = mkl_signer_load_cache(signer, data, length);
    CHECK(status == MKL_OK || status == MKL_ERR_CACHE);
    /* A caller goes on after a malformed cache too, with whatever was taken from it. */
    if (mkl_signer_backlog(signer) != whole_backlog) {
        CHECK(mkl_signer_grow(signer, engine, STEPS_A_LEAF) == MKL_OK);
        sign_if_ready(signer);
    }
    save_and_reload(signer, NULL);
    mkl_signer_free(signer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
    try_as_key_and_signature(data, length);
    try_as_stream(data, length);
    try_as_slh_signature(data, length);
    try_as_xmss(data, length);
    try_as_ml_dsa_signature(data, length);
    try_as_cache(small, LEVELS, data, length);
    try_as_cache(&tall, 1, data, length);
    return 0;
}
