"""Stand-ins for Python's builtins and standard library. Only what is listed here is ever called.

types     the classes of Python's own values, and their methods
builtins  the builtin functions and exceptions
standard  math, functools, itertools, collections, copy and others
options   argparse
records   dataclasses, named tuples and namespaces
"""
