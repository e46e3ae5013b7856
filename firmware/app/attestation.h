#ifndef FIRMWARE_ATTESTATION_H
#define FIRMWARE_ATTESTATION_H

#include <merklink/link.h>

/* Fills in the route and returns true, if the factory has provisioned the device for attestation.
 */
bool attestation_start(mkl_route *route);

#endif
