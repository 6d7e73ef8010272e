"""The tensors that go into a model's `forward`, and those that come out."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from math import prod
from typing import Any

import torch

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import Shape
from ..operators import shape_ops
from ..operators.tensors import peek_shape
from .bindings import TensorBindings, dtype_name
from .calling import CallingConvention
from .examples import ExampleInput, Examples
from .inputs import ForwardInputs
from .variables import forward_parameters

_MOST_VALUES_ON_META = 2**60  # PyTorch counts a tensor's bytes in 64 bits
_MOST_VALUES_ON_CPU = 2**24  # where the arithmetic has to be done


class ForwardCall(ForwardInputs):
    """Makes the arguments of `forward` out of PyTorch's tensors."""

    def __init__(
        self,
        bindings: TensorBindings,
        module: Any,
        convention: CallingConvention,
        examples: Examples,
        keywords: Mapping[str, object],
    ) -> None:
        super().__init__(bindings.builder, forward_parameters(module), convention, keywords)
        self._examples = examples
        self._bindings = bindings
        self._dtype = _dtype_of_weights(module)
        self._builder.dtype = dtype_name(self._dtype)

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
