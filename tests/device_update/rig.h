/* A whole device on the flash model: its boot loader, and its application's update service. */
#ifndef RIG_H
#define RIG_H

#include "flash_model.h"

typedef struct {
    flash_model model; /* first, so that Python has one pointer for both */
    mkl_update update;
} rig;

/* Runs the boot loader, and if that starts the image, mkl_update_begin(). */
mkl_verdict rig_reset(rig *device);
/* Gives a request in pieces, of which only `given` bytes arrive. Returns the reply's length. */
size_t rig_ask(rig *device, const uint8_t *request, size_t size, size_t given, size_t piece,
               uint8_t reply[64]);

#endif
