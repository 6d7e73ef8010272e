"""Builds a network by running a model's twin: on the meta device, or on the CPU if it needs values."""

import gc
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from math import prod
from typing import Any

import torch

from ...core.blueprint import Blueprint, Outputs
from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import LimitError, SourceError, UsageError
from ...core.network import Network
from ...core.request import Request
from ...layers.imported.stated import BatchReshape
from ..operators import (
    views,
)
from ..operators.builder import GraphWording
from ..operators.passes import mixes_samples, to_one_sample
from ..operators.tensors import Tensor
from ..operators.traces import TraceBuilder
from .devices import InForward
from .forward import Feeding, inputs_for, named_tensors, other_feedings, wants_features_last
from .models import Model
from .modules import settle_strays, store_weights, watch
from .sizes import can_be_heard
from .tracer import Tracer
from .twin import Twin

# The meta device does not always give the strides that the CPU would, which decide whether `view` works.
_WANTS_VALUES = re.compile(r"(\b|_)meta\b|data-dependent|size and stride|and strides|__format__", re.IGNORECASE)


class _NeedsValues(Exception):
    pass


class ModuleBlueprint(Blueprint):
    cost = 6

    def __init__(self, model: Model) -> None:
        self.model = model
        self.name = model.name
        self.source = model.source
        self.paths = model.paths
        self._has_run = False
        self._named: list[str] = []  # inputs that were asked for by name, which a search then asks for by position

    def build(self, request: Request) -> Network:
        is_rerun, self._has_run = self._has_run, True
        if is_rerun:
            gc.collect(0)  # the last twin, even where collection is off
        if list(request.inputs) == list(range(len(self._named))):
            request = request._replace(inputs=dict(zip(self._named, request.inputs.values())))
        with self.model.running(), _uncollected(), _unfused(), _muted() if is_rerun else nullcontext():
            try:
                network = self._fed(request, Feeding())
            except UsageError:  # forward has no arguments for these inputs
                network = self._fed(request, Feeding(packed=True))
                if not network.nodes:
                    raise
        if any(isinstance(key, str) for key in request.inputs):
            self._named = [node.name for node in network.inputs]
        return network

    def _fed(self, request: Request, feeding: Feeding) -> Network:
        network = self._on_a_device(request, feeding)
        if wants_features_last(network):
            feeding = feeding._replace(features_last=True)
            network = self._on_a_device(request, feeding)
        for other in () if network.complete else other_feedings(network, feeding):
            with _muted():
                attempt = self._on_a_device(request, other)
            if attempt.complete:
                return attempt
        return network

    def _on_a_device(self, request: Request, feeding: Feeding) -> Network:
        try:
            return self._build(request, "meta", feeding)
        except _NeedsValues:
            return self._build(request, "cpu", feeding)

    def _build(self, request: Request, device: str, feeding: Feeding) -> Network:
        graph = TraceBuilder(self.model.name, self.source, request, GraphWording())
        graph.at = self.model.places.nowhere
        graph.batch_size = feeding.batch

        def add_layers(_: Builder) -> Outputs:
            outputs = {}
            try:
                module = self.model.make(request.variables, device)
                with torch.inference_mode():
                    outputs = self._trace(graph, getattr(module, "_orig_mod", module), device, feeding)
            except UsageError:
                raise
            except SourceError as fault:
                graph.report_error(fault)
            graph.at = self.model.places.nowhere
            if feeding.batch > 1:
                graph.note(f"{self.name} fails on a batch of 1, so it was run on 2; the figures are for one sample")
            if graph.complete:
                graph.group = None
                graph.add_unused_weights()
            return {name: tensor.node for name, tensor in outputs.items()}

        network = self.run_build(graph, add_layers)
        if mixes_samples(network, feeding.batch):
            return replace(network, complete=False)
        return to_one_sample(network, feeding.batch)

    def _trace(self, graph: TraceBuilder, module: Any, device: str, feeding: Feeding) -> dict[str, Tensor]:
        places = self.model.places
        if device != "meta" and any(each.is_meta for each in module.parameters()):
            message = f"{self.model.name} needs the values of tensors, but its weights are on the meta device"
            raise SourceError(Code.MODEL_FAILED, message, "make it on the CPU")
        if device != "meta" or not all(map(can_be_heard, module.modules())):
            graph.sees_all_size_reads = False
        twin = Twin(module, device)
        tracer = Tracer(graph, twin, places, sys._getframe())
        args, kwargs = inputs_for(tracer, feeding)
        store_weights(tracer, twin.module)
        watch(tracer, twin.module)
        try:
            with tracer, InForward():
                result = twin.module(*args, **kwargs)
        except (SourceError, LimitError):
            raise
        except (Exception, SystemExit) as error:
            if device == "meta" and _WANTS_VALUES.search(str(error)):
                raise _NeedsValues from None
            group = graph.group
            raise places.fault(error, group.name if group else "the forward pass") from None
        graph.at = places.nowhere
        settle_strays(tracer, twin.module)
        outputs = {name: views.as_output(graph, tracer.ours(each)) for name, each in named_tensors("", result)}
        if not outputs:
            message = f"{self.model.name}'s forward returns {type(result).__name__}, which holds no tensor"
            raise SourceError(Code.MODEL_FAILED, message, "is a return missing?" if result is None else None)
        for output in outputs.values():
            _note_split_samples(graph, output)
        if device != "meta":
            graph.note(
                f"{self.model.name} needs values, so it was run on random input; other input may take another path"
            )
        return outputs


def _note_split_samples(graph: TraceBuilder, output: Tensor) -> None:
    """`view(-1, n)` with too small an n runs, and the slip shows only when the loss meets the labels."""
    node = output.node
    if not node or not output.rank or output.size(0) == graph.batch_size:
        return
    while node.inputs:
        source = node.inputs[0]
        is_split = (
            isinstance(node.layer, BatchReshape)
            and node.batch_multiplier == output.size(0)
            and source.batch_multiplier == graph.batch_size
        )
        if (
            is_split
            and len(node.outcome.shape) == 1 < len(source.outcome.shape)
            and node.outcome.shape[0] != source.outcome.shape[-1]
        ):
            message = (
                f"a reshape cuts the {prod(source.outcome.shape)} values of {graph.label(source)} "
                f"into {node.batch_multiplier // graph.batch_size} "
                f"rows of {node.outcome.shape[0]}, which the layers after it take for separate samples"
            )
            hint = f"to keep samples whole, use flatten(1), and {prod(source.outcome.shape)} features in the next layer"
            graph.report(Diagnostic(Code.ASSUMED, message, hint, node.at))
        node = source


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
    """PyTorch would run a whole transformer layer as one operator, and read its mask's values first."""
    was_enabled = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_enabled)
