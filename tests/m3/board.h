/* What a test program gets from the simulated Cortex-M3. QEMU ends with the result of run(). */
#ifndef TESTS_M3_BOARD_H
#define TESTS_M3_BOARD_H

#include <merklink/base.h>
#include <stdbool.h>

bool run(void);
/* Ends QEMU at once, with a failure. */
void fault(void);

/* The input is a list of fields: each a 32-bit length, its bytes, and padding to four. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
} field;

bool input_is_left(void);
field next_field(void);
/* A field of four bytes, as a number. */
uint32_t next_number(void);
/* A field that is read as flash is. */
mkl_source next_source(void);
mkl_status read_flash(void *start, size_t offset, uint8_t *out, size_t length);

/* The output is lines of name=value. */
void print_number(const char *name, uint32_t value);
void print_bytes(const char *name, const uint8_t *bytes, size_t length);
void end_line(void);

/* Calls `work`, and prints the bytes of stack and the instructions that it took. */
void measure(void (*work)(void));

/*
 * A verifier's whole run(). For each case it calls `read_case`, measures `verify`, which sets
 * `verdict`, and prints that and the size of the verifier's state.
 */
extern mkl_status verdict;
bool verify_each(void (*read_case)(void), void (*verify)(void), size_t state_bytes);

#endif
