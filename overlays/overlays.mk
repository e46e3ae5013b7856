# docs/reference/builds.md describes the settings.
OVERLAY_SETTINGS := BOARD DESIGN SOURCE SIZE ROUNDS CLOCK_MHZ OUT
# A flow is also given the settings that it lacks, so that it refuses them and does not ignore them.
OVERLAY_NAMES = $(OVERLAY_SETTINGS) \
	$(foreach name,$(filter-out $(OVERLAY_SETTINGS),$(FLOW_SETTINGS)),$(if $($(name)),$(name)))
OVERLAY_WORDS = $(foreach name,$(OVERLAY_NAMES),'$(name)=$(subst ','\'',$($(name)))')
OPEN_FLOW = PYTHONPATH=hw $(PYTHON) -B -m flow.overlay
OPEN_TEST_OUT := build/test-open

.PHONY: overlay overlay-vivado overlay-open overlay-test-tools test-open

overlay: $(addprefix overlay-,$(filter vivado open,$(or $(FLOW),vivado)))
	@$(if $^,,echo 'FLOW is "$(FLOW)"; it must be one of: vivado, open' >&2; exit 1)

overlay-vivado:
	@command -v vivado >/dev/null || { echo "vivado is not on PATH: install Vivado 2022.1 or" \
		"2024.1 on an x86 machine, and source its settings64.sh; or add FLOW=open" >&2; exit 1; }
	@tools/provide dtc
	vivado -mode batch -nojournal -nolog -notrace -source overlays/common/build.tcl \
		-tclargs $(OVERLAY_WORDS)

# The Yosys that tools/provide installs comes first, since Debian's has no read_slang.
overlay-open test-open: export PATH := $(CURDIR)/.tools/bin:$(PATH):$(CURDIR)/build/router/bin

# The settings are checked first, since the tools are a long download.
overlay-open:
	@$(OPEN_FLOW) check $(OVERLAY_WORDS)
	@tools/provide dtc
	@$(MAKE) router
	@$(OPEN_FLOW) build $(OVERLAY_WORDS)

test-open: export MERKLINK_OPEN_OVERLAY := $(CURDIR)/$(OPEN_TEST_OUT)/pynq-z2
test-open: $(VENV)/dev build/pynq-3.0.1/installed overlay-test-tools
	@tools/provide verilator
	@$(MAKE) overlay FLOW=open BOARD=pynq-z2 ROUNDS=8 CLOCK_MHZ=111 OUT=$(OPEN_TEST_OUT)
	$(BIN)/pytest -q -m '' --timeout 1800 tests/open_overlay
	build/pynq-3.0.1/bin/pytest -q -m '' tests/open_overlay/test_loading.py

test-python: overlay-test-tools

overlay-test-tools:
	@tools/provide dtc iverilog tclsh
