"""Searches over input sizes, which `cnncalc sizes` and the repairs both use.

- `effort` bounds the work of a search
- `probe` tells whether the network builds at one size
- `replay` is the probe's fast path: it infers the shapes again without running the reader
- `nearest` finds sizes that work near one that does not
- `rules` finds the rule that the working sizes of one axis follow
"""
