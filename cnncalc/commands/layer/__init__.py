"""`layer`: one layer, with no spec.

`command` has the function. `one_step` turns the options into a spec of one step, `want` solves for a wanted size, and
`values` works through the numbers that `values_file` reads.
"""
