"""Tensor operators, which turn what a framework does into layers. A reader is a parser and a table of rules over them.

An operator is a function of a builder and tensors, and it numbers axes as the framework does, batch axis included.

What they work on:
- `tensors`: a `Tensor`, which records the sizes that are read from it, and its `AxisOrder`
- `builder`: `GraphBuilder`, for a source that lists named layers
- `traces`: `TraceBuilder`, for a source that lists single operators. It uses `modules` for names, `weights` for the
  weights that nothing touches, and the rewrites in `passes` and `fusions`
- `views`: gives a tensor the node that a layer needs, with the right batch axis and channel order

The operators:
- `shape_ops`: reshape, flatten, squeeze, permute
- `index_ops`: slice, index, split
- `join_ops`: concatenate, stack
- `casts`: the rounding that a change of dtype does
- `spatial_ops`: layers on feature maps, pad, resize
- `math_ops`: functions of each value, with broadcasting; softmax and reductions
- `product_ops`: matmul and attention; `einsum`: products by an equation
- `weighted_ops`: convolutions, linear layers, norms, embeddings and recurrent layers
- `stated_ops`: roll, flip, tile, and any operator of which only the output's shape is known
- `writes`: a change in place that reaches a tensor through another view
"""
