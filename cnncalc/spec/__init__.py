"""The spec language: YAML with positions, expressions, and the expansion of blocks into a network."""
