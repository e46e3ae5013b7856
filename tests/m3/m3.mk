# Freestanding builds of device/, on a Cortex-M3 under QEMU. Their tests are pytest's.
.PHONY: m3-tools bench-m3 prover-xtensa

test-tools: m3-tools

m3-tools:
	@tools/provide cmake arm-none-eabi-gcc qemu-system-arm riscv64-unknown-elf-gcc qemu-system-riscv32

bench-m3: $(VENV)/dev m3-tools
	@PYTHONPATH=tests $(BIN)/python -m m3.report
	@PYTHONPATH=tests $(BIN)/python -m m3.prover

# Only compiled, with the ESP8266's compiler: the nearest to the ESP32's that Debian has.
prover-xtensa:
	@tools/provide xtensa-lx106-elf-gcc
	@mkdir -p build
	xtensa-lx106-elf-gcc -Os -std=c11 -ffreestanding -nostdlib -r -o build/prover-xtensa.o \
		-Wall -Wextra -Wconversion -Wshadow -Wvla -Werror -Idevice/include -Idevice/src \
		$(call sources,device/src device/prover,*.c)
