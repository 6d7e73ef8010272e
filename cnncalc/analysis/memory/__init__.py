"""Memory for the weights, for running the network and for training it, with each tensor at its own dtype.

- `usage` says how the network is run, and gives the bytes of some weights or of one output
- `activations` follows which tensors are alive as the layers run
- `training` adds up one training step
- `totals` puts those together for a report
"""

from .activations import bytes_alive
from .totals import NOT_COUNTED, Memory, memory_of
from .training import Training
from .usage import OPTIMIZER_STATES, Usage, output_bytes, usage_of, weight_bytes

__all__ = [
    "NOT_COUNTED",
    "OPTIMIZER_STATES",
    "Memory",
    "Training",
    "Usage",
    "bytes_alive",
    "memory_of",
    "output_bytes",
    "usage_of",
    "weight_bytes",
]
