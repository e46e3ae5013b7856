/*
 * The journal: how far an update has come, and the rollback counter. Each entry holds the whole
 * state, so a change takes one write, and a torn one leaves the entry before it in force.
 */
#ifndef MKL_JOURNAL_H
#define MKL_JOURNAL_H

#include "flash_io.h"

/* These numbers are stored. */
enum {
    MKL_PHASE_IDLE,
    MKL_PHASE_RECEIVING,
    MKL_PHASE_SWAPPING,
    MKL_PHASE_TRIAL,
    MKL_PHASE_CONFIRMED, /* as idle, but no sender has heard how the trial ended */
    MKL_PHASE_REVERTED,  /* likewise */
};

/* An erased journal is idle, with a floor of 0. MKL_ERR_TYPE for an entry of another format. */
MKL_CHECKED mkl_status mkl_journal_load(const mkl_device *device, mkl_journal *journal);
/* Adds journal->entry in this phase. Its floor falls only with a further handover. */
MKL_CHECKED mkl_status mkl_journal_store(const mkl_device *device, mkl_journal *journal,
                                         uint8_t phase);

#endif
