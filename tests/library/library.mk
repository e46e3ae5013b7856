# host/core as others get it: installed, and fed by a fuzzer.
FUZZ_SECONDS ?= 600
TIDY_FILES += tests/library/fuzz_parsers.c

# The fuzzer writes its seeds into the folder it runs in, and adds what it finds.
fuzz_in = mkdir -p build/fuzz/$(1) && cd build/fuzz/$(1) && \
	../host/core/library/fuzz_parsers -artifact_prefix=../ -timeout=20 $(2) .

.PHONY: test-install test-fuzz fuzz fuzzer

test-native: test-install
test-long: test-fuzz

test-install:
	@tools/provide cmake pkg-config g++
	@MAKEFLAGS=--no-print-directory tests/library/check-install

test-fuzz: fuzzer
	@rm -rf build/fuzz/short
	@$(call fuzz_in,short,-seed=1 -runs=8000) 2>../log || { tail -60 ../log; exit 1; }
	@tail -1 build/fuzz/log

fuzz: fuzzer
	$(call fuzz_in,corpus,-max_total_time=$(FUZZ_SECONDS))

fuzzer: build/fuzz/Makefile
	$(CMAKE_BUILD) build/fuzz -j 2 --target fuzz_parsers

build/fuzz/Makefile:
	@tools/provide cmake clang-14
	@ls "$$(clang-14 -print-runtime-dir)" | grep -q fuzzer || tools/provide libclang-rt-14-dev
	cmake -S . -B $(@D) -G 'Unix Makefiles' -DCMAKE_C_COMPILER=clang-14 -DCMAKE_RULE_MESSAGES=OFF \
		-DCMAKE_BUILD_TYPE=RelWithDebInfo -DMERKLINK_TESTS=ON -DMERKLINK_SANITIZE=ON -DMERKLINK_FUZZ=ON
