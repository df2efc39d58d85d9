"""The servers that scripts/cluster starts."""
