"""Decides which arguments of `forward` get a tensor, and adds the network's inputs for them."""

from collections.abc import Collection, Mapping, Sequence
from inspect import Parameter
from typing import Any, NamedTuple

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError, UsageError
from ...core.messages import did_you_mean, listed, quoted
from ..operators import shape_ops
from ..operators.tensors import Tensor
from ..operators.traces import TraceBuilder
from .calling import CallingConvention


class _TensorArgument(NamedTuple):
    """A parameter of `forward` that gets one of the network's inputs."""

    name: str
    by_keyword: bool


class ForwardInputs:
    """Makes the arguments of `forward`: a tensor for each that has no default, or that the request gives a shape.

    Inputs that `forward` has no arguments for are packed into its first: a dict if they are named, or else a list.
    """

    def __init__(
        self,
        builder: TraceBuilder,
        parameters: Sequence[Parameter],
        convention: CallingConvention,
        keywords: Mapping[str, object],
    ) -> None:
        """`keywords` are the arguments that are no tensors."""
        self._keywords = dict(keywords)
        self._builder = builder
        self._convention = convention
        self._requested = builder.request.inputs
        self._arguments = _tensor_arguments(parameters, self._requested, keywords)
        self._names = [argument.name for argument in self._arguments]
        matched_keys = {*self._names, *range(len(self._names))}
        self._unmatched_keys = [key for key in self._requested if key not in matched_keys]

    def make_arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Adds the network's inputs, and returns the positional and keyword arguments."""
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
        """Adds one input, and returns what the model gets for it. None if its shape is not known."""
        raise NotImplementedError

    def _by_convention(self, tensor: Tensor) -> Tensor:
        if self._convention.features_last and tensor.rank == 3:
            return shape_ops.transpose(self._builder, tensor)
        if self._convention.scalars and tensor.rank == 2 and tensor.size(1) == 1:
            return shape_ops.squeeze(self._builder, tensor, [1])
        if self._convention.time_first and tensor.rank == 2 and tensor.size(1) != 1:
            self._builder.note(f"{self._builder.name} takes time first, so the batch axis is put after the tokens")
            return shape_ops.transpose(self._builder, tensor)
        return tensor

    def _unknown_shape_error(self, name: str, position: int) -> SourceError:
        option = f"--input {name}=SHAPE" if len(self._arguments) > 1 else "--input SHAPE"
        hint = f"add {option}, with one sample's sizes joined by x, as in 3x224x224"
        if position > 0:
            hint += f"; or if it is no tensor, --set {name}=VALUE"
        subject = "the input" if name == "input" else f"the input {name}"
        return SourceError(Code.STRUCTURE, f"the shape of {subject} is not known", hint)


def _tensor_arguments(
    parameters: Sequence[Parameter], requested: Collection[str | int], keywords: Collection[str]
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
