"""Converts between NumPy's arrays and tensors. The two share their values, so only shapes and dtypes are kept."""

from ..evaluator.library.arrays import NumPyArray, dtype_name
from ..evaluator.values import Instance, Value
from .calls import call_function
from .context import TorchContext


def from_numpy(context: TorchContext, array: Value) -> Value:
    """Stands for `torch.from_numpy`."""
    if not isinstance(context.runtime.changes.current(array), NumPyArray) or array.dtype is None:
        return context.run_time_value("it comes from a NumPy array whose shape or dtype is not known")
    return call_function(context, "tensor", array)


def to_numpy(context: TorchContext, tensor: Instance) -> Value:
    """Stands for `Tensor.numpy`. Only a model's constant gives an array, since no layer stands for work on one."""
    values = context.tensor_of(tensor.state)
    is_constant = values.is_constant and values.rank > 0 and not tensor.state.is_parameter
    if not is_constant or not context.runtime.under_construction:
        return context.run_time_value("it depends on the values in a tensor")
    tensor.state.root.was_overwritten = True
    return NumPyArray(values.shape, dtype=dtype_name(values.dtype))
