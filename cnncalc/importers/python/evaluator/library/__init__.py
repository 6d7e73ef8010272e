"""Stand-ins for Python's builtins and standard library, and for NumPy. Only what is listed here is ever called.

types            the classes of Python's own values, and their methods
builtins         the builtin functions and exceptions
iterators        `zip`, `map`, `next` and the like, and itertools
standard         which module is which, with math, functools, collections, copy and others
options          argparse
records          dataclasses, named tuples and namespaces
enums            enum
paths            os.path and pathlib
arrays           NumPy's arrays
numpy_functions  NumPy's functions
array_makers     those of them that give only a shape, such as `zeros`
"""
