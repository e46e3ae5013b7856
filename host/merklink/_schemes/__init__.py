"""The signature schemes: a folder and a row in `table` each. See docs/design/adding-a-scheme.md."""
