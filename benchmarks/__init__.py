"""Speed, ours and the peers'. docs/performance.md has the commands and the figures."""
