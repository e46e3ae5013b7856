.PHONY: prove

# make prove [PROOFS='decoder link_poll']
prove: export PATH := $(PATH):$(CURDIR)/build/cbmc/bin
prove:
	@tools/provide cbmc
	@$(PYTHON) tests/proofs/prove.py build/proofs $(PROOFS)
