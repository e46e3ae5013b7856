/* What differs from one release of the application to the next. Your own product goes here. */
#ifndef FIRMWARE_RELEASE_H
#define FIRMWARE_RELEASE_H

#include <stdbool.h>

void release_start(void);
/* Called while the image is on trial. If it fails, the old image comes back. */
bool release_passes_self_test(void);

#endif
