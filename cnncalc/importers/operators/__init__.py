"""Turns a graph of tensor operators into layers. The PyTorch and ONNX readers both go through it.

Their tensors have a batch axis and a node has none, so a `Tensor` remembers which axis its node leaves out.
`moves`, `maths` and `learnt` hold the operators, each a function of a `Graph` and tensors.
"""
