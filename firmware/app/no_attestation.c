/* Takes the place of attestation.c in an application that only receives updates. */
#include "attestation.h"

bool attestation_start(mkl_route *route) {
    (void)route;
    return false;
}
