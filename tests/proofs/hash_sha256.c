/* SHA-256, with the compact rounds on 32 bits and the unrolled ones on 64. */
#include "hss_promises.h"

#define MKL_HASHES MKL_WITH_SHA256 /* the build in which it has the least room */

#if __SIZEOF_POINTER__ == 4
#define __OPTIMIZE_SIZE__ 1
#endif

#define FUNCTION mkl_sha256
#define BLOCK    64

#define LOOP_compress_1 BLOCKS_LOOP(__CPROVER_object_upto(state, 32))
#define LOOP_compress_2 ASSIGNS(t, w) INVARIANT(t <= 16)
#define LOOP_compress_3 ASSIGNS(i, v) INVARIANT(i <= 8)
#define LOOP_compress_4 ASSIGNS(i, __CPROVER_object_upto(state, 32)) INVARIANT(i <= 8)

#include "hash/sha256.c"

#include "hash_function.h"

void any_all_rounds(uint32_t v[8], uint32_t *w) {
    PROVE(__CPROVER_w_ok(v, 8 * sizeof *v) && __CPROVER_w_ok(w, 16 * sizeof *w));
}

void prove_sha256(void) {
    start_and_finish();
}

void prove_sha256_blocks(void) {
    absorb_any_blocks();
}
