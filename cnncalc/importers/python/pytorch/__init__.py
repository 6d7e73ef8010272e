"""Stands for PyTorch while source code is read. It imports no part of PyTorch.

- `table` is the `Framework`. `namespaces` has the members of `torch`, and `libraries/` those of the packages around it.
- `context` holds the state of one evaluation, and `tensor_state` that of one tensor.
- `functions/` has the functions of tensors, which `calls` applies to the code's values.
- `tensor_class`, `size_class` and `device_class` are those classes of `torch`, and `nn/` has the modules.
- `arrays` converts between tensors and NumPy's arrays.
- `forward_pass` runs a model on its inputs. `examples` notes clues to those, and `own_input` weighs them.
- `gradient_modes` has `no_grad` and checkpoints, and `error_lines` finds a line for an error that has none.

The layers come from the rules of the tracer in `importers.pytorch`, so reading and running give the same network.
"""

from .table import PyTorchFramework as FRAMEWORK

__all__ = ["FRAMEWORK"]
