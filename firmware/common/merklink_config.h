#define MKL_SCHEMES              MKL_WITH_HSS
#define MKL_HASHES               MKL_WITH_SHA256
#define MKL_DEEPEST_CALLEE_BYTES 1536 /* `make device-size` checks that this is enough */
