"""Gives the model the result of an operator, with as little work as the device allows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch

from ..operators.tensors import Tensor, peek_shape
from .schemas import OperatorSchema


def torch_tensors_in(value: Any) -> Iterator[Any]:
    """Finds PyTorch's tensors in a value, and in its lists and tuples at any depth."""
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for member in value:
            yield from torch_tensors_in(member)


def map_torch_tensors(function: Callable[[Any], Any], values: Iterable[Any]) -> list[Any]:
    """Applies a function to PyTorch's tensors among an operator's arguments, and keeps the other values."""
    mapped = []
    for value in values:
        if isinstance(value, torch.Tensor):
            mapped.append(function(value))
        elif type(value) is list:
            mapped.append(map_torch_tensors(function, value))
        else:
            mapped.append(value)
    return mapped


def empty_like_tensor(tensor: Tensor, dtype: Any) -> Any:
    """Makes PyTorch's tensor, on the meta device, for a result whose shape a layer has worked out."""
    return torch.empty(peek_shape(tensor), dtype=dtype, device="meta")


class OperatorRunner:
    """Runs operators in PyTorch. Constants that the model makes keep their values until they meet a meta tensor."""

    def __init__(self, on_meta: bool) -> None:
        self.on_meta = on_meta
        # Most meta kernels are written in Python and are slow, while a model repeats the same few calls.
        self._result_layouts: dict[object, Any] = {}

    def run(self, operator: OperatorSchema, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if not self.on_meta:
            return operator.function(*args, **kwargs)
        are_on_meta = [torch_tensor.is_meta for torch_tensor in torch_tensors_in([*args, *kwargs.values()])]
        if not any(are_on_meta):
            return operator.function(*args, **kwargs)
        if not all(are_on_meta):
            return _run_on_mixed_devices(operator, args, kwargs)
        if operator.mutates or operator.is_view:
            return operator.function(*args, **kwargs)
        return self._run_cached(operator, args, kwargs)

    def _run_cached(self, operator: OperatorSchema, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        key = (operator, *map(_cache_key, args), *kwargs, *map(_cache_key, kwargs.values()))
        if key in self._result_layouts:
            shape, strides, dtype = self._result_layouts[key]
            return torch.empty_strided(shape, strides, dtype=dtype, device="meta")
        result = operator.function(*args, **kwargs)
        if isinstance(result, torch.Tensor) and result.is_meta:
            self._result_layouts[key] = _layout_of(result)
        return result


def _run_on_mixed_devices(operator: OperatorSchema, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Moves the operands that have values to the meta device, and runs the operator there."""
    first = args[0]

    def to_meta(torch_tensor: Any) -> Any:
        is_scalar_operand = torch_tensor.dim() == 0 and torch_tensor is not first  # which any device takes
        return torch_tensor if is_scalar_operand else torch_tensor.to("meta")

    # An index may keep its values, and a mask has to, for the result to have a shape.
    is_indexing = operator.name in ("index", "index_put") and first.is_meta
    if not is_indexing:
        args = map_torch_tensors(to_meta, args)
    result = operator.function(*args, **kwargs)
    if operator.mutates and result is args[0]:
        return first
    return result


def _layout_of(torch_tensor: Any) -> tuple[Any, ...]:
    return torch_tensor.shape, torch_tensor.stride(), torch_tensor.dtype


def _cache_key(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return _layout_of(value)
    if type(value) is list:
        return tuple(map(_cache_key, value))
    return type(value), value
