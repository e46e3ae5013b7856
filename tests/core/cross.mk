# host/core for ARM: built with Debian's cross compilers, and run under QEMU.
armv7_TRIPLE := arm-linux-gnueabihf
armv7_QEMU := qemu-arm -L /usr/$(armv7_TRIPLE) -cpu cortex-a9
armv7_BACKENDS := $(wildcard host/core/src/cpu/*_neon.c)
armv8_TRIPLE := aarch64-linux-gnu
armv8_QEMU := qemu-aarch64 -L /usr/$(armv8_TRIPLE) -cpu cortex-a53
armv8_BACKENDS := host/core/src/cpu/sha256_armv8.c

TIDY_FILES := $(filter-out $(armv7_BACKENDS) $(armv8_BACKENDS),$(TIDY_FILES))

.PHONY: test-arm test-cortex-a9 test-cortex-a53 test-clang-armv7 bench-arm
.PRECIOUS: build/arm%/Makefile

# `make test` has the board's processor, and `make test-arm` adds a 64-bit one, and Clang.
test-native: test-cortex-a9
lint: tidy-armv7

test-arm: test-cortex-a9 test-cortex-a53 test-clang-armv7 tidy-armv8

# test_backends is told which back ends it must find, so that none is skipped unnoticed.
test-cortex-a9: build-armv7
	$(armv7_QEMU) build/armv7/host/core/tests/test_backends neon scalar
	$(armv7_QEMU),neon=off build/armv7/host/core/tests/test_backends scalar
	$(armv7_QEMU) build/armv7/host/core/tests/test_slh_backends
	$(armv7_QEMU) build/armv7/host/core/tests/test_verify
	$(armv7_QEMU) build/armv7/host/core/tests/test_wiping
	$(armv7_QEMU) build/armv7/host/core/tests/test_signer --brief

test-cortex-a53: build-armv8
	$(armv8_QEMU) build/armv8/host/core/tests/test_backends armv8-sha2 neon scalar
	$(armv8_QEMU) build/armv8/host/core/tests/test_slh_backends
	$(armv8_QEMU) build/armv8/host/core/tests/test_verify
	$(armv8_QEMU) build/armv8/host/core/tests/test_wiping
	$(armv8_QEMU) build/armv8/host/core/tests/test_signer --brief

# Clang has an assembler of its own, and is given its target by a flag.
test-clang-armv7:
	@tools/provide cmake clang-14 $(armv7_TRIPLE)-gcc qemu-arm
	cmake -S . -B build/clang-armv7 -G 'Unix Makefiles' -DMERKLINK_TESTS=ON -DCMAKE_RULE_MESSAGES=OFF \
		-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=clang-14 -DCMAKE_C_COMPILER_TARGET=$(armv7_TRIPLE)
	$(CMAKE_BUILD) build/clang-armv7 -j 2 --target test_backends test_wiping
	$(armv7_QEMU) build/clang-armv7/host/core/tests/test_backends neon scalar
	$(armv7_QEMU) build/clang-armv7/host/core/tests/test_wiping

bench-arm: build-armv7
	@tests/core/count-instructions $(armv7_QEMU) build/armv7/host/core/tests/make_leaves

tidy-%: build/%/Makefile
	@tools/provide clang-tidy-14
	@clang-tidy-14 --quiet --extra-arg=-fno-caret-diagnostics -p build/$* $($*_BACKENDS) \
		host/core/src/cpu/features.c host/core/src/cpu/traces.c

build-%: build/%/Makefile
	@tools/provide $(firstword $($*_QEMU))
	$(CMAKE_BUILD) build/$* -j 2

build/arm%/Makefile:
	@tools/provide cmake $(arm$*_TRIPLE)-gcc
	cmake -S . -B $(@D) -G 'Unix Makefiles' -DMERKLINK_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
		-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=$(arm$*_TRIPLE)-gcc -DCMAKE_RULE_MESSAGES=OFF
