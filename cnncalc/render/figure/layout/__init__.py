"""A layered graph layout, in the manner of Sugiyama, which keeps a network's trunk straight.

`stages.lay_out` runs four stages, on the data that `graph` defines:
    ranks        sorts the boxes into ranks along the flow, gives each skip a lane through them, and orders each rank
    columns      cuts the ranks into columns, so that a long network fits a page
    placement    sets x, so that chains of boxes and lanes run straight
    routing      sets y, and leads the wires through the channels between the ranks

Wires turn only in the channels, and pass a rank only in a lane of their own. A box's footprint includes its labels. So
no wire can meet a box or a label.

Directions are named for a flow from top to bottom: x runs across it, and y along it. A style may swap them.
"""
