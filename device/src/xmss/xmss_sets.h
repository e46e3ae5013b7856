/* The parameter sets of RFC 8391, section 5, and SP 800-208, section 5. All have w = 16. */
#ifndef MKL_XMSS_SETS_H
#define MKL_XMSS_SETS_H

#include <merklink/xmss_stream.h>

enum { MKL_XMSS_SHA256, MKL_XMSS_SHA512, MKL_XMSS_SHAKE128, MKL_XMSS_SHAKE256 };
enum { MKL_XMSS_LAST_STEP = 15 };

/* MKL_ERR_TYPE for an unknown number, another set's name, or a hash that the build lacks. */
mkl_status mkl_xmss_find_set(mkl_xmss_params *params, const char *name, uint32_t number);

static inline unsigned mkl_xmss_chains(const mkl_xmss_params *params) {
    return 2U * params->n + 3;
}

#endif
