"""The tensors that go into a model's `forward`, and those that come out."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from math import prod
from typing import Any, NamedTuple

import torch

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.network import Network
from ..operators import (
    shape_ops,
)
from ..operators.tensors import peek_shape
from .tracer import Tracer

_MOST_REAL_VALUES = 2**24  # of an input, when the arithmetic has to be done


class Feeding(NamedTuple):
    """What a shape does not say of how a model takes its inputs."""

    features_last: bool = False  # a sequence is length by channels
    scalars: bool = False  # an input of one value, such as a label or a time step, has the batch axis alone
    packed: bool = False  # all go into the first argument: a dict if they are named, or else a list
    batch: int = 1


def other_feedings(network: Network, feeding: Feeding) -> Iterator[Feeding]:
    """Those that might suit a model that has failed."""
    if not network.inputs:
        return
    if any(node.shape == (1,) for node in network.inputs):
        yield (feeding := feeding._replace(scalars=True))
    # A bare squeeze() drops a batch axis of 1, and statistics of a batch need two samples.
    if any(each.code in ("rank", Code.MODEL_FAILED) for each in network.diagnostics):
        yield feeding._replace(batch=2)


def wants_features_last(network: Network) -> bool:
    """A sequence is given as channels by length. Whether the first layer has taken the length for its features."""
    if not network.failures or network.total().params:
        return False
    mismatch = network.failures[0].error
    lengths = [node.shape[1] for node in network.inputs if len(node.shape) == 2 and node.shape[0] != node.shape[1]]
    return mismatch.code == Code.INPUT_MISMATCH and mismatch.right_value in lengths


def inputs_for(tracer: Tracer, feeding: Feeding) -> tuple[list[Any], dict[str, Any]]:
    """A tensor for each argument of `forward` that has no default, or that the request gives a shape."""
    graph, module, requested = tracer.graph, tracer.twin.module, tracer.graph.request.inputs
    dtype = next((each.dtype for each in module.parameters() if each.is_floating_point()), torch.float32)
    graph.dtype = str(dtype).removeprefix("torch.")
    members = [key if isinstance(key, str) else _numbered(key) for key in requested] if feeding.packed else []
    arguments = dict(_arguments(module, requested))
    tensors = {}
    for name in members or arguments:
        example = f"{name}=3x224x224" if len(arguments) > 1 else "3x224x224"
        missing = SourceError(Code.STRUCTURE, f"the shape of the input {name} is not known", f"add --input {example}")
        if ours := graph.add_input(name, missing):
            if feeding.features_last and ours.rank == 3:
                ours = shape_ops.transpose(graph, ours)
            if feeding.scalars and ours.rank == 2 and ours.size(1) == 1:
                ours = shape_ops.reshape(graph, ours, ours.shape[:1])
            tensors[name] = _sample(peek_shape(ours), dtype, tracer.twin.device)
            tracer.bind(tensors[name], ours)
    if not graph.complete:
        raise AlreadyReported
    if members:
        return [list(tensors.values()) if 0 in requested else tensors], {}
    args = [tensors.pop(name) for name, by_keyword in arguments.items() if not by_keyword]
    return args, tensors


def _arguments(module: Any, requested: Mapping[str | int, object]) -> Iterator[tuple[str, bool]]:
    """The name of each, and whether it has to be passed by keyword."""
    try:
        parameters = list(inspect.signature(module.forward).parameters.values())
    except (TypeError, ValueError):  # TorchScript
        parameters = [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
    count, by_keyword = 0, False
    for each in parameters:
        if each.kind is each.VAR_POSITIONAL:
            yield from ((_numbered(index), False) for index in range(count, len(requested) or 1))
            return
        if each.kind is not each.VAR_KEYWORD and (each.default is each.empty or {each.name, count} & requested.keys()):
            yield each.name, by_keyword or each.kind is each.KEYWORD_ONLY
            count += 1
        else:
            by_keyword = True
    if not count and parameters:  # all have defaults
        yield parameters[0].name, False


def _numbered(index: int) -> str:
    return f"input{index + 1 if index else ''}"


def _sample(shape: tuple[int, ...], dtype: Any, device: str) -> Any:
    if prod(shape) > (2**60 if device == "meta" else _MOST_REAL_VALUES):
        raise SourceError(Code.LIMIT, f"an input of {prod(shape):,} values is too large to run this model on")
    if device == "meta":
        return torch.empty(shape, dtype=dtype, device=device)
    return torch.rand(shape, dtype=dtype, generator=torch.Generator().manual_seed(0))


def named_tensors(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        yield name or "output", value
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from named_tensors(f"{name}.{key}" if name else str(key), each)
    elif hasattr(value, "_asdict"):
        yield from named_tensors(name, value._asdict())
    elif is_dataclass(value):
        yield from named_tensors(name, {each.name: getattr(value, each.name) for each in fields(value)})
    elif isinstance(value, list | tuple):
        for index, each in enumerate(value):
            yield from named_tensors(f"{name or 'output'}.{index}", each)
