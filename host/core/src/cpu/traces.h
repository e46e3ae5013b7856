/* What work on a secret leaves behind, outside the memory that it names. */
#ifndef MKL_TRACES_H
#define MKL_TRACES_H

/*
 * Zeroes the registers, and the stack below the caller. A signal, or the first call through
 * the dynamic linker, would otherwise copy the registers back to the stack.
 */
void mkl_wipe_traces(void);

#endif
