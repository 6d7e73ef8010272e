"""The tensors that go into a model's `forward`, and those that come out."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from inspect import Parameter
from math import prod
from typing import Any, NamedTuple

import torch

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError, UsageError
from ...core.messages import did_you_mean, listed, quoted
from ...core.shapes import Shape
from ..operators import shape_ops
from ..operators.tensors import Tensor, peek_shape
from .bindings import TensorBindings, dtype_name
from .calling import CallingConvention
from .examples import ExampleInput, Examples
from .variables import forward_parameters

_MOST_VALUES_ON_META = 2**60  # PyTorch counts a tensor's bytes in 64 bits
_MOST_VALUES_ON_CPU = 2**24  # where the arithmetic has to be done


class _TensorArgument(NamedTuple):
    name: str
    by_keyword: bool


class ForwardCall:
    """Makes the arguments of `forward`: a tensor for each that has no default, or that the request gives a shape.

    Inputs that `forward` has no arguments for are packed into its first: a dict if they are named, or else a list.
    """

    def __init__(
        self,
        bindings: TensorBindings,
        module: Any,
        convention: CallingConvention,
        examples: Examples,
        keywords: Mapping[str, object],
    ) -> None:
        """`keywords` are the arguments that are no tensors."""
        self._examples = examples
        self._keywords = dict(keywords)
        self._bindings = bindings
        self._builder = bindings.builder
        self._convention = convention
        self._dtype = _dtype_of_weights(module)
        self._requested = self._builder.request.inputs
        self._arguments = _tensor_arguments(forward_parameters(module), self._requested, keywords)
        self._names = [argument.name for argument in self._arguments]
        matched_keys = {*self._names, *range(len(self._names))}
        self._unmatched_keys = [key for key in self._requested if key not in matched_keys]

    def make_arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Adds the network's inputs, and returns the positional and keyword arguments."""
        self._builder.dtype = dtype_name(self._dtype)
        if self._unmatched_keys and self._arguments:
            tensors = self._add_inputs([_input_name(key) for key in self._requested])
            packed = list(tensors.values()) if 0 in self._requested else tensors
            return [packed], self._keywords
        tensors = self._add_inputs(self._names)
        positional = [tensors.pop(argument.name) for argument in self._arguments if not argument.by_keyword]
        return positional, tensors | self._keywords

    def check_packed_inputs_were_read(self) -> None:
        """Refuses inputs that were packed but reached no layer, since they are then more likely a slip."""
        if not self._unmatched_keys or not self._names or self._builder.nodes:
            return
        key = self._unmatched_keys[0]
        names = listed(self._names)
        if isinstance(key, int):
            raise UsageError(Code.USAGE, f"{key + 1} inputs are given, but the network has only {names}")
        hint = did_you_mean(key, self._names, f"its inputs are {names}")
        raise UsageError(Code.USAGE, f"the network has no input {quoted(key)}", hint)

    def _add_inputs(self, names: list[str]) -> dict[str, Any]:
        tensors = {name: self._add_input(name, position) for position, name in enumerate(names)}
        if not self._builder.complete:
            raise AlreadyReported
        return tensors

    def _add_input(self, name: str, position: int) -> Any:
        """Adds one input, and returns PyTorch's tensor for it. None if its shape is not known."""
        example = self._examples.get(name) or self._examples.get(position)
        dtype = example.torch_tensor.dtype if example else self._dtype
        batch_axis = example.batch_axis if example else 0
        tensor = self._builder.add_input(name, self._unknown_shape_error(name, position), batch_axis, dtype_name(dtype))
        if tensor is None:
            return None
        if example is None:
            tensor = self._by_convention(tensor)
        elif not example.sample_shape:
            tensor = shape_ops.squeeze(self._builder, tensor, [-1])
        torch_tensor = _input_values(peek_shape(tensor), dtype, example, self._convention.on_meta)
        self._bindings.bind(torch_tensor, tensor)
        return torch_tensor

    def _by_convention(self, tensor: Tensor) -> Tensor:
        if self._convention.features_last and tensor.rank == 3:
            return shape_ops.transpose(self._builder, tensor)
        if self._convention.scalars and tensor.rank == 2 and tensor.size(1) == 1:
            return shape_ops.squeeze(self._builder, tensor, [1])
        return tensor

    def _unknown_shape_error(self, name: str, position: int) -> SourceError:
        option = f"--input {name}=SHAPE" if len(self._arguments) > 1 else "--input SHAPE"
        hint = f"add {option}, with one sample's sizes joined by x"
        if position > 0:
            hint += f"; or if it is no tensor, --set {name}=VALUE"
        return SourceError(Code.STRUCTURE, f"the shape of the input {name} is not known", hint)


