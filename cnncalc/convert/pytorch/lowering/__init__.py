"""Lowers each layer to PyTorch operations. Tensors are channels first, after a batch axis.

- `network`: lowers every node, and collects the errors
- `registry`: the table of lowerings, by type of layer
- `common`: arguments and operations that several families use
- `convolution`, `pooling`, `weighted`, `norms`, `activations`, `joins`, `reshaping`, `imported`: the families
"""
