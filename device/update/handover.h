/* The application's side of an update that replaces the trusted keys. */
#ifndef MKL_HANDOVER_H
#define MKL_HANDOVER_H

#include "slot.h"

typedef enum { MKL_NO, MKL_YES, MKL_UNREADABLE } mkl_answer;

/* Whether an accepted update with keys is new, has room, and lists only keys that can be used. */
MKL_CHECKED mkl_verdict mkl_handover_judge(const mkl_device *device, const mkl_trust *trust,
                                           const mkl_manifest *manifest);
/* Whether it has a number from 2^63 on, and lists only keys that were never trusted before it. */
MKL_CHECKED mkl_answer mkl_handover_restarts_count(const mkl_device *device, const mkl_trust *trust,
                                                   const mkl_manifest *manifest);
/* Stores the running slot's envelope, and loads `trust` again. This is what changes the keys. */
MKL_CHECKED mkl_status mkl_handover_store(const mkl_device *device, mkl_trust *trust,
                                          const mkl_manifest *running);

#endif