def _tensor_arguments(
    parameters: list[Parameter], requested: Collection[str | int], keywords: Collection[str]
) -> list[_TensorArgument]:
    """Picks the arguments that get a tensor. If all have defaults and none is requested, that is the first."""
    arguments: list[_TensorArgument] = []
    has_skipped_one = False
    for parameter in parameters:
        if parameter.kind is Parameter.VAR_POSITIONAL:
            positions = range(len(arguments), max(len(requested), 1))
            return arguments + [_TensorArgument(_input_name(position), by_keyword=False) for position in positions]
        is_requested = parameter.name in requested or len(arguments) in requested
        is_free = parameter.kind is not Parameter.VAR_KEYWORD and parameter.name not in keywords
        if is_free and (is_requested or parameter.default is Parameter.empty):
            by_keyword = has_skipped_one or parameter.kind is Parameter.KEYWORD_ONLY
            arguments.append(_TensorArgument(parameter.name, by_keyword))
        else:
            has_skipped_one = True
    if parameters and not arguments and parameters[0].name not in keywords:
        return [_TensorArgument(parameters[0].name, by_keyword=False)]
    return arguments


def _input_name(key: str | int) -> str:
    """Names an input that may have only a position: input, input2, input3."""
    if isinstance(key, str):
        return key
    return "input" if key == 0 else f"input{key + 1}"


def _dtype_of_weights(module: Any) -> Any:
    dtypes = (parameter.dtype for parameter in module.parameters() if parameter.is_floating_point())
    return next(dtypes, torch.float32)


def _input_values(shape: Shape, dtype: Any, example: ExampleInput | None, on_meta: bool) -> Any:
    """Makes PyTorch's tensor for an input. On the CPU it has the example's values, or else made-up ones."""
    most_values = _MOST_VALUES_ON_META if on_meta else _MOST_VALUES_ON_CPU
    if prod(shape) > most_values:
        raise SourceError(Code.LIMIT, f"an input of {prod(shape):,} values is too large to run this model on")
    if on_meta:
        return torch.empty(shape, dtype=dtype, device="meta")
    values = example.values_for(shape) if example else None
    if values is not None:
        return values
    if not dtype.is_floating_point:
        return torch.zeros(shape, dtype=dtype)
    return torch.rand(shape, dtype=dtype, generator=torch.Generator().manual_seed(0))


def named_tensors(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Finds the tensors in what `forward` returns, and names each by its keys and positions, as in `boxes.0`."""
    if isinstance(value, torch.Tensor):
        yield name or "output", value
    elif isinstance(value, Mapping):
        for key, member in value.items():
            yield from named_tensors(member, f"{name}.{key}" if name else str(key))
    elif hasattr(value, "_asdict"):
        yield from named_tensors(value._asdict(), name)
    elif is_dataclass(value):
        yield from named_tensors({field.name: getattr(value, field.name) for field in fields(value)}, name)
    elif isinstance(value, list | tuple):
        for position, member in enumerate(value):
            yield from named_tensors(member, f"{name or 'output'}.{position}")
