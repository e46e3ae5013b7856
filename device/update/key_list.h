/* Goes through the factory's keys, or through the COSE_Keys that a handover lists in the flash. */
#ifndef MKL_KEY_LIST_H
#define MKL_KEY_LIST_H

#include "cbor.h"

/* An ML-DSA key is too large to copy beside its verifier, so it is streamed under its digest. */
#define MKL_LISTS_ML_DSA (((MKL_SCHEMES)&MKL_WITH_ML_DSA) && ((MKL_HASHES)&MKL_WITH_SHAKE256))

#if (MKL_SCHEMES) & MKL_WITH_FALCON
#define MKL_LONGEST_LISTED_KEY (1 + 14 * MKL_FALCON_LARGEST / 8)
#elif MKL_LISTS_ML_DSA
#define MKL_LONGEST_LISTED_KEY MKL_ML_DSA_DIGEST_BYTES
#else
#define MKL_LONGEST_LISTED_KEY MKL_MAX_PUBLIC_KEY_BYTES
#endif

enum { MKL_KEY_TYPE, MKL_KEY_ID, MKL_KEY_ALGORITHM, MKL_KEY_BYTES, MKL_KEY_MEMBERS };

typedef struct {
    mkl_cbor cbor; /* it has failed if a key could not be read */
    const mkl_trusted_key *built_in;
    uint32_t left;
    mkl_span members[MKL_KEY_MEMBERS];
    mkl_trusted_key key;
#if MKL_LISTS_ML_DSA
    mkl_span streamed; /* where the key lies, if `key` has only its digest */
#endif
    uint8_t id[MKL_ID_BYTES];
    uint8_t bytes[MKL_LONGEST_LISTED_KEY];
} mkl_key_list;

/* An empty `list` stands for the factory's keys. */
void mkl_key_list_open(mkl_key_list *keys, const mkl_device *device, const mkl_span *list);
/* NULL at the end. A listed key lasts until the next call, and is taken to be of the first's kind.
 */
const mkl_trusted_key *mkl_key_list_next(mkl_key_list *keys);

#endif
