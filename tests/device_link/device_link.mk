# The device's side of the link, under the sanitizers and libFuzzer.
LINK_SOURCES := $(wildcard device/link/*.c)
LINK_FLAGS := -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Werror \
	$(addprefix -I,device/include device/src device/link esp32_bridge/core)
LINK_INPUTS := $(LINK_SOURCES) esp32_bridge/core/frame.c \
	$(wildcard device/link/*.h device/include/merklink/link.h tests/device_link/*.h)
TIDY_FILES := $(filter-out $(LINK_SOURCES),$(TIDY_FILES))

fuzz_link_with = cd build/device_link && ./fuzz_link -max_len=400 -timeout=20 $(1) 2>log || \
	{ tail -60 log; exit 1; }; tail -1 log

.PHONY: test-device-link fuzz-device-link lint-device-link

test-native: test-device-link
lint-c: lint-device-link

test-device-link: build/device_link/test_link build/device_link/fuzz_link
	build/device_link/test_link
	@$(call fuzz_link_with,-seed=1 -runs=1000 -len_control=0)

fuzz-device-link: build/device_link/fuzz_link
	@$(call fuzz_link_with,-max_total_time=$(FUZZ_SECONDS))

lint-device-link:
	@tools/provide clang-tidy-14
	@clang-tidy-14 --quiet $(LINK_SOURCES) -- -fno-caret-diagnostics $(LINK_FLAGS)

# The library's fuzzer has the rule that provides Clang and libFuzzer.
build/device_link/fuzz_link: LINK_FUZZER := -fsanitize=fuzzer
build/device_link/%: tests/device_link/%.c $(LINK_INPUTS) | build/fuzz/Makefile
	@mkdir -p $(@D)
	@clang-14 -g $(LINK_FLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all \
		$(LINK_FUZZER) $(filter %.c,$^) -o $@
