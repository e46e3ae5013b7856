#define MKL_PROVER_TAKES_XMSS 1

#ifndef VENDOR_SET
#define MKL_SCHEMES              MKL_WITH_HSS
#define MKL_HASHES               MKL_WITH_SHA256
#define MKL_DEEPEST_CALLEE_BYTES 2048 /* `make device-size` checks that this is enough */
#else
/* vendor_key.cmake has chosen the scheme. */
#define MKL_HASHES               (MKL_WITH_SHA256 | MKL_WITH_SHAKE256)
#define MKL_DEEPEST_CALLEE_BYTES 3584 /* `make test-boards` checks this one */
#endif
