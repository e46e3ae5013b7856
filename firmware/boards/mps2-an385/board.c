/* Arm's MPS2. UART 0 leads to the bridge, and UART 1 is the console. No interrupt is ever taken. */
#include "board.h"

typedef volatile struct { uint32_t data, state, control, interrupts, divider; } uart;

#define BRIDGE  ((uart *)0x40004000)
#define CONSOLE ((uart *)0x40005000)

#define REGISTER(at)       (*(volatile uint32_t *)(at))
#define HUNDREDTHS         REGISTER(0x40028014) /* of a second, since the reset */
#define SYSTICK_CONTROL    REGISTER(0xe000e010)
#define SYSTICK_RELOAD     REGISTER(0xe000e014)
#define NVIC_ENABLE        REGISTER(0xe000e100)
#define NVIC_CLEAR_PENDING REGISTER(0xe000e280)
#define SCB_ICSR           REGISTER(0xe000ed04)
#define SCB_VTOR           REGISTER(0xe000ed08)
#define SCB_AIRCR          REGISTER(0xe000ed0c)
#define MPU_CONTROL        REGISTER(0xe000ed94)
#define MPU_REGIONS        ((volatile uint32_t *)0xe000ed9c) /* a base, attributes, and so on */

enum { CLOCK_HZ = 25000000, BAUD = 1000000 };
enum { TX_FULL = 1, RX_FULL = 2 };                        /* in `state` */
enum { TX_ENABLE = 1, RX_ENABLE = 2, RX_INTERRUPTS = 8 }; /* in `control` */
enum { RX_INTERRUPT = 2 };                                /* in `interrupts` */
enum { BRIDGE_RX_IRQ = 1 << 0, SYSTICK_WITH_INTERRUPT = 7 };
enum { CLEAR_PENDING_SYSTICK = 1 << 25, REQUEST_RESET = 0x05fa0004 };
enum { MPU_OVER_DEFAULT_MAP = 5, REGION_0 = 0x10, REGION_1 = 0x11 };
enum { ENABLED_MEMORY = 0x03020001, EXECUTE_NEVER = 1 << 28 };

extern uint8_t stack_top[];

void reset(void) {
    start();
}

/* The stack, and the handlers of a reset, an NMI and a fault. */
__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, board_restart, board_restart}};

static void put(uart *port, uint8_t byte) {
    while (port->state & TX_FULL) {
    }
    port->data = byte;
}

void board_start(void) {
    __asm__ volatile("cpsid i");
    CONSOLE->divider = CLOCK_HZ / BAUD;
    CONSOLE->control = TX_ENABLE;
}

void board_print(const char *text) {
    for (; *text; text++) {
        put(CONSOLE, (uint8_t)*text);
    }
}

void board_halt(void) {
    SYSTICK_CONTROL = 0;
    for (;;) {
        __asm__ volatile("wfi");
    }
}

_Static_assert((BOOT_BYTES & (BOOT_BYTES - 1)) == 0 && FLASH_AT % BOOT_BYTES == 0,
               "the MPU needs BOOT_BYTES to be a power of two");

/* Region 0 is the first GiB, which has the flash and the RAM. Region 1 overrides it. */
void board_forbid_other_code(void) {
    MPU_REGIONS[0] = REGION_0;
    MPU_REGIONS[1] = ENABLED_MEMORY | EXECUTE_NEVER | (30 - 1) << 1;
    MPU_REGIONS[2] = REGION_1 | FLASH_AT;
    MPU_REGIONS[3] = ENABLED_MEMORY | (__builtin_ctz(BOOT_BYTES) - 1) << 1;
    MPU_CONTROL = MPU_OVER_DEFAULT_MAP;
    __asm__ volatile("dsb\n isb" : : : "memory");
}

void board_jump(uint32_t image_at) {
    const uint32_t *image_vectors = (const uint32_t *)image_at;
    SCB_VTOR = image_at;
    MPU_CONTROL = 0;
    __asm__ volatile("dsb\n isb\n msr msp, %0\n bx %1"
                     :
                     : "r"(image_vectors[0]), "r"(image_vectors[1])
                     : "memory");
}

void board_link_start(void) {
    BRIDGE->divider = CLOCK_HZ / BAUD;
    BRIDGE->control = TX_ENABLE | RX_ENABLE | RX_INTERRUPTS;
    NVIC_ENABLE = BRIDGE_RX_IRQ;
    SYSTICK_RELOAD = CLOCK_HZ / 100 - 1;
    SYSTICK_CONTROL = SYSTICK_WITH_INTERRUPT;
}

size_t board_uart_read(uint8_t *out, size_t most) {
    size_t count = 0;
    while (count < most && (BRIDGE->state & RX_FULL)) {
        out[count++] = (uint8_t)BRIDGE->data;
    }
    return count;
}

void board_uart_write(void *unused, const uint8_t *bytes, size_t count) {
    (void)unused;
    for (size_t i = 0; i < count; i++) {
        put(BRIDGE, bytes[i]);
    }
}

uint32_t board_milliseconds(void) {
    return 10 * HUNDREDTHS;
}

/* A pending interrupt ends a `wfi` even while it is masked. */
void board_sleep(void) {
    BRIDGE->interrupts = RX_INTERRUPT;
    NVIC_CLEAR_PENDING = BRIDGE_RX_IRQ;
    SCB_ICSR = CLEAR_PENDING_SYSTICK;
    if (!(BRIDGE->state & RX_FULL)) {
        __asm__ volatile("wfi");
    }
}

void board_restart(void) {
    __asm__ volatile("dsb" : : : "memory");
    SCB_AIRCR = REQUEST_RESET;
    board_halt();
}
