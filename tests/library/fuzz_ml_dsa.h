/*
 * The fuzzer's ML-DSA-44 part, with a streamed key. Under a key of zeros, z = 0 gives w1 = 0, so a
 * genuine signature takes only two hashes to make.
 */
#ifndef TESTS_FUZZ_ML_DSA_H
#define TESTS_FUZZ_ML_DSA_H

#include <merklink/any_stream.h>

#include "../core/support.h"
#include "hash/sponge.h"

enum { ML_DSA_KEY_BYTES = 1312, ML_DSA_SIGNATURE_BYTES = 2420, ML_DSA_W1_BYTES = 768 };

static uint8_t ml_dsa_signature[ML_DSA_SIGNATURE_BYTES];
static mkl_stream ml_dsa_after_key;

static void shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {
    mkl_sponge sponge;
    mkl_sponge_start(&sponge, MKL_SHAKE256_RATE);
    mkl_sponge_absorb(&sponge, in, length);
    mkl_sponge_pad(&sponge);
    mkl_sponge_squeeze(&sponge, out, out_length);
}

/* On the empty message, with the empty context. */
static const uint8_t *make_ml_dsa_signature(void) {
    static const uint8_t zeros[ML_DSA_KEY_BYTES];
    static uint8_t tr[MKL_ML_DSA_DIGEST_BYTES + 2];
    static uint8_t mu_and_w1[64 + ML_DSA_W1_BYTES];
    shake256(tr, MKL_ML_DSA_DIGEST_BYTES, zeros, sizeof zeros);
    shake256(mu_and_w1, 64, tr, sizeof tr);
    shake256(ml_dsa_signature, 32, mu_and_w1, sizeof mu_and_w1);
    for (unsigned bit = 17; bit < 4 * 256 * 18; bit += 18) { /* 0 is written as gamma1 */
        ml_dsa_signature[32 + bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    const mkl_stream_key stored = {
        .scheme = MKL_ML_DSA, .set = "ML-DSA-44", .digest = tr, .length = MKL_ML_DSA_DIGEST_BYTES};
    mkl_stream_begin(&ml_dsa_after_key, &stored);
    CHECK(mkl_stream_signature(&ml_dsa_after_key, zeros, sizeof zeros) == MKL_OK);
    return ml_dsa_signature;
}

static void try_as_ml_dsa_signature(const uint8_t *data, size_t length) {
    if (length / 256 != ML_DSA_SIGNATURE_BYTES / 256) {
        return; /* the other schemes' inputs would only take time */
    }
    mkl_stream stream = ml_dsa_after_key;
    const size_t first = data[0] * length / 256;
    mkl_stream_signature(&stream, data, first);
    mkl_stream_signature(&stream, data + first, length - first);
    CHECK((mkl_stream_finish(&stream) == MKL_OK) ==
          (length == sizeof ml_dsa_signature && memcmp(data, ml_dsa_signature, length) == 0));
}

#endif
