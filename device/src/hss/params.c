/* From type codes to parameters. */
#include "hss/params.h"

#include <stdbool.h>

#include "hash/hash.h"

enum { HEIGHTS = 5, WIDTHS = 4 };

typedef struct {
    mkl_hash_id id;
    uint32_t first_lms_type;
    uint32_t first_ots_type;
} hash_codes;

/*
 * Here and below, a code before the first wraps around, far past the last. Unlike a table, these
 * tests leave nothing behind of a hash that the build lacks.
 */
MKL_INLINE bool find_codes(hash_codes *codes, uint32_t ots_type) {
#define MKL_HASH(id, function, lms, ots, lengths)                                                  \
    if (MKL_CHOSEN(id) && ots_type - (ots) < (lengths)*WIDTHS) {                                   \
        *codes = (hash_codes){id, lms, ots};                                                       \
        return true;                                                                               \
    }
#include <merklink/hashes.def>
#undef MKL_HASH
    return false;
}

/* RFC 8554, appendix B */
static void count_chains(mkl_params *params) {
    unsigned u = 8 * params->n / params->w;
    unsigned v = 0;
    for (unsigned largest_sum = u * ((1U << params->w) - 1); largest_sum;
         largest_sum >>= params->w) {
        v++;
    }
    params->p = u + v;
    params->ls = 16 - v * params->w;
}

mkl_status mkl_experimental_params_from_types(mkl_params *params, uint32_t lms_type,
                                              uint32_t ots_type) {
    hash_codes codes;
    if (!find_codes(&codes, ots_type)) {
        return MKL_ERR_TYPE;
    }
    uint32_t lms = lms_type - codes.first_lms_type;
    uint32_t ots = ots_type - codes.first_ots_type;
    if (lms / HEIGHTS != ots / WIDTHS) {
        return MKL_ERR_TYPE;
    }
    *params = (mkl_params){
        .lms_type = lms_type,
        .ots_type = ots_type,
        .hash = codes.id,
        .n = ots < WIDTHS ? 32 : 24,
        .h = 5 * (lms % HEIGHTS + 1),
        .w = 1U << ots % WIDTHS,
    };
    count_chains(params);
    return MKL_OK;
}

mkl_status mkl_params_from_types(mkl_params *params, uint32_t lms_type, uint32_t ots_type) {
    mkl_status status = mkl_experimental_params_from_types(params, lms_type, ots_type);
    const bool may_be_experimental = ((MKL_HASHES)&MKL_WITH_EXPERIMENTAL_HASHES) != 0;
    return may_be_experimental && status == MKL_OK ? mkl_refuse_experimental(params) : status;
}

mkl_status mkl_params_from_ots_type(mkl_params *params, uint32_t ots_type) {
    hash_codes codes;
    if (!find_codes(&codes, ots_type)) {
        return MKL_ERR_TYPE;
    }
    uint32_t length = (ots_type - codes.first_ots_type) / WIDTHS;
    return mkl_experimental_params_from_types(params, codes.first_lms_type + length * HEIGHTS,
                                              ots_type);
}
