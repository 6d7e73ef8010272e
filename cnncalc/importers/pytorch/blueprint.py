"""Builds a network by running a model's twin: on the meta device, or on the CPU if it needs values."""

import gc
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from typing import Any

import torch

from ...core.builder import Builder
from ...core.diagnostics import Fault, PastLimit, UsageError
from ...core.network import Blueprint, Network, Request
from ..graph import moves
from ..graph.recorder import Graph, Halt
from ..graph.tensors import Tensor
from .forward import inputs_for, named_tensors
from .models import Model
from .modules import store_weights, watch
from .tracer import Tracer
from .twin import Twin

# The meta device does not always give the strides that the CPU would, which decide whether `view` works.
_WANTS_VALUES = re.compile(r"(\b|_)meta\b|data-dependent|size and stride|and strides", re.IGNORECASE)


class _NeedsValues(Exception):
    pass


class ModuleBlueprint(Blueprint):
    cost = 6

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
            network = self._on_a_device(request, False)
            return self._on_a_device(request, True) if _wants_features_last(network) else network

    def _on_a_device(self, request: Request, features_last: bool) -> Network:
        try:
            return self._build(request, "meta", features_last)
        except _NeedsValues:
            with _unfused():
                return self._build(request, "cpu", features_last)

    def _build(self, request: Request, device: str, features_last: bool) -> Network:
        graph = Graph(Builder(Network(self.model.name, self.source), request), self.model.places.nowhere)
        outputs = {}
        try:
            module = self.model.make(request.variables, device)
            with suppress(Halt), torch.inference_mode():
                outputs = self._trace(graph, getattr(module, "_orig_mod", module), device, features_last)
        except UsageError:
            raise
        except Fault as fault:
            graph.fail(fault)
        except PastLimit as limit:
            graph.builder.abandon(limit)
        graph.at = self.model.places.nowhere
        return graph.finish(outputs)

    def _trace(self, graph: Graph, module: Any, device: str, features_last: bool) -> dict[str, Tensor]:
        places = self.model.places
        if device != "meta" and any(each.is_meta for each in module.parameters()):
            message = f"{self.model.name} needs the values of tensors, but its weights are on the meta device"
            raise Fault("model-failed", message, "make it on the CPU")
        if device != "meta" or any(isinstance(each, torch.jit.ScriptModule) for each in module.modules()):
            graph.consulted = None
        twin = Twin(module, device)
        tracer = Tracer(graph, twin, places, sys._getframe())
        args, kwargs = inputs_for(tracer, features_last)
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
        outputs = {name: moves.as_output(graph, tracer.ours(each)) for name, each in named_tensors("", result)}
        if not outputs:
            message = f"{self.model.name}'s forward returns {type(result).__name__}, which holds no tensor"
            raise Fault("model-failed", message, "is a return missing?" if result is None else None)
        if device != "meta":
            graph.note(
                f"{self.model.name} needs values, so it was run on random input; other input may take another path"
            )
        return outputs


def _wants_features_last(network: Network) -> bool:
    """A sequence is given as channels by length. Whether the first layer has taken the length for its features."""
    if not network.failures or any(node.params for node in network.nodes):
        return False
    mismatch = network.failures[0].mismatch
    lengths = [node.shape[1] for node in network.inputs if len(node.shape) == 2 and node.shape[0] != node.shape[1]]
    return mismatch.code == "input-mismatch" and mismatch.fix in lengths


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
