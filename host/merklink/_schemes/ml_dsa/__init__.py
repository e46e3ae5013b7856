"""ML-DSA (FIPS 204). Our own C verifies it, and `cryptography` signs."""
