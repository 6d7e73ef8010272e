"""Works out the values in Python source without running it. It knows no framework.

values        unknown values, classes, instances, functions and scopes
parts         what can be reached through a value
limits        the most work, depth and size that a file may ask for
changes       what code that may or may not run does to variables and objects
state         what one evaluation keeps track of
other_models  the models that a script loads, or that are unknown
batches       whether unknown data still has the shape of a data set's samples
configurations  objects that `--set` gives in part; `described_data`: data of which it gives the sizes
attributes    reading and setting attributes
runtime       calls
operations    truth, iteration and indexing
operators     arithmetic and comparisons
text          formatting of strings
arguments     the binding of a call's arguments to parameters
syntax        which names a piece of code reads and assigns
library/      Python's builtins and standard library

The walk over the syntax tree is a chain of classes, each built on the one before: `scopes`, `containers`,
`expressions`, `assignments`, `control`, `patterns`, `loops`, `generators` and `frames`.
"""
