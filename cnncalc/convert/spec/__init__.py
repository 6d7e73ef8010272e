"""Writes a network as a spec. The files are in the order of the work:

- `file`: the entry point, and the keys around `layers`
- `passes`: puts imported arithmetic and reshapes in the layers that specs have
- `support`: refuses the layers that they do not have
- `shorthand`: makes one step of a layer, its norm and its activation
- `options`: the options of each step
- `blocks`: chooses and names the blocks
- `steps`: a step for each component
- `arranging`: `repeat`, `via` and `branches`
- `links`: `from`, `with` and `shares`, and the names that they need
- `defaults`: the options that are stated once for all
- `lines` and `text`: the YAML of steps, and of values and names
- `read_back`: checks the result against the source
"""
