# Certificates and CMS against two independent implementations, SLH-DSA against OpenSSL, and XMSS
# against BouncyCastle.
BOUNCY_CASTLE_VERSION := 1.87
BOUNCY_CASTLE := $(foreach part,prov util pkix,.tools/jars/bc$(part)-jdk18on-$(BOUNCY_CASTLE_VERSION).jar)
OPENSSL := $(CURDIR)/.tools/openssl-3.6

.PHONY: test-interop

test-interop: $(VENV)/dev $(BOUNCY_CASTLE)
	@tools/provide javac openssl-3.6
	MERKLINK_BOUNCY_CASTLE='$(abspath $(BOUNCY_CASTLE))' MERKLINK_OPENSSL='$(OPENSSL)/bin/openssl' \
		MERKLINK_LIBCRYPTO='$(OPENSSL)/lib/libcrypto.so' \
		$(BIN)/pytest -q tests/pki/test_bouncy_castle.py tests/pki/test_openssl.py \
		tests/bench/test_comparison.py tests/xmss/test_xmss_peer.py

.tools/jars/%-$(BOUNCY_CASTLE_VERSION).jar:
	@tools/provide mvn
	mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
		-Dartifact=org.bouncycastle:$*:$(BOUNCY_CASTLE_VERSION) -DoutputDirectory=$(@D)
