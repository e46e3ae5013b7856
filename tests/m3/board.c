#include "board.h"
#include "bytes.h"
#ifdef __riscv
#include "rv32.h"
#else
#include "cortex_m.h"
#endif

enum { SYS_WRITEC = 0x03, SYS_EXIT = 0x18, EXIT_WELL = 0x20026, EXIT_BADLY = 0x20023 };
enum { PAINTED_WORDS = 4096, PAINT = 0x5ca1ab1e };

static const uint32_t *input = (const uint32_t *)INPUT_AT; /* where QEMU's loader puts it */

static void print(const char *text) {
    for (; *text; text++) {
        call_host(SYS_WRITEC, (uintptr_t)text);
    }
}

void print_bytes(const char *name, const uint8_t *bytes, size_t length) {
    static const char digits[] = "0123456789abcdef";
    print(name);
    print("=");
    for (size_t i = 0; i < length; i++) {
        print((char[]){digits[bytes[i] / 16], digits[bytes[i] % 16], 0});
    }
    print(" ");
}

mkl_status read_flash(void *start, size_t offset, uint8_t *out, size_t length) {
    memcpy(out, (const uint8_t *)start + offset, length);
    return MKL_OK;
}

mkl_source next_source(void) {
    field next = next_field();
    return (mkl_source){read_flash, (void *)next.bytes, next.length};
}

void print_number(const char *name, uint32_t value) {
    uint32_t big_endian = __builtin_bswap32(value);
    print("#");
    print_bytes(name, (const uint8_t *)&big_endian, sizeof big_endian);
}

void end_line(void) {
    print("\n");
}

bool input_is_left(void) {
    return *input != UINT32_MAX;
}

field next_field(void) {
    field next = {.bytes = (const uint8_t *)(input + 1), .length = *input};
    input += 1 + (next.length + 3) / 4;
    return next;
}

uint32_t next_number(void) {
    input += 2;
    return input[-1];
}

void measure(void (*work)(void)) {
    volatile uint32_t *top;
    __asm__ volatile(READ_SP : "=r"(top));
    volatile uint32_t *deepest = top - PAINTED_WORDS;
    for (volatile uint32_t *word = deepest; word < top; word++) {
        *word = PAINT;
    }
    const uint32_t before = start_counting();
    work();
    const uint32_t instructions = count() - before;
    while (*deepest == PAINT && deepest < top) {
        deepest++;
    }
    print_number("stack", 4 * (uint32_t)(top - deepest));
    print_number("instructions", instructions);
}

mkl_status verdict;

bool verify_each(void (*read_case)(void), void (*verify)(void), size_t state_bytes) {
    while (input_is_left()) {
        read_case();
        measure(verify);
        print_number("status", verdict);
        print_number("state", state_bytes);
        end_line();
    }
    return true;
}

void fault(void) {
    call_host(SYS_EXIT, EXIT_BADLY);
}

void reset(void) {
    call_host(SYS_EXIT, run() ? EXIT_WELL : EXIT_BADLY);
}
