"""The layers as a spec writes them: their names and options, in cnncalc's spelling and in PyTorch's and Keras's.

- `spellings`: every name of a layer type, and the lookup
- `adapters`: rewrite a framework's options as cnncalc's
- `positional`: reads a value without a name after one of PyTorch's classes
- `signature`: the options that a step of a type takes, and their aliases
- `option_expressions`: compiles what is written for an option
- `options`: checks the value of an option, and converts it to what the layer holds
- `starred_sizes`: refuses `3*3` where it could mean 3×3
- `value_only`: the same for options such as `eps`, which change no figure and are never an error
- `factory`: `make_layer`, from a spelling and checked options to the layer
"""
