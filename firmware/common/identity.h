/* What the factory writes for each device. factory.py makes it, and nothing may change it later. */
#ifndef FIRMWARE_IDENTITY_H
#define FIRMWARE_IDENTITY_H

#include <merklink/boot.h>
#include <merklink/prover_puf.h>
#include <stdbool.h>

typedef struct {
    uint8_t length; /* 0 if there is no key */
    uint8_t bytes[MKL_MAX_PUBLIC_KEY_BYTES];
} stored_key;

typedef struct {
    uint8_t length; /* left erased, at 0xff, if there is no key */
    uint8_t bytes[4 + 2 * MKL_MAX_N];
} stored_xmss_key;

typedef struct {
    uint8_t format[4]; /* "MKI" and 1 to 4. The boot loader beside it is never replaced. */
    uint8_t vendor_id[MKL_UUID_BYTES];
    uint8_t class_id[MKL_UUID_BYTES];
    stored_key vendor_key; /* for LMS */
    char name[27];         /* ends in a zero */
    stored_key verifier_key;
    uint8_t helper[MKL_PUF_HELPER_BYTES];
#ifdef VENDOR_SET /* formats 2 and 4, for a vendor's key of another scheme */
    char set[16]; /* ends in a zero */
    stored_key key_id;
    uint8_t key[VENDOR_KEY_BYTES];
#endif
    stored_xmss_key xmss_verifier_key; /* in place of verifier_key, which is too short for one */
} device_identity;

extern const device_identity identity; /* the linker puts it at IDENTITY_AT */

/* The flash's layout and the identity, in the form that the library takes. */
typedef struct {
    mkl_device device;
    mkl_trusted_key key;
} device_description;

void describe_device(device_description *description);
/* Whether this program was built for the kind of key that the device trusts. */
bool knows_vendor_key(void);

#endif
