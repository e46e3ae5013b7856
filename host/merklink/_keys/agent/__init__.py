"""One process that holds a key open and signs for others. See docs/reference/agent.md."""
