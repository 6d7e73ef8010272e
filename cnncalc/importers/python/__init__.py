"""Reads models from Python scripts and notebooks, without running them.

evaluator/   works out the values in Python source, and knows no framework
pytorch/     the table for PyTorch
keras/       the table for Keras
parsing      splits a script or a notebook into syntax trees, with `notebooks` and `private_names`
script       a file with the project's files that it imports
evaluation   one evaluation of those, with `importing`
framework    what a framework's table provides; `frameworks` says which import names have one
choosing     finds the model that a name stands for, or that a file builds, among the `candidates` that
             `built_models` and `defined_models` give
making       makes that model; `passing` gives the values of `--set` to its `parameters`
input_arguments  gives an input to a function that takes a Keras tensor
blueprint    builds its network; `unfinished` as much of it as an error in a constructor leaves
running/     runs the statements that a named model needs, for when it cannot be read
editing/     proposes the edits of the source that make a fix
"""
