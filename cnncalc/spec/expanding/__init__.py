"""A part of the spec language."""
