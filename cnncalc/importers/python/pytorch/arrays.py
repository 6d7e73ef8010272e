"""Converts between NumPy's arrays and tensors. The two share their values, so only shapes and dtypes are kept."""

from ..evaluator.library.arrays import NumPyArray, dtype_name
from ..evaluator.parts import reachable_from
from ..evaluator.values import Instance, Value
from .calls import call_function
from .context import TorchContext
from .tensor_state import is_tensor


def from_numpy(context: TorchContext, array: Value) -> Value:
    """Stands for `torch.from_numpy`."""
    if not isinstance(context.runtime.changes.current(array), NumPyArray) or array.dtype is None:
        return context.run_time_value("it comes from a NumPy array whose shape or dtype is not known")
    _forget_numbers(array)
    return call_function(context, "tensor", array)


def as_tensor(context: TorchContext, data: Value, dtype: Value = None, device: Value = None) -> Value:
    """Stands for `torch.as_tensor`, which gives back the very tensor if that has the dtype."""
    if is_tensor(data) and dtype in (None, context.dtype(data.state.tensor.dtype)):
        return data
    if isinstance(data, NumPyArray):
        _forget_numbers(data)
    return call_function(context, "as_tensor", data, dtype)


def _forget_numbers(array: NumPyArray) -> None:
    """Makes the values of an array and of its views unknown, since they may now be changed through a tensor."""
    for part in reachable_from([array]):
        if isinstance(part, NumPyArray):
            part.numbers = None


def to_numpy(context: TorchContext, tensor: Instance) -> Value:
    """Stands for `Tensor.numpy`. Only a model's constant gives an array, since no layer stands for work on one."""
    values = context.tensor_of(tensor.state)
    if values.is_constant:
        tensor.state.root.was_overwritten = True  # or it may be, through the array
    is_constant = values.is_constant and values.rank > 0 and not tensor.state.is_parameter
    if not is_constant or not context.runtime.under_construction:
        return context.run_time_value("it depends on the values in a tensor")
    return NumPyArray(values.shape, dtype=dtype_name(values.dtype))
