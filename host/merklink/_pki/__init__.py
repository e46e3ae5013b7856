"""X.509 certificates and CMS signatures with hash-based keys. See docs/reference/formats.md."""
