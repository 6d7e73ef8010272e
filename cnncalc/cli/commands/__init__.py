"""A module for each command, whose function `command` typer calls. Its docstring is the command's help."""
