/* SHAKE256. */
#include "hss_promises.h"

#define FUNCTION mkl_shake256
#define BLOCK    136

#define LOOP_absorb_1 BLOCKS_LOOP(*words)
#define LOOP_absorb_2 ASSIGNS(i, *words) INVARIANT(i <= BLOCK / 8)

#include "hash/shake256.c"

#include "hash_function.h"

void any_keccak_permute(uint64_t a[25]) {
    PROVE(__CPROVER_w_ok(a, 25 * sizeof *a));
}

void prove_shake256(void) {
    start_and_finish();
}

void prove_shake256_blocks(void) {
    absorb_any_blocks();
}
