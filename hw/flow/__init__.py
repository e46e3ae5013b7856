"""Takes the RTL through Yosys, nextpnr and Project X-Ray. See docs/design/open-flow.md."""
