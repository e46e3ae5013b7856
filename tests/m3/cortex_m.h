/* What board.c needs of QEMU's MPS2 boards. */
#include <stdint.h>

#define READ_SP "mov %0, sp"
#define TIMER   ((volatile uint32_t *)0x40000000)

enum { TIMER_CONTROL, TIMER_VALUE, TIMER_RELOAD };
enum {
    INSTRUCTIONS_A_TICK = 40
}; /* -icount shift=0 gives each a nanosecond; the timer has 25 MHz */

void reset(void);

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault,
                                                                                   fault};

static void call_host(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static uint32_t start_counting(void) {
    TIMER[TIMER_RELOAD] = UINT32_MAX;
    TIMER[TIMER_CONTROL] = 1;
    return 0;
}

static inline __attribute__((always_inline)) uint32_t count(void) {
    return INSTRUCTIONS_A_TICK * (UINT32_MAX - TIMER[TIMER_VALUE]);
}
