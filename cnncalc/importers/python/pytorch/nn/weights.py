"""Gives modules their weights, at once or, for a lazy module, when it first runs."""

from collections.abc import Sequence
from functools import partial

from .....core.dtypes import DEFAULT_DTYPE
from ....operators.tensors import constant_tensor
from ....pytorch.conventions import kind_of_buffer
from ...evaluator.operations import truth
from ...evaluator.values import Instance, Value
from ..calls import call_function, plain_argument
from ..context import TorchContext, passed_over
from ..functions.table import pytorch_error, whole_number
from .members import BUFFERS, LAZY_MARK, PARAMETERS, attributes_of, dotted
from .table import add_module_class


def size_argument(context: TorchContext, value: Value) -> int:
    size = value if type(value) is int else whole_number(plain_argument(context, value))
    if size < 0:
        raise pytorch_error(f"a layer cannot have the negative size {size}")
    return size


def add_weight(
    context: TorchContext, module: Instance, name: str, shape: Sequence[int] | None, dtype: Value = None
) -> None:
    """Gives a module a parameter, or None in its place."""
    dtype_name = DEFAULT_DTYPE if dtype is None else plain_argument(context, dtype).name
    module.attributes[PARAMETERS][name] = None if shape is None else context.new_parameter(tuple(shape), dtype_name)


def shape_if(context: TorchContext, condition: Value, *shape: int) -> Sequence[int] | None:
    """Gives the shape of an optional weight, or None if the module does without it."""
    return shape if truth(context.runtime, condition) else None


def apply_with(function: str, names: str, context: TorchContext, module: Instance, /, *inputs: Value) -> Value:
    """Stands for a `forward` that passes its inputs and then these attributes to one of `FUNCTIONS`."""
    return call_function(context, function, *inputs, *attributes_of(context, module, names))


def _make_lazy(constructor: Value, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
    """Makes a module whose first size is 0 until it runs."""
    constructor(context, module, 0, *args, **kwargs)
    module.attributes[LAZY_MARK] = True
    for weight in _own_weights(module).values():
        weight.state.is_lazy = True


def _own_weights(module: Instance) -> dict[str, Instance]:
    weights = module.attributes[PARAMETERS] | module.attributes[BUFFERS]
    return {name: weight for name, weight in weights.items() if weight is not None}


def materialize(context: TorchContext, module: Instance, shape: tuple[int, ...]) -> None:
    """Gives a lazy module's empty weights a shape."""
    context.runtime.changes.changing(module)
    del module.attributes[LAZY_MARK]
    if module.cls.at is None:  # it becomes the plain class
        (module.cls,) = module.cls.bases
    for name, weight in _own_weights(module).items():
        state = weight.state
        state.is_lazy = False
        if state.tensor.is_empty:
            state.tensor = constant_tensor(shape, dtype=state.tensor.dtype)
        if module in context.module_names:
            kind = "parameter" if state.is_parameter else kind_of_buffer(name)
            context.register(state, dotted(context.module_names[module], name), kind)


def add_weighted_class(name: str, constructor: Value, forward: Value, base: str = "Module", **methods: Value) -> None:
    """Adds a class, and its lazy variant if PyTorch has one."""
    add_module_class(name, constructor, {"reset_parameters": passed_over, **methods}, base=base, forward=forward)
    if name.startswith(("Conv", "BatchNorm", "Linear")):
        add_module_class(f"Lazy{name}", partial(_make_lazy, constructor), base=name)


def add_private_base(name: str) -> None:
    """Adds a base class that code may test for, but not construct."""

    def refuse(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
        raise context.runtime.cannot_follow(f"cnncalc does not follow a direct subclass of {name}")

    add_module_class(name, refuse)
