"""`torch.Tensor` and `nn.Parameter`."""

import re
from functools import cache, partial

from ....core.dtypes import is_floating_point
from ...operators.tensors import constant_tensor
from ...pytorch.gradients import needs_gradient, note_cast
from ..evaluator.operations import get_item, known_now, truth
from ..evaluator.values import MISSING, CannotFollow, Class, Instance, Method, Unknown, Value, is_instance
from .arrays import to_numpy
from .calls import backward_pass, call_function, parameter_or_copy, table_function
from .context import TableFunction, TorchContext, itself, without_gpu
from .functions import FUNCTIONS
from .functions.constants import nested_values
from .size_class import size_of
from .tensor_state import CONTIGUOUS, Cut, is_tensor

_OPERATORS = {  # by the name of the special method, with the function that each stands for
    **{name: name for name in ("add", "sub", "mul", "pow", "matmul")},
    "truediv": "div",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
}
# Those that have no reflected form and none in place.
_SIMPLE_OPERATORS = {
    **{name: name for name in ("lt", "le", "gt", "ge", "neg", "abs")},
    "invert": "bitwise_not",
    "getitem": "Tensor.getitem",
}
CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bfloat16": "bfloat16",
    "long": "int64",
    "int": "int32",
    "short": "int16",
    "char": "int8",
    "byte": "uint8",
    "bool": "bool",
}
_NAME_OF_DEVICE = re.compile("dev|dvc|gpu|cuda|rank", re.IGNORECASE)
# Classes such as `torch.FloatTensor`, with their dtypes.
TENSOR_TYPES = {f"{name.capitalize()}Tensor": dtype for name, dtype in CASTS.items() if name != "bfloat16"}


def _reflected(name: str, context: TorchContext, tensor: Instance, other: Value) -> Value:
    """Applies an operator whose left operand is a number, as PyTorch does."""
    if name == "sub":
        return call_function(context, "rsub", tensor, other)
    if name == "div":
        return call_function(context, "mul", call_function(context, "reciprocal", tensor), other)
    if name in ("add", "mul"):
        return call_function(context, name, tensor, other)
    return call_function(context, name, other, tensor)


def _set_item(context: TorchContext, tensor: Instance, key: Value, value: Value) -> None:
    if context.builder is None:
        tensor.state.root.was_overwritten = True
        return
    parts = key if isinstance(key, tuple) else (key,)
    if any(is_tensor(part) or isinstance(part, list) for part in parts):
        call_function(context, "Tensor.put_by_tensors_", tensor, key, value)
        return
    part = call_function(context, "Tensor.basic_getitem", tensor, key)
    call_function(context, "Tensor.copy_" if is_tensor(value) or isinstance(value, Unknown) else "fill_", part, value)


