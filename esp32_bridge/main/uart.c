/* ESP-IDF's UART driver blocks and BTstack's thread must not, so a small task waits in each
 * direction. A chunk belongs either to its task or to BTstack's thread, and they pass it to and
 * fro. The bridge itself is touched on BTstack's thread alone. */
#include "uart.h"

#include "btstack_run_loop.h"
#include "driver/gpio.h"
#include "driver/uart.h"
#include "esp_private/esp_gpio_reserve.h"
#include "esp_system.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "sdkconfig.h"

#if !CONFIG_UART_ISR_IN_IRAM
#error "The UART would lose bytes during flash writes: use config/sdkconfig.defaults"
#endif

#define PORT   UART_NUM_2
#define RX_PIN CONFIG_MERKLINK_UART_RX_PIN
#define TX_PIN CONFIG_MERKLINK_UART_TX_PIN
#define PINS   (1ULL << RX_PIN | 1ULL << TX_PIN)

#define FLASH_PINS (0x3fULL << 6)
#define REMEDY     ": choose other pins under 'merklink bridge' in idf.py menuconfig"

/* The pins that are only inputs have no pull-up. */
_Static_assert(GPIO_IS_VALID_OUTPUT_GPIO(RX_PIN) && GPIO_IS_VALID_OUTPUT_GPIO(TX_PIN),
               "the ESP32 has no such GPIO" REMEDY);
_Static_assert(RX_PIN != TX_PIN, "the UART needs two pins" REMEDY);
_Static_assert(!(PINS & FLASH_PINS), "GPIO6 to GPIO11 belong to the flash" REMEDY);
#if CONFIG_SPIRAM
_Static_assert(!(PINS & (1ULL << CONFIG_D0WD_PSRAM_CS_IO | 1ULL << CONFIG_D0WD_PSRAM_CLK_IO)),
               "the PSRAM has one of the UART's pins" REMEDY);
#endif

enum {
    /* The FIFO holds 128 bytes. At 1 Mbaud, the default of 120 gives the handler 80 us, and
     * this 960. */
    RX_THRESHOLD = 32,
    RX_IDLE_BYTES = 3,
    RX_RING = MLB_AIR_QUEUE + 256, /* all that the host has credit for, and its polls */
    TX_RING = 512,
    CHUNK = 256,
    STACK = 2560,
    PRIORITY = 10, /* above BTstack's thread and below the controller's */
};

typedef struct {
    uint8_t chunk[CHUNK];
    size_t size;
    btstack_context_callback_registration_t hand_over;
    TaskHandle_t task;
    StaticTask_t task_storage;
    StackType_t stack[STACK];
} direction;

static mlb_bridge *bridge;
static void (*serve_radio)(void);
static direction incoming, outgoing;

static size_t read_bytes(uint8_t *out, size_t most, TickType_t wait) {
    const int count = uart_read_bytes(PORT, out, most, wait);
    return count > 0 ? (size_t)count : 0;
}

static void read_for_ever(void *unused) {
    (void)unused;
    for (;;) {
        /* The driver waits for as many bytes as it is asked for. */
        const size_t first = read_bytes(incoming.chunk, 1, portMAX_DELAY);
        incoming.size = first + read_bytes(incoming.chunk + first, CHUNK - first, 0);
        btstack_run_loop_execute_on_main_thread(&incoming.hand_over);
        ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
    }
}

static void on_read(void *unused) {
    (void)unused;
    mlb_from_host(bridge, incoming.chunk, incoming.size);
    xTaskNotifyGive(incoming.task);
    serve_radio();
    mlb_uart_serve();
}

static void write_for_ever(void *unused) {
    (void)unused;
    for (;;) {
        ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
        uart_write_bytes(PORT, outgoing.chunk, outgoing.size);
        btstack_run_loop_execute_on_main_thread(&outgoing.hand_over);
    }
}

static void on_written(void *unused) {
    (void)unused;
    outgoing.size = 0;
    mlb_uart_serve();
}

void mlb_uart_serve(void) {
    if (outgoing.size == 0) {
        outgoing.size = mlb_to_host(bridge, outgoing.chunk, CHUNK);
        if (outgoing.size > 0) {
            xTaskNotifyGive(outgoing.task);
        }
    }
}

static void start_task(direction *way, const char *name, TaskFunction_t run,
                       void (*on_hand_over)(void *)) {
    way->hand_over.callback = on_hand_over;
    way->task = xTaskCreateStatic(run, name, STACK, NULL, PRIORITY, way->stack, &way->task_storage);
}

void mlb_uart_start(mlb_bridge *the_bridge, void (*the_serve_radio)(void)) {
    bridge = the_bridge;
    serve_radio = the_serve_radio;

    /* Only the chip knows whether it is a PICO, whose flash would fail without its pins. */
    if (esp_gpio_is_reserved(PINS)) {
        esp_system_abort("this module's flash has one of the UART's pins" REMEDY);
    }
    const uart_config_t format = {
        .baud_rate = CONFIG_MERKLINK_UART_BAUD,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
        .source_clk = UART_SCLK_DEFAULT,
    };
    ESP_ERROR_CHECK(uart_driver_install(PORT, RX_RING, TX_RING, 0, NULL, ESP_INTR_FLAG_IRAM));
    ESP_ERROR_CHECK(uart_param_config(PORT, &format));
    ESP_ERROR_CHECK(uart_set_pin(PORT, TX_PIN, RX_PIN, UART_PIN_NO_CHANGE, UART_PIN_NO_CHANGE));
    ESP_ERROR_CHECK(gpio_pullup_en(RX_PIN)); /* nothing drives it until an overlay is loaded */
    ESP_ERROR_CHECK(uart_set_rx_full_threshold(PORT, RX_THRESHOLD));
    ESP_ERROR_CHECK(uart_set_rx_timeout(PORT, RX_IDLE_BYTES));

    start_task(&incoming, "uart_in", read_for_ever, on_read);
    start_task(&outgoing, "uart_out", write_for_ever, on_written);
}
