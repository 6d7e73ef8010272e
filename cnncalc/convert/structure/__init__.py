"""Finds the structure that both targets write: blocks, and the arguments in which their calls differ.

- `components`: the outline as a tree that can be regrouped
- `blocks`: makes that tree, with blocks found where the source states none
- `sharing`: which components use the same weights
- `patterns`: how a target describes a component, as a fixed form and some arguments
- `templates`: makes one template of all the calls that have the same form
- `variants`: merges calls that differ only by leaving out a few steps
- `parameters`: chooses a template's parameters
- `names`: splits and numbers the names of types
"""