def _new(context: TorchContext, tensor: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for `Tensor.new`, which takes sizes, a `torch.Size`, or values."""
    if len(args) == 1 and is_instance(args[0], context.classes["Size"]):
        return call_function(context, "Tensor.new_empty", tensor, *args, **kwargs)
    if len(args) == 1 and isinstance(args[0], list | tuple):
        return call_function(context, "Tensor.new_tensor", tensor, *args, **kwargs)
    return call_function(context, "Tensor.new", tensor, *args, **kwargs)


def _size(context: TorchContext, tensor: Instance, dim: Value = None) -> Value:
    size = size_of(context, context.tensor_of(tensor.state))
    return size if dim is None else get_item(context.runtime, size, dim)


def _rank(context: TorchContext, tensor: Instance) -> int:
    return context.tensor_of(tensor.state).rank


def _value_count(context: TorchContext, tensor: Instance) -> int:
    return context.tensor_of(tensor.state).value_count


def _to_list(context: TorchContext, tensor: Instance) -> Value:
    values = nested_values(context.tensor_of(tensor.state))
    if values is None:
        return _unknown_values(context)
    return values


def _item(context: TorchContext, tensor: Instance) -> Value:
    value = _to_list(context, tensor)
    while isinstance(value, list):
        (value,) = value
    return value


def _converted(convert: type, context: TorchContext, tensor: Instance) -> Value:
    value = _item(context, tensor)
    return value if isinstance(value, Unknown) else convert(value)


def _rows(context: TorchContext, tensor: Instance) -> Value:
    return call_function(context, "unbind", tensor)


def _unknown_values(context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    return context.run_time_value("it depends on the values in a tensor")


def _contiguous(context: TorchContext, tensor: Instance, *, memory_format: Value = None) -> Value:
    """Gives the tensor itself or a copy. Where it is not known which, the result may share the memory."""
    if memory_format is None and tensor.state.memory_order == CONTIGUOUS:
        return tensor
    if memory_format is not None and context.builder is None and tensor.state.is_parameter:
        return parameter_or_copy(context)
    copied = call_function(context, "Tensor.relocate", tensor)
    if is_tensor(copied):
        copied.state.memory_order = CONTIGUOUS if memory_format is None else None
        if context.builder is not None and (memory_format is not None or tensor.state.memory_order is None):
            copied.state.become_view_of(tensor.state, Cut(copied, 0, may_copy=True))
    return copied


def _cast(dtype: str, context: TorchContext, tensor: Instance) -> Value:
    if dtype == tensor.state.tensor.dtype:
        if context.builder:
            note_cast(context.located_builder(), tensor.state.tensor, dtype)
        return tensor
    return call_function(context, "Tensor.cast", tensor, dtype)


def dtype_among(context: TorchContext, values: list[Value]) -> str | None:
    """Finds the dtype that the arguments of `to` or `type` ask for. The others say on which device."""
    for value in values:
        if isinstance(value, Unknown) and value.missing and not _NAME_OF_DEVICE.search(value.setting or ""):
            raise CannotFollow(value)  # it is an argument that was left out, and may be a dtype
        if is_tensor(value):
            return str(value.state.tensor.dtype)
        if is_instance(value, context.classes["dtype"]):
            return str(value.state)
        name = value.name if isinstance(value, Class) else value
        if isinstance(name, str) and name.rpartition(".")[2] in TENSOR_TYPES:
            return TENSOR_TYPES[name.rpartition(".")[2]]
    return None


def _to(context: TorchContext, tensor: Instance, /, *args: Value, **kwargs: Value) -> Value:
    if truth(context.runtime, kwargs.get("copy")):
        tensor = known_now(context.runtime, call_function(context, "clone", tensor))
    if "memory_format" in kwargs:
        tensor = known_now(context.runtime, _contiguous(context, tensor, memory_format=True))
    dtype = dtype_among(context, [*args, *kwargs.values()])
    return tensor if dtype is None else _cast(dtype, context, tensor)


def _type(context: TorchContext, tensor: Instance, dtype: Value = None) -> Value:
    if dtype is None:
        names = {dtype: name for name, dtype in TENSOR_TYPES.items()}
        return f"torch.{names[tensor.state.tensor.dtype]}"
    return _to(context, tensor, known_now(context.runtime, dtype))


def _requires_grad(context: TorchContext, tensor: Instance) -> bool:
    if context.builder is not None and tensor.state.tensor.node:
        return needs_gradient(context.builder, context.tensor_of(tensor.state))
    return bool(tensor.state.requires_grad)


def set_requires_grad(context: TorchContext, tensor: Instance, requires_grad: Value = True) -> Instance:
    if context.builder is not None and tensor.state.tensor.node and truth(context.runtime, requires_grad):
        call_function(context, "Tensor.require_gradient_", tensor)
    if tensor.state.is_parameter and truth(context.runtime, requires_grad) != tensor.state.requires_grad:
        context.runtime.changes.changing(tensor)
        tensor.state.requires_grad = not tensor.state.requires_grad
    return tensor


def _detach_in_place(context: TorchContext, tensor: Instance) -> Value:
    if tensor.state.is_parameter:
        return set_requires_grad(context, tensor, False)
    return call_function(context, "detach_", tensor)


def _compare(name: str, context: TorchContext, tensor: Instance, other: Value) -> Value:
    """Applies `==` or `!=`. A tensor is simply not None, so that gives no tensor of truth values."""
    if other is None:
        return name == "ne"
    return call_function(context, name, tensor, other)


def _set_data(context: TorchContext, tensor: Instance, data: Value) -> None:
    """Follows an assignment to `.data`, which may give a weight another shape."""
    new = context.tensor_of(known_now(context.runtime, data).state)
    old = context.tensor_of(tensor.state)
    tensor.state.was_overwritten = True
    if context.builder is not None and not (new.is_static and new.shape == old.shape):
        raise context.runtime.cannot_follow("cnncalc cannot follow a change of .data in the forward pass")
    if new.shape != old.shape or new.dtype != old.dtype:
        context.runtime.changes.changing(tensor)
        tensor.state.tensor = constant_tensor(new.shape, dtype=new.dtype)


def _make_parameter(context: TorchContext, data: Value = None, requires_grad: Value = True) -> Instance:
    data = context.runtime.changes.current(data)
    for argument in (data, requires_grad):
        if isinstance(argument, Unknown):
            raise CannotFollow(argument.but(is_data=False))
    tensor = constant_tensor((0,)) if data is None else context.tensor_of(data.state)
    return context.new_parameter(tensor.shape, tensor.dtype, truth(context.runtime, requires_grad))


def _function_methods() -> dict[str, TableFunction]:
    """Lists the functions that are also methods, and the operators."""
    methods = {}
    for name, function in FUNCTIONS.items():
        if function.is_method:
            method_name = name.removeprefix("Tensor.")
            if not function.is_only_in_place:
                methods[method_name] = table_function(name)
            methods[f"{method_name}_"] = table_function(f"{name}_")
    for operator, name in _OPERATORS.items():
        methods[f"__{operator}__"] = table_function(name)
        methods[f"__r{operator}__"] = partial(_reflected, name)
        if name != "matmul":
            methods[f"__i{operator}__"] = table_function(f"{name}_")
    methods.update({f"__{operator}__": table_function(name) for operator, name in _SIMPLE_OPERATORS.items()})
    return methods


_METHODS: dict[str, TableFunction] = {
    **_function_methods(),
    **{name: partial(_cast, dtype) for name, dtype in CASTS.items()},
    **dict.fromkeys(("cuda", "cpu", "pin_memory", "share_memory_", "__pos__"), itself),
    **dict.fromkeys(("retain_grad", "register_hook", "get_device"), _unknown_values),
    "backward": backward_pass,
    "numpy": to_numpy,
    "new": _new,
    **dict.fromkeys(("dim", "ndimension"), _rank),
    **dict.fromkeys(("numel", "nelement"), _value_count),
    **dict.fromkeys(("to", "type_as"), _to),
    "type": _type,
    "contiguous": _contiguous,
    "size": _size,
    "item": _item,
    "tolist": _to_list,
    "is_floating_point": lambda context, tensor: is_floating_point(tensor.state.tensor.dtype),
    "__eq__": partial(_compare, "eq"),
    "__ne__": partial(_compare, "ne"),
    "__setitem__": _set_item,
    "__iter__": _rows,
    "__len__": lambda context, tensor: _size(context, tensor, 0),
    "__bool__": partial(_converted, bool),
    "__float__": partial(_converted, float),
    "__int__": partial(_converted, int),
    "__index__": _item,
}
_GETTERS: dict[str, TableFunction] = {
    "shape": _size,
    "ndim": _rank,
    "data": table_function("detach"),
    "T": table_function("Tensor.reversed_axes"),
    "mT": lambda context, tensor: call_function(context, "transpose", tensor, -2, -1),
    "dtype": lambda context, tensor: context.dtype(tensor.state.tensor.dtype),
    "device": lambda context, tensor: without_gpu(context.runtime.call(context.classes["device"], ["cpu"]), context),
    "requires_grad": _requires_grad,
    "layout": _unknown_values,
    "is_cuda": partial(without_gpu, False),
    "grad": _unknown_values,
}
_SETTERS: dict[str, TableFunction] = {
    "data": _set_data,
    "requires_grad": set_requires_grad,
    "grad": lambda context, tensor, value: None,
}


def typed_tensor_class(context: TorchContext, name: str, is_on_gpu: bool = False) -> Class:
    """Makes a class such as `torch.FloatTensor`, which takes either sizes or values."""
    cls = Class(name, unlisted=None)
    cls.has_instance = partial(without_gpu, False, context) if is_on_gpu else partial(_has_dtype, TENSOR_TYPES[name])
    cls.convert = context.builtin(partial(_make_typed, TENSOR_TYPES[name]), name)
    return cls


def _has_dtype(dtype: str, value: Value) -> bool:
    return is_tensor(value) and value.state.tensor.dtype == dtype


def _make_typed(dtype: str, context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
    if args and all(is_instance(value, context.classes["Size"]) for value in args):
        return call_function(context, "empty", *args, dtype=context.dtype(dtype), **kwargs)
    return call_function(context, "Tensor.legacy_constructor", dtype, *args, **kwargs)


def _find_method(context: TorchContext, name: str) -> Value:
    """Gives a method of tensors, or MISSING. There are hundreds, so each is made when the code asks for it."""
    if name not in _METHODS:
        return MISSING
    return Method(_METHODS[name], name, context, changes_receiver=False)


def add_tensor_classes(context: TorchContext) -> None:
    """Gives the context the class that stands for `torch.Tensor`, and those based on it."""
    members = context.properties(_GETTERS, _SETTERS)
    members |= context.methods(
        {"requires_grad_": set_requires_grad, "detach_": _detach_in_place}, changes_receiver=True
    )
    tensor = Class("Tensor", attributes=members, unlisted=None)
    tensor.convert = context.builtin(partial(_make_typed, "float32"), "Tensor")
    parameter = Class("Parameter", [tensor])
    parameter.convert = context.builtin(_make_parameter, "Parameter")
    tensor.find_member = parameter.find_member = cache(partial(_find_method, context))
    context.classes.update(Tensor=tensor, Parameter=parameter)
