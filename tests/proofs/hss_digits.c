/* The checksum and the digits stay within Q || Cksm(Q), for every parameter set. */
#include "hss_promises.h"

#define LOOP_mkl_lmots_append_checksum_1 ASSIGNS(i, sum) INVARIANT(i <= 256) DECREASES(256 - i)

#include "hss/lmots.c"

void mkl_hash_begin(mkl_hash *hash, const mkl_params *params, const uint8_t *id, uint32_t number,
                    unsigned label) {
}

void mkl_hash_update(mkl_hash *hash, const uint8_t *bytes, size_t length) {
    PROVE(__CPROVER_r_ok(bytes, length));
}

void prove_hss_digits(void) {
    mkl_params params;
    unsigned chain;
    ASSUME(PARAMS_ARE_VALID(params) && chain < params.p);
    uint8_t *digest = any_bytes(params.n + 2);
    mkl_lmots_append_checksum(&params, digest);
    mkl_coef(digest, chain, params.w);
    mkl_hash hash;
    mkl_lmots_digest_begin(&hash, &params, any_bytes(MKL_ID_BYTES), 0, any_bytes(params.n));
    REACHED(chain == MKL_MAX_P - 1);
}
