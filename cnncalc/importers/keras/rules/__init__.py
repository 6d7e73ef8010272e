"""What each of Keras's layers and operations is, in terms of the tensor operators.

A rule takes a `LayerCall` and returns its output or outputs. Each file ends in its tables: `LAYERS` by class name, and
`OPERATIONS` by the name in `keras.ops`. `table` joins them.

- `activations`: activations, dropout, and the layers that leave a tensor as it is
- `spatial`: convolutions, pooling, padding and resizing
- `products`: dense layers, embeddings, matmul and einsum
- `norms`: normalisation
- `arithmetic`: merges, functions of each value, and reductions; `operands` reads their arguments
- `shapes`: reshaping, transposing, joining and repeating
- `indexing`: indexing and splitting
- `recurrent`: recurrent layers and their wrappers
- `attention`: attention layers
"""
