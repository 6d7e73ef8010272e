"""Watches the operators that a module runs, and adds their layers to a graph.

In inference mode a dispatch mode sees operators such as `linear` and `lstm` whole, before PyTorch takes them apart.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from types import FrameType
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ...core.codes import Code
from ...core.dtypes import DTYPE_BITS
from ...core.errors import AlreadyReported, SourceError
from ...core.shapes import format_shape
from ...core.weights import WeightKind, WeightTensor
from ...layers import LAYER_TYPES
from ...layers.imported.functions import OtherFunction, function_named
from ..operators import (
    math_ops,
    shape_ops,
    stated_ops,
)
from ..operators.tensors import Tensor, constant_tensor, derived_tensor, peek_shape, weight_tensor
from ..operators.traces import TraceBuilder
from . import kinds, operators
from .places import Places, is_installed
from .sizes import listen
from .twin import Twin

_STYLE_WARNINGS = (Code.CANCELLED_BIAS, Code.DOUBLE_NORM, Code.UNUSED_OUTPUT)
_STATISTICS = ("running_mean", "running_var", "weight", "bias")  # the last two as buffers, in a frozen norm


class Operator:
    """What the schema of one overload says."""

    def __init__(self, function: Any) -> None:
        schema = function._schema
        self.function = function
        self.full_name = schema.name.replace("::", ".")
        is_known = function.namespace in ("aten", "torchvision")
        self.name = schema.name.partition("::")[2].rstrip("_") if is_known else self.full_name
        self.rule = operators.RULES.get(self.name)
        self.arguments = [each.name for each in schema.arguments if not each.is_out]
        self.defaults = [each.default_value for each in schema.arguments if not each.is_out]
        dtypes = [kinds.dtype_of(self.name, each) for each in self.arguments]
        self.dtypes = {position: getattr(torch, dtype) for position, dtype in enumerate(dtypes) if dtype}
        self.mutates = schema.is_mutable
        self.is_view = not self.mutates and any(each.alias_info for each in schema.returns)
        self.gives_tensors = self.mutates or any("Tensor" in str(each.type) for each in schema.returns)
        self.is_pointwise = torch.Tag.pointwise in function.tags or self.name in kinds.POINTWISE


_operator = cache(Operator)


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from tensors_in(each)


def _mapped(function: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    """With the function applied to each tensor."""
    return [
        function(each) if isinstance(each, torch.Tensor) else _mapped(function, each) if type(each) is list else each
        for each in values
    ]


def _signature(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.shape, value.stride(), value.dtype
    return tuple(map(_signature, value)) if type(value) is list else (type(value), value)


class Tracer(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, graph: TraceBuilder, twin: Twin, places: Places, outermost: FrameType) -> None:
        super().__init__()
        self.graph = graph
        self.twin = twin
        self.places = places
        self.outermost = outermost
        self.on_meta = twin.device == "meta"
        self.strays: list[tuple[Any, WeightTensor]] = []  # parameters that the module did not hold before the pass
        self._known: dict[int, tuple[Any, Tensor]] = {}  # by id, with the tensor, which keeps the id its own
        self._bases: dict[int, Any] = {}  # of views
        self._written: dict[int, list[Tensor]] = {}  # what has gone into a tensor through its views
        self._depth = 0  # of operators; the sizes that are read inside one are not the model's doing
        self._layouts: dict[object, Any] = {}  # of the results of operators that have been run

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or else PyTorch imports its compiler, which takes seconds

    def store(self, name: str, tensor: Any, kind: WeightKind | None = None) -> Tensor:
        if kind is None:
            kind = "buffer" if name.rpartition(".")[2] in _STATISTICS else "constant"
        dtype = str(tensor.dtype).removeprefix("torch.")
        stored = WeightTensor(
            name, tuple(tensor.shape), kind, dtype if dtype in DTYPE_BITS else "int8", not tensor.requires_grad
        )
        self.graph.model_weights.append(stored)
        counted = kind == "parameter" or tensor.is_floating_point()
        return self.bind(tensor, weight_tensor(stored) if counted else constant_tensor(tensor.shape))

    def bind(self, tensor: Any, ours: Tensor) -> Tensor:
        self._known[id(tensor)] = tensor, ours
        if ours.node and self.graph.sees_all_size_reads:
            listen(tensor, self._size_is_read)
        return ours

    def _size_is_read(self, tensor: Any, axis: int | None) -> None:
        if not self._depth and id(tensor) in self._known:
            ours = self._known[id(tensor)][1]
            _ = ours.shape if axis is None else ours.size(axis)

    def knows(self, tensor: Any) -> bool:
        return id(tensor) in self._known

    def ours(self, tensor: Any) -> Tensor:
        key = id(tensor)
        if key not in self._known:
            if key in self.twin.copies:  # a closure has reached the caller's own
                return self.ours(self.twin.copies[key])
            if not isinstance(tensor, torch.nn.Parameter):
                return self.store("", tensor, "constant")
            self.strays.append((tensor, self.store("", tensor, "parameter").weights[0]))
        ours = self._known[key][1]
        if key in self._written:
            ours = self.bind(
                tensor,
                stated_ops.operation(self.graph, OtherFunction("assign"), [ours, *self._written.pop(key)], ours.shape),
            )
        return ours

    def locate(self) -> None:
        at = self.graph.at = self.places.of_call(sys._getframe(2), self.outermost)
        self.graph.ignored_warnings = _STYLE_WARNINGS if is_installed(at.file.name) else ()

    def __torch_dispatch__(self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        operator, kwargs = _operator(function), kwargs or {}
        if operator.mutates and args and id(args[0]) in self.twin.copies:
            args = (self.twin.copies[id(args[0])], *args[1:])
        is_fill = operator.mutates and operator.name in kinds.FILLS
        if args and (torch.nn.parameter.is_lazy(args[0]) or (is_fill and not self.knows(args[0]))):
            return function(*args, **kwargs)  # a lazy module is making its weights
        self.locate()
        self._depth += 1
        try:
            return self._dispatch(operator, self._retyped(operator, args), kwargs)
        except SourceError as fault:
            self.graph.report_error(fault)
            raise AlreadyReported from None
        finally:
            self._depth -= 1

    def _retyped(self, operator: Operator, args: Sequence[Any]) -> Sequence[Any]:
        """Inputs are made up of real numbers, since nothing says which are indices, masks or lengths."""

        def cast(tensor: Any, dtype: Any) -> Any:
            if not tensor.is_floating_point():
                return tensor
            made = tensor.to(dtype)
            self.bind(made, self.ours(tensor))
            return made

        args = list(args)
        for position, dtype in operator.dtypes.items():
            args[position : position + 1] = _mapped(partial(cast, dtype=dtype), args[position : position + 1])
        if operator.name == "cross_entropy_loss" and args[1].dim() < args[0].dim():  # or else they are probabilities
            args[1] = cast(args[1], torch.long)
        if operator.name == "_pack_padded_sequence" and not self.on_meta:
            args[1] = args[1].masked_fill(args[1] == 0, args[0].shape[args[2]])
        return args

    def _dispatch(self, operator: Operator, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        graph, name, count = self.graph, operator.name, len(args)
        rest = map(kwargs.get, operator.arguments[count:], operator.defaults[count:])
        given = [*args, *rest]
        tensors = [self.ours(each) for each in tensors_in(given)]
        is_live = any(each.node for each in tensors)
        made: Any = NotImplemented
        if operator.rule and (is_live or name in operators.PRODUCTS):
            made = operator.rule(graph, *_mapped(self.ours, given))
        elif operator.is_pointwise and tensors:
            made = _pointwise(graph, _function_name(name, given), tensors)
        elif name in kinds.ALIASES:
            made = tensors[0]
        # Indexing skips a slice that covers its whole axis, so `x[:, :100, 0]` depends on sizes that no operator gets.
        if name in ("alias", "slice", "select") or (made is NotImplemented and name not in kinds.REDUCTIONS):
            _ = [each.shape for each in tensors]  # PyTorch works out the result from them
        if made is not NotImplemented:
            result = self._result(operator, args, kwargs, is_live, made)
        elif self._has_no_macs(operator, is_live):
            result = self._run(operator, args, kwargs, is_live)
            made = [self._plain(operator, given, tensors, each.shape) for each in tensors_in(result)]
        else:
            with self:
                result = operator.function.decompose(*args, **kwargs)
            if result is not NotImplemented:
                return result
            if is_live:
                raise _unsupported(graph, operator)
            result = self._run(operator, args, kwargs, is_live)
            made = [derived_tensor(each.shape, tensors) for each in tensors_in(result)]
        self._record(operator, args, result, made)
        return result

    def _has_no_macs(self, operator: Operator, is_live: bool) -> bool:
        name = operator.name
        if name in kinds.RESHAPES or name in kinds.FILLS or name in kinds.WITHOUT_MACS:
            return True
        if name in kinds.REDUCTIONS:
            return "other" not in operator.arguments
        return not operator.gives_tensors or (not is_live and bool(operator.rule) and name not in operators.PRODUCTS)

    def _plain(self, operator: Operator, given: list[Any], tensors: list[Tensor], shape: Sequence[int]) -> Tensor:
        """The result of an operator without MACs, whose shape PyTorch has given."""
        name = operator.name
        if name in kinds.FILLS:
            return constant_tensor(shape)
        if name in kinds.RESHAPES or (
            name in ("expand", "repeat") and tensors[0].value_count == torch.Size(shape).numel()
        ):
            return shape_ops.reshape(self.graph, tensors[0], shape)
        if name in kinds.REDUCTIONS:
            named = dict(zip(operator.arguments, given))
            axes = named.get("dim")
            axes = [axes] if isinstance(axes, int) else axes or ()
            function = {"amax": "max", "amin": "min", "linalg_vector_norm": "norm"}.get(name, name)
            return math_ops.reduce(self.graph, function_named(function), tensors[0], axes, named.get("keepdim", False))
        return stated_ops.operation(self.graph, function_named(name.strip("_")), tensors, shape)

    def _result(self, operator: Operator, args: Sequence[Any], kwargs: Any, is_live: bool, made: Any) -> Any:
        """What the model gets back from an operator whose layers have been added."""
        is_checked = operator.name in operators.CHECKED or (self.graph.request.edit and not operator.is_view)
        if not self.on_meta or not (is_live or operator.name in operators.PRODUCTS) or "out" in kwargs:
            return self._run(operator, args, kwargs, is_live)
        if operator.mutates and (is_checked or operator.is_pointwise):
            return args[0]
        if not is_checked or operator.is_pointwise or operator.name in kinds.ALIASES:
            return self._run(operator, args, kwargs, is_live)
        first = next(tensors_in(args))
        if isinstance(made, list):
            return tuple(torch.empty(peek_shape(each), dtype=first.dtype, device="meta") for each in made)
        return torch.empty(peek_shape(made), dtype=first.dtype, device="meta")

    def _run(self, operator: Operator, args: Sequence[Any], kwargs: dict[str, Any], is_live: bool) -> Any:
        """Constants that the model makes keep their values, until they meet a tensor that has none."""
        if not self.on_meta:
            return operator.function(*args, **kwargs)
        devices = {each.is_meta for each in tensors_in([*args, *kwargs.values()])}
        if not is_live and True not in devices:
            return operator.function(*args, **kwargs)
        target = args[0]
        # An index may stay as it is, and a mask has to, for the result to have a shape.
        if False in devices and not (operator.name in ("index", "index_put") and target.is_meta):
            args = _mapped(lambda each: each.to("meta") if each.dim() or each is target else each, args)
        if operator.mutates or operator.is_view or False in devices:
            result = operator.function(*args, **kwargs)
            return target if operator.mutates and result is args[0] else result
        key = (operator, *map(_signature, args), *kwargs, *map(_signature, kwargs.values()))
        if layout := self._layouts.get(key):
            return torch.empty_strided(*layout[:2], dtype=layout[2], device="meta")
        result = operator.function(*args, **kwargs)
        if isinstance(result, torch.Tensor) and result.is_meta:
            self._layouts[key] = _signature(result)
        return result

    def _record(self, operator: Operator, args: Sequence[Any], result: Any, made: Any) -> None:
        for tensor, ours in zip(tensors_in(result), made if isinstance(made, list) else [made]):
            if tensor.shape != peek_shape(ours):
                message = f"{operator.full_name} gives {format_shape(tuple(tensor.shape))}, where cnncalc expects "
                message += self.graph.describe(ours)
                raise SourceError(Code.UNSUPPORTED, message)
            self.bind(tensor, ours)
            if operator.is_view and tensor is not args[0] and operator.name not in kinds.ALIASES:
                self._bases[id(tensor)] = self._bases.get(id(args[0]), args[0])
            elif operator.mutates and id(tensor) in self._bases and not ours.is_constant:
                self._written.setdefault(id(self._bases[id(tensor)]), []).append(ours)


def _pointwise(graph: TraceBuilder, name: str, tensors: list[Tensor]) -> Tensor:
    layer_type = LAYER_TYPES.get(name)
    if layer_type and layer_type.role == "activation" and len(tensors) == 1:
        return math_ops.unary(graph, layer_type(), tensors[0])
    unknown_numbers = [constant_tensor(())] if len(tensors) == 1 and name in ("add", "subtract", "multiply") else []
    return math_ops.elementwise(graph, function_named(name), [*tensors, *unknown_numbers])


def _function_name(name: str, given: list[Any]) -> str:
    return "relu6" if name == "hardtanh" and given[1:] == [0, 6] else kinds.FUNCTIONS.get(name, name.strip("_"))


def _unsupported(graph: TraceBuilder, operator: Operator) -> SourceError:
    group = graph.group
    message = f"cnncalc cannot count {operator.full_name}{f', which {group.name} uses' if group else ''}"
    is_quantised = "quantize" in operator.full_name
    return SourceError(
        Code.UNSUPPORTED, message, "give the model as it was before quantising" if is_quantised else None
    )
