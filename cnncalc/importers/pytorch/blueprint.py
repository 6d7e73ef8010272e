"""Builds a network by running a copy of a model under the tracer."""

import gc
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

import torch

from ...core.blueprint import Blueprint, Outputs
from ...core.codes import Code
from ...core.errors import LimitError, SourceError, UsageError
from ...core.network import Network
from ...core.request import Request
from ..operators import views
from ..operators.passes import mixes_samples, to_one_sample
from ..operators.tensors import Tensor
from ..operators.traces import TraceBuilder
from .calling import CallingConvention, TrialRun, run_until_complete
from .devices import InForward
from .forward import ForwardCall, named_tensors
from .models import Model
from .module_copy import ModuleCopy
from .modules import watch_modules
from .notes import note_split_samples
from .size_tracking import can_track_sizes
from .tracer import Tracer
from .wording import PyTorchWording

# How PyTorch says that the meta device will not do. Its strides, which decide whether `view` works, may differ too.
_NEEDS_VALUES = re.compile(r"(\b|_)meta\b|data-dependent|size and stride|and strides|__format__", re.IGNORECASE)


class ModuleBlueprint(Blueprint):
    """A PyTorch model, which is run again for each build."""

    wording = PyTorchWording()
    cost = 6

    def __init__(self, model: Model) -> None:
        self.model = model
        self.name = model.name
        self.source = model.source
        self.paths = model.paths
        self._has_run = False
        self._input_names: list[str] = []  # if the user gave them by name

    def build(self, request: Request) -> Network:
        request = self._with_input_names(request)
        with self.model.running(), _without_garbage_collection(), _without_fused_transformers():
            network = self._build_as_requested(request)
        if any(isinstance(key, str) for key in request.inputs):
            self._input_names = [node.name for node in network.inputs]
        return network

    def _with_input_names(self, request: Request) -> Request:
        """Restores the inputs' names, which may be keys of a dict, in a size search's request by position."""
        is_by_position = list(request.inputs) == list(range(len(self._input_names)))
        if request.written or not is_by_position:
            return request
        return request.with_inputs(dict(zip(self._input_names, request.inputs.values())))

    def _build_as_requested(self, request: Request) -> Network:
        is_rebuild = self._has_run
        self._has_run = True
        if is_rebuild:
            gc.collect(0)  # frees the last copy of the module, even where collection is off
        with _muted() if is_rebuild else nullcontext():
            return run_until_complete(partial(self._run, request))

    def _run(self, request: Request, convention: CallingConvention) -> TrialRun:
        builder = TraceBuilder(self.name, self.source, request, self.wording)
        model_run = _ModelRun(self.model, convention)
        is_adjusted = convention != CallingConvention(on_meta=convention.on_meta)
        with _muted() if is_adjusted else nullcontext():
            network = self.run_build(builder, model_run.add_layers)
        if model_run.needs_values:
            return TrialRun(network, needs_values=True)
        if mixes_samples(network, convention.batch_size):
            return TrialRun(network, mixes_samples=True)
        return TrialRun(to_one_sample(network, convention.batch_size))


class _ModelRun:
    """One forward pass of a model."""

    def __init__(self, model: Model, convention: CallingConvention) -> None:
        self.model = model
        self.convention = convention
        self.needs_values = False

    def add_layers(self, builder: TraceBuilder) -> Outputs:
        builder.at = self.model.locator.whole_source
        builder.batch_size = self.convention.batch_size
        outputs = {}
        try:
            outputs = self._trace(builder)
        except UsageError:
            raise
        except SourceError as error:
            builder.report_error(error)
        builder.at = self.model.locator.whole_source
        if builder.batch_size > 1:
            builder.note(f"{builder.name} fails on a batch of 1, so it was run on 2; the figures are for one sample")
        if builder.complete:
            builder.group = None
            builder.add_unused_weights()
        return {name: tensor.node for name, tensor in outputs.items()}

    def _trace(self, builder: TraceBuilder) -> dict[str, Tensor]:
        module = self.model.make(builder.request.variables, self.convention.device)
        module = getattr(module, "_orig_mod", module)  # inside the wrapper of torch.compile
        self._check_has_values(module)
        if not self.convention.on_meta or not all(map(can_track_sizes, module.modules())):
            builder.sees_all_size_reads = False
        with torch.inference_mode():
            module_copy = ModuleCopy(module, self.convention.device)
            tracer = Tracer(builder, module_copy, self.model.locator, outermost_frame=sys._getframe())
            result = self._call_forward(tracer, module_copy.module)
            builder.at = self.model.locator.whole_source
            tracer.bindings.settle_unregistered_parameters()
            return self._outputs(tracer, result)

    def _check_has_values(self, module: Any) -> None:
        if not self.convention.on_meta and any(parameter.is_meta for parameter in module.parameters()):
            message = f"{self.model.name} needs the values of tensors, but its weights are on the meta device"
            raise SourceError(Code.MODEL_FAILED, message, "make it on the CPU")

    def _call_forward(self, tracer: Tracer, module: Any) -> Any:
        call = ForwardCall(tracer.bindings, module, self.convention)
        args, kwargs = call.make_arguments()
        tracer.bindings.register_weights()
        watch_modules(tracer, module)
        try:
            with tracer, InForward():
                return module(*args, **kwargs)
        except (SourceError, LimitError):
            raise
        except (Exception, SystemExit) as error:
            self.needs_values = self.convention.on_meta and _NEEDS_VALUES.search(str(error)) is not None
            group = tracer.builder.group
            raise self.model.locator.error_for(error, group.name if group else "the forward pass") from None
        finally:
            if not self.needs_values:
                call.check_packed_inputs_were_read()

    def _outputs(self, tracer: Tracer, result: Any) -> dict[str, Tensor]:
        builder = tracer.builder
        outputs = {}
        for name, torch_tensor in named_tensors(result):
            outputs[name] = views.as_output(builder, tracer.bindings.look_up(torch_tensor))
        if not outputs:
            message = f"{builder.name}'s forward returns {type(result).__name__}, which holds no tensor"
            raise SourceError(Code.MODEL_FAILED, message, "is a return missing?" if result is None else None)
        for output in outputs.values():
            note_split_samples(builder, output)
        if not self.convention.on_meta:
            builder.note(
                f"{builder.name} needs values, so it was run on random input; other input may take another path"
            )
        return outputs


@contextmanager
def _muted() -> Iterator[None]:
    """Discards what a model prints. A search runs it hundreds of times, and that is worth reading once."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Pauses the collector. A copy that survived collections would set off full ones, which walk all of PyTorch."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _without_fused_transformers() -> Iterator[None]:
    """Turns off the fast path that runs a whole transformer layer as one operator, and reads its mask's values."""
    was_enabled = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_enabled)
