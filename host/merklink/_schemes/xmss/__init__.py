"""XMSS and XMSS^MT (RFC 8391, SP 800-208), which have state."""
