"""Picks the statements that a named model needs, so that running it never runs its training.

calls       what a call does, going by its name
project     finds the project's own files and functions
effects     what a statement sets and changes, and whether it trains, saves, downloads or plots
slicing     picks the statements to run
siblings    imports the project's other files without their training
"""
