"""`make overlay FLOW=open`: see docs/design/open-flow.md."""
