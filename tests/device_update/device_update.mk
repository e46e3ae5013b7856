# A microcontroller's updates and boot loader. The quick tests are pytest's.
UPDATE_SOURCES := $(wildcard device/update/*.c)
TIDY_FILES := $(filter-out $(UPDATE_SOURCES),$(TIDY_FILES))

.PHONY: lint-device-update fuzz-suit test-glitches

lint-c: lint-device-update

# The analyzer's deep mode takes five times as long.
lint-device-update: $(VENV)/dev
	@tools/provide clang-tidy-14
	@clang-tidy-14 --quiet $(UPDATE_SOURCES) -- -fno-caret-diagnostics -std=c11 \
		-Xclang -analyzer-config -Xclang mode=shallow \
		-Idevice/include -Idevice/src -isystem $(VENV)/lib/python*/site-packages/zcbor/include

# The library's fuzzer has the rule that provides Clang and libFuzzer.
fuzz-suit: $(VENV)/dev | build/fuzz/Makefile
	PYTHONPATH=tests $(BIN)/python -m device_update.fuzz_seeds build/fuzz-suit
	cd build/fuzz-suit && ./fuzz_suit -timeout=20 -max_total_time=$(FUZZ_SECONDS) corpus

test-glitches: $(VENV)/dev m3-tools
	$(BIN)/pytest -q -n 2 -m long --timeout 0 -rP tests/device_update/test_glitches.py
