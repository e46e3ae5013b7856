#ifdef VENDOR_SET /* vendor_key.cmake has then chosen the scheme */
#define MKL_HASHES (MKL_WITH_SHA256 | MKL_WITH_SHAKE256)
#else
#define MKL_SCHEMES MKL_WITH_HSS
#define MKL_HASHES  MKL_WITH_SHA256
#endif
#define MKL_DEEPEST_CALLEE_BYTES 1536 /* `make device-size` checks that this is enough */
