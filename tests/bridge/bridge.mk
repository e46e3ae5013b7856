# The bridge's core under libFuzzer, in the build folder that tests/library/library.mk sets up,
# and the firmware as far as Debian's compilers take it.
# esp32_bridge/main stays out of TIDY_FILES: it needs BTstack's and ESP-IDF's headers.
BRIDGE_FUZZERS := fuzz_decoder fuzz_bridge fuzz_connection
TIDY_FILES += $(BRIDGE_FUZZERS:%=tests/bridge/%.c)

# Inputs may outgrow the longest frame from the first run on.
fuzz_bridge_with = cd build/fuzz && for name in $(BRIDGE_FUZZERS); do \
	tests/bridge/$$name -max_len=1200 -len_control=0 -timeout=20 $(1) 2>$$name.log || \
	{ tail -60 $$name.log; exit 1; }; tail -1 $$name.log; done

.PHONY: test-fuzz-bridge fuzz-bridge bridge-fuzzers esp32-tools bridge-size check-firmware

test-native: test-fuzz-bridge

test-fuzz-bridge: bridge-fuzzers
	@$(call fuzz_bridge_with,-seed=1 -runs=1500)

fuzz-bridge: bridge-fuzzers
	@$(call fuzz_bridge_with,-max_total_time=$(FUZZ_SECONDS))

# Building the library's fuzzer first brings the folder's list of targets up to date.
bridge-fuzzers: fuzzer
	$(CMAKE_BUILD) build/fuzz -j 2 --target $(BRIDGE_FUZZERS)

esp32-tools:
	@tools/provide clang-22
	@command -v llc-22 >/dev/null || tools/provide llvm-22
	@[ -d /usr/include/newlib ] || tools/provide libnewlib-dev

bridge-size: esp32-tools
	@$(PYTHON) tests/bridge/esp32_size.py build/esp32

BTSTACK_HEADERS := src platform/freertos port/esp32/components/btstack/include
IDF_HEADERS := $(addsuffix /include,bt/include/esp32 esp_common esp_driver_gpio esp_driver_uart \
	esp_hw_support esp_rom esp_rom/esp32 esp_system freertos/config freertos/config/xtensa \
	freertos/esp_additions freertos/FreeRTOS-Kernel freertos/FreeRTOS-Kernel/portable/xtensa \
	hal hal/esp32 heap log soc soc/esp32 xtensa xtensa/esp32)
IDF_HEADERS += freertos/config/include/freertos newlib/platform_include soc/esp32/register \
	freertos/FreeRTOS-Kernel/portable/xtensa/include/freertos

# Type-checks esp32_bridge/main against the user's own copies. It builds nothing.
check-firmware: esp32-tools
	@[ -f "$(BTSTACK_ROOT)/src/btstack.h" ] && [ -d "$(IDF_PATH)/components" ] && \
		[ -f "$(SDKCONFIG_DIR)/sdkconfig.h" ] || { echo "Set BTSTACK_ROOT to BTstack's folder," \
		"IDF_PATH to ESP-IDF's, and SDKCONFIG_DIR to the one that holds sdkconfig.h" >&2; exit 2; }
	@clang-22 --target=xtensa -std=gnu17 -fsyntax-only -Wall -Wextra -Wconversion -Wshadow -Werror \
		-DESP_PLATFORM -Iesp32_bridge/core -Iesp32_bridge/main/config -I"$(SDKCONFIG_DIR)" \
		-nostdlibinc -isystem /usr/include/newlib $(BTSTACK_HEADERS:%=-isystem "$(BTSTACK_ROOT)/%") \
		$(IDF_HEADERS:%=-isystem "$(IDF_PATH)/components/%") esp32_bridge/main/*.c
	@echo "esp32_bridge/main agrees with those headers"
