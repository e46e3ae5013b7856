/* FIPS 205, table 2. */
#include "slh/hashes.h"

enum { LG_W = 4 };

static const struct {
    char name[5];
    uint8_t n, h, d, a, k;
} sets[] = {
    {"128s", 16, 63, 7, 12, 14}, {"128f", 16, 66, 22, 6, 33}, {"192s", 24, 63, 7, 14, 17},
    {"192f", 24, 66, 22, 8, 33}, {"256s", 32, 64, 8, 14, 22}, {"256f", 32, 68, 17, 9, 35},
};

/* What follows the prefix, or NULL. A freestanding build has no strncmp(). */
static const char *after(const char *text, const char *prefix) {
    for (; *prefix; prefix++, text++) {
        if (*text != *prefix) {
            return NULL;
        }
    }
    return text;
}

void mkl_slh_derive(mkl_slh_params *params) {
    const unsigned lg_w = params->lg_w;
    params->h_prime = params->h / params->d;
    params->m = mkl_slh_bytes_for(params->k * params->a) +
                mkl_slh_bytes_for(params->h - params->h_prime) + mkl_slh_bytes_for(params->h_prime);
    /* Algorithm 1, gen_len2: the digits of the largest checksum. */
    params->len = 8 * params->n / lg_w;
    for (unsigned checksum = params->len * ((1U << lg_w) - 1); checksum; checksum >>= lg_w) {
        params->len++;
    }
    params->signature_bytes =
        (1 + params->k * (1 + params->a) + params->h + params->d * params->len) * params->n;
}

mkl_status mkl_slh_params_from_name(mkl_slh_params *params, const char *name) {
    const char *sha2 = after(name, "SLH-DSA-SHA2-");
    const char *size = sha2 ? sha2 : after(name, "SLH-DSA-SHAKE-");
    for (size_t i = 0; size && i < sizeof sets / sizeof sets[0]; i++) {
        const char *rest = after(size, sets[i].name);
        if (rest && !*rest) {
            params->hash = sha2 ? MKL_SHA256 : MKL_SHAKE256;
            params->n = sets[i].n;
            params->h = sets[i].h;
            params->d = sets[i].d;
            params->a = sets[i].a;
            params->k = sets[i].k;
            params->lg_w = LG_W;
            mkl_slh_derive(params);
            const bool lacks_sha512 = sha2 && params->n > 16 && !MKL_CHOSEN(MKL_SHA512);
            return MKL_CHOSEN(params->hash) && !lacks_sha512 ? MKL_OK : MKL_ERR_TYPE;
        }
    }
    return MKL_ERR_TYPE;
}
