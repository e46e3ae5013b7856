"""The forms that keys and signatures travel in. docs/reference/formats.md lists them.

The modules for ASN.1 and COSE need heavy libraries, so they are imported late.
"""
