"""Writes a network as PyTorch code or as a spec.

- `targets`: the entry point, `convert_network`
- `errors`: how a conversion is refused
- `sizes`, `formulas` and `derived`: find the sizes that a source works out from its input, and keep them so
- `batches`: refuses a source that depends on its batch size
- `obstacles`: what no target can express
- `passes`: rewrites of the network that come before writing
- `structure/`: finds the blocks, and what differs between the calls of each
- `pytorch/` and `spec/`: the two targets
"""
