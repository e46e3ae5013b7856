# docs/reference/builds.md describes the settings.
FLOW_SETTINGS := DESIGN ROUNDS RINGS KECCAKS USE_DSP MHZ CHIP BOARD SEED MINUTES
# Those of `make overlay` are handed over too if they were typed, so that they are refused.
FLOW_NAMES = $(FLOW_SETTINGS) $(foreach name,$(filter-out $(FLOW_SETTINGS),$(OVERLAY_SETTINGS)),\
	$(if $(filter command,$(origin $(name))),$(name)))
FLOW_COMMAND = PYTHONPATH=hw $(PYTHON) -B -m flow $(1) \
	$(foreach name,$(FLOW_NAMES),'$(name)=$(subst ','\'',$($(name)))')

.PHONY: synth prove-dsp test-route route router

# The Yosys that tools/provide installs comes first, since Debian's has no read_slang.
synth prove-dsp route router: export PATH := $(CURDIR)/.tools/bin:$(PATH):$(CURDIR)/build/router/bin

synth: prove-dsp
	@$(call FLOW_COMMAND,synth)

prove-dsp:
	@tools/provide yosys
	yosys -q -s hw/flow/prove_dsp.ys

# The settings are checked first, since the tools are a long download.
route:
	@$(call FLOW_COMMAND,check)
	@$(MAKE) router
	@$(call FLOW_COMMAND,route)

test-route: router $(VENV)/dev
	$(BIN)/pytest -q -n 2 --timeout 0 tests/flow/with_router.py

router:
	@tools/provide yosys c++ nextpnr-himbaechel-xilinx xc7frames2bit
