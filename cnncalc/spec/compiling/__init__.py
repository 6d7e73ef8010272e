"""Stage 2: turns the items of a file into blocks and steps, settling all that can be settled without an input.

- `program`: the result: blocks, steps, and steps with their options bound to a type
- `library`: the entry point, which loads a file with all that it includes
- `included_files`: parses an include, and refuses one that is no spec
- `spec_file`: one file's top-level keys and variables
- `declarations`: its `blocks` and `defaults`
- `type_table`: finds the layer type or block of a name
- `steps`: compiles lists of steps, and names them
- `step_forms`: the ways to write one step
- `binding`: matches a step's options and defaults with its type
- `error_log`: collects the errors, so that one run reports them all
"""
