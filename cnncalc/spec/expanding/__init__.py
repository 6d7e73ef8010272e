"""Stage 3: runs compiled steps for one input and one set of variables, and adds their layers to a network.

A tensor that an error left unknown is None. The steps that read it still run, so that their own errors are found.

- `expansion`: the entry point, which runs layers, joins and block calls
- `controls`: the options that any step takes, such as `from`, `repeat`, `if` and `shares`
- `layer_cache`: makes a step's layer from the values of its options
- `evaluation`: evaluates an option and reports its error, and finds the steps that an option names
- `variables`: the values of each file's `vars`
"""
