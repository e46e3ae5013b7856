# The boot loader and the application of firmware/, under QEMU. `make test` runs their guide.
.PHONY: demo-device device-size bench-device bench-vendor-keys test-boards

C_FILES += $(call sources,firmware,*.c *.h)
# `make overlay` has a BOARD too, so this default is the demo's alone.
demo-device: BOARD ?= mps2-an385
FIRMWARE_TOOL := PYTHONPATH=tests $(BIN)/python -m
RISCV_TOOLS := riscv64-unknown-elf-gcc qemu-system-riscv32

demo-device: $(VENV)/dev m3-tools
	@$(if $(filter riscv-%,$(BOARD)),tools/provide $(RISCV_TOOLS))
	@$(FIRMWARE_TOOL) firmware.demo $(BOARD)

device-size: $(VENV)/dev m3-tools
	@$(FIRMWARE_TOOL) firmware.budgets

bench-device: $(VENV)/dev m3-tools
	@$(FIRMWARE_TOOL) firmware.boot_cost

bench-vendor-keys: $(VENV)/dev m3-tools
	@$(FIRMWARE_TOOL) firmware.key_costs

test-boards: $(VENV)/dev m3-tools esp32-tools
	@tools/provide $(RISCV_TOOLS)
	$(BIN)/pytest -q -m '' tests/firmware
