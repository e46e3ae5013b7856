"""Falcon, from round 3 of NIST's competition. merklink only verifies it."""
