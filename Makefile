# Every target sets up what it needs: Python packages in .venv, programs through tools/provide.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
MAKEFLAGS += --no-print-directory
# Without our flags, since it sets its own number of jobs.
CMAKE_BUILD := MAKEFLAGS=--no-print-directory cmake --build
export PATH := $(PATH):$(CURDIR)/.tools/bin

sources = $(shell find $(1) -type f \( $(foreach pattern,$(2),-name '$(pattern)' -o) -false \))
PACKAGED := CMakeLists.txt $(call sources,device host/core host/bench host/prover hw esp32_bridge/core,*)
PACKAGED += $(wildcard notebooks/*.ipynb)
C_FILES := $(call sources,device host hw esp32_bridge tests,*.c *.h *.cpp *.hpp)
TIDY_FILES := $(call sources,device host/core host/bench host/prover tests/core esp32_bridge/core,*.c)

.PHONY: demo bench bench-log docs test test-long test-pip test-native test-tools test-c test-python
.PHONY: lint lint-c lint-python lint-rtl format clean

demo: $(VENV)/installed
	-@tools/provide verilator
	@$(BIN)/merklink demo

bench: $(VENV)/installed
	@$(BIN)/merklink bench

bench-log: $(VENV)/installed
	@PYTHONPATH=tests $(BIN)/python -m custody.log_cost

docs: $(VENV)/dev
	$(BIN)/mkdocs build --strict
	@echo "The site is in build/site. Search needs a server: $(BIN)/mkdocs serve"

# Installing, linting and compiling overlap. pytest then has both cores, as the link's tests need.
test: | $(BIN)/pip
	@$(MAKE) -j 2 --output-sync lint test-native test-tools
	@$(MAKE) test-python

test-native: test-c

test-tools:
	@tools/provide verilator iverilog any-yosys dtc sbsign systemd-boot-efi sign-efi-sig-list

test-python: $(VENV)/dev test-tools
	$(BIN)/pytest -q -n 2 --dist worksteal

test-long: $(VENV)/dev test-tools
	@tools/provide chromium sshd
	$(BIN)/pytest -q -n 2 -m long --timeout 0 --ignore tests/install

# Installs into new environments, so it needs a package index.
test-pip: $(VENV)/dev
	@tools/provide python3.10 python3.11 python3.12 python3.13 verilator zsh fish chromium
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(BIN)/pytest -q -n 2 -m '' --timeout 900 tests/install

test-c: build/sanitize/Makefile
	$(CMAKE_BUILD) build/sanitize -j 2
	cd build/sanitize && ctest -j 2 --output-on-failure

lint: lint-python lint-c lint-rtl

lint-python: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lint-c: build/sanitize/Makefile
	@tools/provide clang-format-14 clang-tidy-14
	@clang-format-14 --dry-run --Werror $(C_FILES)
	@echo $(TIDY_FILES) | xargs -P 2 -n 4 clang-tidy-14 --quiet --extra-arg=-fno-caret-diagnostics -p build/sanitize

format: $(VENV)/dev
	@tools/provide clang-format-14
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	@clang-format-14 -i $(C_FILES)

clean:
	rm -rf build dist $(VENV) .tools

$(BIN)/pip:
	@echo "Setting up $(VENV)"
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install -q --upgrade pip

$(VENV)/installed: pyproject.toml $(PACKAGED) | $(BIN)/pip
	@echo "Building merklink"
	@$(BIN)/pip install -q -C build-dir=build/wheel -e '.[sim]'
	@touch $@

$(VENV)/dev: pyproject.toml | $(VENV)/installed
	$(BIN)/pip install -q -C build-dir=build/wheel -e '.[compare,encrypt,notebooks,pynq,sim]' --group dev
	@touch $@

build/sanitize/Makefile: $(filter %CMakeLists.txt %.cmake,$(PACKAGED) $(call sources,tests,*.txt))
	@tools/provide cmake
	cmake -S . -B build/sanitize -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=RelWithDebInfo \
		-DMERKLINK_TESTS=ON -DMERKLINK_SANITIZE=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	@touch $@

include hw/hw.mk overlays/overlays.mk tests/bus/bus.mk tests/hls/hls.mk tests/bridge/bridge.mk
include tests/core/cross.mk tests/m3/m3.mk tests/library/library.mk docs/figures/figures.mk
include hw/guard/guard.mk tests/pki/pki.mk
include hw/own_design.mk tests/armv7/armv7.mk
include tests/fabric/pynq.mk
include hw/power/power.mk
include tests/firmware/firmware.mk
include tests/device_link/device_link.mk
include tests/proofs/proofs.mk
include tests/device_update/device_update.mk
