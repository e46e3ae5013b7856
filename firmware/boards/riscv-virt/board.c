/*
 * QEMU's `virt` for RISC-V. Its only UART leads to the bridge, so the console is the emulator's
 * own, by semihosting. No interrupt is ever taken.
 */
#include "board.h"

#define UART ((volatile uint8_t *)0x10000000) /* a 16550 */

#define REGISTER(at)      (*(volatile uint32_t *)(at))
#define POWER             REGISTER(0x00100000)
#define ALARM_LOW         REGISTER(0x02004000) /* mtimecmp */
#define ALARM_HIGH        REGISTER(0x02004004)
#define TIME_LOW          REGISTER(0x0200bff8) /* mtime */
#define TIME_HIGH         REGISTER(0x0200bffc)
#define PLIC_PRIORITY(of) REGISTER(0x0c000000 + 4 * (of))
#define PLIC_ENABLE       REGISTER(0x0c002000)
#define PLIC_CLAIM        REGISTER(0x0c200004)

enum { DATA, INTERRUPTS, FIFO_CONTROL, LINE_CONTROL, LINE_STATUS = 5 };
enum { RX_INTERRUPT = 1, FIFOS_ON = 0xc1, EIGHT_BITS = 3, RX_READY = 0x01, TX_EMPTY = 0x20 };
enum { UART_IRQ = 10, TIMER_AND_EXTERNAL_INTERRUPTS = 0x880 };
enum { TICKS_A_MILLISECOND = 10000, REQUEST_RESET = 0x7777, SYS_WRITE0 = 4 };

__attribute__((section(".vectors"), naked)) void reset(void) {
    __asm__("la sp, stack_top\n tail start");
}

__attribute__((aligned(4))) static void on_fault(void) {
    board_restart();
}

static uint64_t ticks(void) {
    uint32_t high, low;
    do {
        high = TIME_HIGH;
        low = TIME_LOW;
    } while (high != TIME_HIGH);
    return (uint64_t)high << 32 | low;
}

void board_start(void) {
    __asm__ volatile("csrw mtvec, %0" : : "r"(on_fault));
}

/* The emulator knows a call by these three instructions, uncompressed and in one page. */
void board_print(const char *text) {
    register uint32_t operation __asm__("a0") = SYS_WRITE0;
    register const char *argument __asm__("a1") = text;
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n"
                     "slli zero, zero, 0x1f\n ebreak\n srai zero, zero, 7\n .option pop"
                     : "+r"(operation)
                     : "r"(argument)
                     : "memory");
}

void board_halt(void) {
    __asm__ volatile("csrw mie, zero");
    for (;;) {
        __asm__ volatile("wfi");
    }
}

/* A ban by the PMP would bind machine mode only if locked, and could then not be lifted. */
void board_forbid_other_code(void) {
}

void board_jump(uint32_t image_at) {
    __asm__ volatile("fence.i\n jr %0" : : "r"(image_at) : "memory");
}

void board_link_start(void) {
    UART[LINE_CONTROL] = EIGHT_BITS;
    UART[FIFO_CONTROL] = FIFOS_ON;
    UART[INTERRUPTS] = RX_INTERRUPT;
    PLIC_PRIORITY(UART_IRQ) = 1;
    PLIC_ENABLE = 1 << UART_IRQ;
    __asm__ volatile("csrw mie, %0" : : "r"(TIMER_AND_EXTERNAL_INTERRUPTS));
}

size_t board_uart_read(uint8_t *out, size_t most) {
    size_t count = 0;
    while (count < most && (UART[LINE_STATUS] & RX_READY)) {
        out[count++] = UART[DATA];
    }
    return count;
}

void board_uart_write(void *unused, const uint8_t *bytes, size_t count) {
    (void)unused;
    for (size_t i = 0; i < count; i++) {
        while (!(UART[LINE_STATUS] & TX_EMPTY)) {
        }
        UART[DATA] = bytes[i];
    }
}

uint32_t board_milliseconds(void) {
    return (uint32_t)(ticks() / TICKS_A_MILLISECOND);
}

/* A pending interrupt ends a `wfi` even while it is masked. */
void board_sleep(void) {
    const uint64_t alarm = ticks() + 10 * TICKS_A_MILLISECOND;
    ALARM_HIGH = (uint32_t)(alarm >> 32);
    ALARM_LOW = (uint32_t)alarm;
    const uint32_t claimed = PLIC_CLAIM;
    PLIC_CLAIM = claimed;
    if (!(UART[LINE_STATUS] & RX_READY)) {
        __asm__ volatile("wfi");
    }
}

void board_restart(void) {
    POWER = REQUEST_RESET;
    board_halt();
}
