/*
 * An image for the MPS2 that prints how many ticks have passed since the reset, and then how many a
 * loop of two million instructions takes. Each is a line of hex digits.
 */
#include <stdint.h>

#define TICKS   (*(volatile uint32_t *)0x40028018)
#define CONSOLE (*(volatile uint32_t *)0x40005000) /* the boot loader has set it up */

static void print(uint32_t number) {
    for (int shift = 28; shift >= 0; shift -= 4) {
        CONSOLE = (uint32_t) "0123456789abcdef"[number >> shift & 15];
    }
    CONSOLE = '\n';
}

void reset(void) {
    const uint32_t booted = TICKS;
    uint32_t rounds = 1000000;
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(rounds) : : "cc", "memory");
    const uint32_t looped = TICKS;
    print(booted);
    print(looped - booted);
    for (;;) {
        __asm__ volatile("wfi");
    }
}

extern uint8_t stack_top[];

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {stack_top, reset};
