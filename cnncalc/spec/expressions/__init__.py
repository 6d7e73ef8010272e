"""Expressions such as `2 * channels`. Each is compiled once into a function of a scope, and no user's code is run.

- `values`: what an expression gives: a number, a bare word, a list or nothing
- `scope`: what an expression can see: arguments, variables, `index`, the entering tensor and earlier steps
- `step_results`: what named steps leave behind for later ones
- `parser`: text to a syntax tree
- `operations`: a syntax tree to a function
- `products`: products such as `3*3`, which may have been meant as sizes
- `arithmetic`: the exact operators and functions
- `compiler`: the entry point, from a YAML item to a function
- `work`: the limit on how much work a spec may take
"""
