"""Reads models from Python scripts and notebooks, without running them.

evaluator/   works out the values in Python source, and knows no framework
parsing      splits a script or a notebook into syntax trees
script       a file with the project's files that it imports, and one evaluation of them
framework    what a framework's table provides; `frameworks` says which import names have one
"""
