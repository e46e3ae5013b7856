/* The steps from an offer to an update that waits for the boot loader. */
#ifndef MKL_INSTALL_H
#define MKL_INSTALL_H

#include <merklink/update_state.h>

/* Judges the envelope in the offer area, and replies. Only an accepted one touches the slots. */
void mkl_install_offer(mkl_update *update);
/* Replies with what is wanted next: a part of the image, or the request to finish. */
void mkl_install_want(mkl_update *update);
/* Appends to the image, and drops whatever goes beyond its end. */
void mkl_install_append(mkl_update *update, const uint8_t *bytes, size_t count);
/* Verifies the whole update as it lies in flash, hands it to the boot loader, and replies. */
void mkl_install_finish(mkl_update *update);

#endif
