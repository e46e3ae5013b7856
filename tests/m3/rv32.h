/* What board.c needs of QEMU's `virt` board for RISC-V. */
#include <stdint.h>

#define READ_SP "mv %0, sp"

__asm__(".pushsection .vectors, \"ax\" \n"
        "    la   sp, stack_top        \n"
        "    la   t0, 1f               \n"
        "    csrw mtvec, t0            \n"
        "    j    reset                \n"
        "    .balign 4                 \n"
        "1:  j    fault                \n"
        ".popsection                   \n");

/* QEMU knows a call by these three instructions, uncompressed and in one page. */
static void call_host(uint32_t operation, uintptr_t argument) {
    register uint32_t a0 __asm__("a0") = operation;
    register uintptr_t a1 __asm__("a1") = argument;
    __asm__ volatile(".balign 16; .option push; .option norvc \n"
                     "slli x0, x0, 0x1f; ebreak; srai x0, x0, 7 \n"
                     ".option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}

static inline __attribute__((always_inline)) uint32_t count(void) {
    uint32_t instructions;
    __asm__ volatile("csrr %0, minstret" : "=r"(instructions) : : "memory");
    return instructions;
}

#define start_counting count
