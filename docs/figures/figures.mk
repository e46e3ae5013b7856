.PHONY: figures

# make figures [HASH_SIGS=path] [LIBCRYPTO=path] [TURNS=n]
# Redraws the plots in this folder, and prints the tables that docs/evidence quotes. Run it on an idle
# machine, since most of the figures are times. docs/evidence/benchmarks.md explains the settings.
figures: TURNS ?= 21
figures: $(VENV)/dev
	@tools/provide verilator
	$(BIN)/python docs/figures/keygen.py
	$(BIN)/python docs/figures/puf.py
	$(BIN)/merklink bench keygen threads signatures --turns $(TURNS) \
		$(if $(HASH_SIGS),--hash-sigs '$(HASH_SIGS)')
	$(BIN)/merklink bench fabric jobs linearity scale
	$(BIN)/merklink bench paper link schemes --turns $(TURNS)
	$(BIN)/merklink bench slh-dsa --turns $(TURNS) $(if $(LIBCRYPTO),--libcrypto '$(LIBCRYPTO)')
	$(BIN)/merklink bench boot-costs --long --experimental --turns $(TURNS)
	@$(MAKE) bench-arm bench-m3 bench-verifier synth synth-guard power
