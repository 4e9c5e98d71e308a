"""The `gp-stack` command."""
