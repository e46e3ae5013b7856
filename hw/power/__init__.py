"""`make power`: see docs/evidence/power.md."""
