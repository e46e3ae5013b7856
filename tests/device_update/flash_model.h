/* A flash that enforces real flash's rules, and whose power can be cut, with a device laid on it.
 */
#ifndef FLASH_MODEL_H
#define FLASH_MODEL_H

#include <merklink/update.h>
#include <setjmp.h>

enum { MODEL_BYTES = 1 << 19, MODEL_KEYS = 8, MODEL_HANDOVERS = 3 };

/* What a cut leaves. Whatever it looks like, the place must be erased before it is written. */
typedef enum { LOOKS_UNTOUCHED, LOOKS_DONE, HALF_DONE, ANY_BITS, TEARS } tear;

typedef struct {
    mkl_device device;
    mkl_trusted_key keys[MODEL_KEYS];
    uint8_t key_bytes[MODEL_KEYS][MKL_MAX_PUBLIC_KEY_BYTES];
    uint32_t size;
    uint32_t operations; /* writes and erases so far */
    uint32_t cut_at;     /* the operation that is torn, counted from 1 */
    tear how;
    jmp_buf *power_cut; /* where a cut leads; without it, the operation reports a failure */
    uint32_t reads;
    uint32_t failing_read; /* counted from 1 */
    uint32_t misuses;
    uint32_t random;
    uint8_t cells[MODEL_BYTES];
    bool is_erased[MODEL_BYTES / MKL_FLASH_WRITE_BYTES];
} flash_model;

/* `ids` is the vendor's UUID and then the class's. */
void model_begin(flash_model *model, uint32_t sector_bytes, uint32_t envelope_bytes,
                 uint32_t image_bytes, const uint8_t *ids);
void model_trust(flash_model *model, const uint8_t *key, size_t length);
/* Changes cells from outside, as a factory or damage does. */
void model_put(flash_model *model, uint32_t at, const uint8_t *bytes, size_t length);
uint32_t model_random(flash_model *model);

#endif
