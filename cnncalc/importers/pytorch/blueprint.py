"""Builds a network by running a model's twin: on the meta device, or on the CPU if it needs values."""

import gc
import inspect
import io
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import fields, is_dataclass
from math import prod
from typing import Any

import torch

from ...core.builder import Builder
from ...core.diagnostics import Fault, PastLimit, UsageError
from ...core.network import Blueprint, Network, Request
from ..graph import moves
from ..graph.recorder import Graph, Halt
from ..graph.tensors import Tensor
from .models import Model
from .modules import store_weights, watch
from .tracer import Tracer
from .twin import Twin

# The meta device does not always give the strides that the CPU would, which decide whether `view` works.
_WANTS_VALUES = re.compile(r"(\b|_)meta\b|data-dependent|size and stride|and strides", re.IGNORECASE)
_MOST_REAL_VALUES = 2**24  # of an input, when the arithmetic has to be done


class _NeedsValues(Exception):
    pass


class ModuleBlueprint(Blueprint):
    cost = 6
    repairable = False

    def __init__(self, model: Model) -> None:
        self.model = model
        self.source = model.source
        self.paths = model.paths
        self._has_run = False

    def build(self, request: Request) -> Network:
        is_rerun, self._has_run = self._has_run, True
        if is_rerun:
            gc.collect(0)  # the last twin, even where collection is off
        with self.model.running(), _uncollected(), _muted() if is_rerun else nullcontext():
            try:
                return self._build(request, "meta")
            except _NeedsValues:
                with _unfused():
                    return self._build(request, "cpu")

    def _build(self, request: Request, device: str) -> Network:
        graph = Graph(Builder(Network(self.model.name, self.source), request), self.model.places.nowhere)
        outputs = {}
        try:
            module = self.model.make(request.variables, device)
            with suppress(Halt), torch.inference_mode():
                outputs = self._trace(graph, getattr(module, "_orig_mod", module), device)
        except UsageError:
            raise
        except Fault as fault:
            graph.fail(fault)
        except PastLimit as limit:
            graph.builder.abandon(limit)
        graph.at = self.model.places.nowhere
        return graph.finish(outputs)

    def _trace(self, graph: Graph, module: Any, device: str) -> dict[str, Tensor]:
        places = self.model.places
        if device != "meta" and any(each.is_meta for each in module.parameters()):
            message = f"{self.model.name} needs the values of tensors, but its weights are on the meta device"
            raise Fault("model-failed", message, "make it on the CPU")
        if device != "meta" or any(isinstance(each, torch.jit.ScriptModule) for each in module.modules()):
            graph.consulted = None
        twin = Twin(module, device)
        tracer = Tracer(graph, twin, places, sys._getframe())
        args, kwargs = _inputs(tracer, twin.module)
        store_weights(tracer, twin.module)
        watch(tracer, twin.module)
        try:
            with tracer:
                result = twin.module(*args, **kwargs)
        except PastLimit:
            raise
        except (Exception, SystemExit) as error:
            if device == "meta" and _WANTS_VALUES.search(str(error)):
                raise _NeedsValues from None
            group = graph.scopes[-1].group
            raise places.fault(error, group.name if group else "the forward pass") from None
        graph.at = places.nowhere
        outputs = {name: moves.as_output(graph, tracer.ours(each)) for name, each in _named_tensors("", result)}
        if not outputs:
            message = f"{self.model.name}'s forward returns {type(result).__name__}, which holds no tensor"
            raise Fault("model-failed", message, "is a return missing?" if result is None else None)
        if device != "meta":
            graph.note(
                f"{self.model.name} needs values, so it was run on random input; other input may take another path"
            )
        return outputs


def _inputs(tracer: Tracer, module: Any) -> tuple[list[Any], dict[str, Any]]:
    """A tensor for each argument of `forward` that has no default, or that the request gives a shape."""
    graph, requested = tracer.graph, tracer.graph.builder.request.inputs
    dtype = next((each.dtype for each in module.parameters() if each.is_floating_point()), torch.float32)
    args, kwargs = [], {}
    arguments = list(_arguments(module, requested))
    for name, by_keyword in arguments:
        example = f"{name}=3x224x224" if len(arguments) > 1 else "3x224x224"
        missing = Fault("structure", f"the shape of the input {name} is not known", f"add --input {example}")
        if ours := graph.input(name, missing):
            tensor = _sample(ours.shape, dtype, tracer.twin.device)
            tracer.bind(tensor, ours)
            kwargs.update({name: tensor}) if by_keyword else args.append(tensor)
    if not graph.network.complete:
        raise Halt
    return args, kwargs


def _arguments(module: Any, requested: Mapping[str | int, object]) -> Iterator[tuple[str, bool]]:
    """The name of each, and whether it has to be passed by keyword."""
    try:
        parameters = list(inspect.signature(module.forward).parameters.values())
    except (TypeError, ValueError):  # TorchScript
        parameters = [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
    count, by_keyword = 0, False
    for each in parameters:
        if each.kind is each.VAR_POSITIONAL:
            yield from ((f"input{index + 1 if index else ''}", False) for index in range(count, len(requested) or 1))
            return
        if each.kind is not each.VAR_KEYWORD and (each.default is each.empty or {each.name, count} & requested.keys()):
            yield each.name, by_keyword or each.kind is each.KEYWORD_ONLY
            count += 1
        else:
            by_keyword = True
    if not count and parameters:  # all have defaults
        yield parameters[0].name, False


def _sample(shape: tuple[int, ...], dtype: Any, device: str) -> Any:
    if prod(shape) > (2**60 if device == "meta" else _MOST_REAL_VALUES):
        raise Fault("limit", f"an input of {prod(shape):,} values is too large to run this model on")
    if device == "meta":
        return torch.empty(shape, dtype=dtype, device=device)
    return torch.rand(shape, dtype=dtype, generator=torch.Generator().manual_seed(0))


def _named_tensors(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        yield name or "output", value
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from _named_tensors(f"{name}.{key}" if name else str(key), each)
    elif hasattr(value, "_asdict"):
        yield from _named_tensors(name, value._asdict())
    elif is_dataclass(value):
        yield from _named_tensors(name, {each.name: getattr(value, each.name) for each in fields(value)})
    elif isinstance(value, list | tuple):
        for index, each in enumerate(value):
            yield from _named_tensors(f"{name or 'output'}.{index}", each)


@contextmanager
def _muted() -> Iterator[None]:
    """A search builds a model hundreds of times, and what it prints is worth reading once."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


@contextmanager
def _uncollected() -> Iterator[None]:
    """A twin that lived through collections would set off full ones, which walk all of PyTorch's objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _unfused() -> Iterator[None]:
    """On the CPU, PyTorch would run a whole transformer layer as one operator."""
    was_enabled = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_enabled)
