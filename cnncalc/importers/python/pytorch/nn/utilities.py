"""`nn.init`, which changes only values, and the norms of weights in `nn.utils`."""

from math import prod, sqrt

from .....core.shapes import with_axis
from ....operators.tensors import derived_tensor
from ...evaluator.operations import known_now
from ...evaluator.values import Instance, Value
from ..calls import plain_argument
from ..context import TableFunction, TorchContext, passed_over
from ..tensor_state import is_tensor
from .calling import HOOKS_BEFORE, add_hook
from .members import PARAMETERS, attributes_of, register, registry

_FILLS = (
    "uniform normal trunc_normal constant ones zeros eye dirac xavier_uniform xavier_normal kaiming_uniform "
    "kaiming_normal orthogonal sparse"
)
_GAINS = {
    **dict.fromkeys(("linear", "sigmoid", "conv1d", "conv2d", "conv3d"), 1),
    **dict.fromkeys(("conv_transpose1d", "conv_transpose2d", "conv_transpose3d"), 1),
    "tanh": 5 / 3,
    "relu": sqrt(2),
    "selu": 3 / 4,
}


def fill(context: TorchContext, /, tensor: Value, *args: Value, **kwargs: Value) -> Value:
    """Stands for a function that gives a tensor other values."""
    if is_tensor(tensor):
        tensor.state.root.was_overwritten = True
    return tensor


def _fans(context: TorchContext, tensor: Value) -> tuple[int, int]:
    """Gives the numbers of a weight's inputs and outputs, by which some layers scale it at each call."""
    outputs, inputs, *kernel = plain_argument(context, tensor).shape
    return inputs * prod(kernel), outputs * prod(kernel)


def _fan(context: TorchContext, tensor: Value, mode: str) -> int:
    return _fans(context, tensor)[("fan_in", "fan_out").index(mode.lower())]


def _gain(context: TorchContext, nonlinearity: str, param: float | None = None) -> float:
    if nonlinearity == "leaky_relu":
        slope = 0.01 if param is None else param
        return sqrt(2 / (1 + slope**2))
    return _GAINS[nonlinearity]


INITIALIZERS: dict[str, TableFunction] = {
    "calculate_gain": _gain,
    "_calculate_fan_in_and_fan_out": _fans,
    "_calculate_correct_fan": _fan,
    **dict.fromkeys(_FILLS.split(), fill),
    **dict.fromkeys([f"{name}_" for name in _FILLS.split()], fill),
}


def _take_parameter(context: TorchContext, module: Instance, name: str) -> Instance:
    """Removes a parameter that is to be worked out from others."""
    parameters = registry(context, known_now(context.runtime, module), PARAMETERS)
    parameter: Instance = known_now(context.runtime, parameters[name])
    context.runtime.changes.changing(module)
    del parameters[name]
    return parameter


def _derive_before_each_call(
    context: TorchContext, module: Instance, name: str, shape: tuple[int, ...], parts: str
) -> None:
    """Makes a weight the result of the parameters named in `parts`, by a hook as PyTorch does."""

    def derive(context: TorchContext, module: Instance, inputs: Value) -> None:
        tensors = [context.tensor_of(part.state) for part in attributes_of(context, module, parts)]
        weight = context.new_tensor(derived_tensor(shape, tensors))
        context.mark_computed(weight.state)
        context.runtime.changes.store(module, name, weight)

    derive(context, module, ())
    add_hook(HOOKS_BEFORE, context, module, context.builtin(derive, name))


def _spectral_norm(
    context: TorchContext,
    module: Instance,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Instance:
    parameter = _take_parameter(context, module, name)
    shape = context.tensor_of(parameter.state).shape
    register(context, module, PARAMETERS, f"{name}_orig", parameter)
    _derive_before_each_call(context, module, name, shape, f"{name}_orig")
    return module


def _weight_norm(context: TorchContext, module: Instance, name: str = "weight", dim: int | None = 0) -> Instance:
    parameter = _take_parameter(context, module, name)
    tensor = context.tensor_of(parameter.state)
    shape = tensor.shape
    if not parameter.state.requires_grad:  # the two functions of this name differ on whether it stays frozen
        raise context.runtime.cannot_follow("cnncalc does not follow weight_norm() of a frozen weight")
    if dim is None or dim == -1:  # PyTorch takes both for one norm of the whole
        lengths: tuple[int, ...] = ()
    elif 0 <= dim < len(shape):
        lengths = with_axis((1,) * len(shape), dim, shape[dim])
    else:
        raise context.runtime.cannot_follow(f"cnncalc does not follow weight_norm() with dim={dim}")
    register(context, module, PARAMETERS, f"{name}_g", context.new_parameter(lengths, tensor.dtype))
    register(context, module, PARAMETERS, f"{name}_v", context.new_parameter(shape, tensor.dtype))
    _derive_before_each_call(context, module, name, shape, f"{name}_v {name}_g")
    return module


WEIGHT_NORMS: dict[str, TableFunction] = {"spectral_norm": _spectral_norm, "weight_norm": _weight_norm}
GRADIENT_CLIPS = dict.fromkeys(("clip_grad_norm", "clip_grad_norm_", "clip_grad_value_"), passed_over)
