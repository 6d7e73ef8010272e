"""The table for PyTorch, and how it builds a model's network."""

from collections.abc import Collection
from functools import partial

from ....core.blueprint import Outputs
from ....core.errors import SourceError, UsageError
from ....core.network import Network
from ....core.node import Node
from ....core.request import Request
from ....core.spans import SourceFile, Span
from ...operators.traces import TraceBuilder
from ...pytorch.axes import Shapes, settle_axes, with_order_hint
from ...pytorch.calling import CallingConvention, TrialRun, run_until_complete, trial_for_one_sample
from ...pytorch.input_hints import with_working_shape
from ...pytorch.wording import PyTorchWording
from ..evaluator.runtime import Runtime
from ..evaluator.values import CannotFollow, Class, Instance, Keywords, Module, Unknown
from ..framework import BuildJob, Framework
from .context import TorchContext
from .error_lines import with_errors_at_constructors
from .forward_pass import ForwardPass, forward_parameters
from .libraries.table import SOURCE_PACKAGES, library_module, replaced_members
from .namespaces import add_basic_classes, torch_module
from .nn.members import CHILDREN, PARAMETERS, named_modules, named_weights
from .own_input import find_own_input, likely_input_shapes


class PyTorchFramework(Framework):
    """Stands for PyTorch and the packages around it."""

    wording = PyTorchWording()
    settles_axes = True
    runs_in = "torch"
    source_packages = SOURCE_PACKAGES

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.context = TorchContext(runtime, self.mark_used, lambda name: self.import_library(name))
        add_basic_classes(self.context)

    def module(self, name: str) -> Module | None:
        return torch_module(self.context, name) or library_module(self.context, name)

    def replaced_members(self, name: str) -> Keywords:
        return replaced_members(self.context, name)

    def is_model_class(self, cls: Class) -> bool:
        return self.context.classes["Module"] in cls.mro and not any(
            base.name.endswith(("Loss", "_loss")) for base in cls.mro
        )

    def is_model(self, instance: Instance) -> bool:
        """Takes any module with children or weights, other than a loss or a list of layers."""
        if not self.is_model_class(instance.cls) or instance.cls.name in ("ModuleList", "ModuleDict"):
            return False
        attributes = instance.attributes
        if CHILDREN not in attributes or instance.cls.name == "Sequential":  # a script may be about to fill it
            return True
        is_in_doubt = self.runtime.changes.current(instance) is not instance
        has_unknown_part = any(isinstance(value, Unknown) and not value.is_data for value in attributes.values())
        return bool(attributes[CHILDREN] or attributes[PARAMETERS]) or is_in_doubt or has_unknown_part

    def can_build(self, instance: Instance) -> bool:
        return self.context.classes["Module"] in instance.cls.mro

    def is_preprocessing(self, model: Instance) -> bool:
        """Takes a `Sequential` that has layers, and nothing to learn."""
        if model.cls.name != "Sequential" or not model.attributes.get(CHILDREN, {}):
            return False
        return self._parameters_of(model) == []

    def is_single_layer(self, model: Instance) -> bool:
        return model.cls.at is None and model.cls.name != "Sequential" and not model.attributes.get(CHILDREN)

    def may_be_accessory(self, model: Instance) -> bool:
        if self.is_single_layer(model):
            return True
        parameters = self._parameters_of(model)
        return parameters is not None and not any(parameter.state.requires_grad for parameter in parameters)

    def _parameters_of(self, model: Instance) -> list[Instance] | None:
        """Lists the parameters of a module and its parts. Gives None if it may have others."""
        try:
            modules = named_modules(self.context, model)
            return [weight for _, weight in named_weights(self.context, modules, PARAMETERS)]
        except (CannotFollow, SourceError):
            return None

    def forward_parameters(self, model: Instance) -> Collection[str]:
        return [parameter.name for parameter in forward_parameters(model)]

    def build(self, model: Instance, job: BuildJob) -> Network:
        return _ForwardPasses(self, model, job).build()

    def release(self) -> None:
        for module in self.context.module_names:
            module.attributes.clear()
        self.context.builder = None

    def build_for_batch(self, model: Instance, job: BuildJob, batch_size: int) -> Network | None:
        passes = _ForwardPasses(self, model, job)
        network = passes.build()
        return passes.repeat_for_batch(network, batch_size) if network.complete else None


def _raise(error: SourceError, builder: TraceBuilder) -> Outputs:
    raise error


class _ForwardPasses:
    """The forward passes of one build. Each but the first needs a fresh model."""

    def __init__(self, framework: PyTorchFramework, model: Instance, job: BuildJob) -> None:
        self._framework = framework
        self._model = model
        self._job = job
        self._is_fresh = True
        self._calls: dict[tuple[Node, ...], tuple[Request, CallingConvention]] = {}  # by the inputs of each network

    def build(self) -> Network:
        request = self._job.request
        try:
            if not request.inputs:
                return self._on_own_input(request)
            if not request.written:
                return self._until_complete(request).network
            return self._as_written(request)
        except UsageError:
            raise
        except SourceError as error:
            error.at = error.at or Span(SourceFile("--input"))
            return self._job.run(self._new_builder(request), partial(_raise, error))

    def _as_written(self, request: Request) -> Network:
        def run_on(shapes: Shapes) -> TrialRun:
            return self._until_complete(request._replace(inputs=shapes))

        _, network = settle_axes(request, run_on)
        return network if request.edit else with_order_hint(request, network, run_on)

    def repeat_for_batch(self, network: Network, batch_size: int) -> Network:
        """Makes the pass that gave a network again, with another number of samples."""
        request, convention = self._calls[tuple(network.inputs)]
        return self._run(request, convention._replace(batch_size=batch_size)).network

    def _new_builder(self, request: Request) -> TraceBuilder:
        return TraceBuilder(self._job.name, self._job.source, request, self._framework.wording)

    def _until_complete(self, request: Request) -> TrialRun:
        return run_until_complete(partial(self._run, request))

    def _run(self, request: Request, convention: CallingConvention) -> TrialRun:
        if not self._is_fresh:
            framework, self._model = self._job.fresh()
            assert isinstance(framework, PyTorchFramework)
            self._framework = framework
        self._is_fresh = False
        builder = self._new_builder(request)
        forward_pass = ForwardPass(self._framework.context, self._model, convention, self._job.arguments)
        network = self._job.run(builder, forward_pass.add_layers)
        network = with_errors_at_constructors(network, self._framework.context.module_names)
        trial = trial_for_one_sample(network, convention, builder.has_unbatched_convolution)
        if not trial.mixes_samples:
            self._calls[tuple(trial.network.inputs)] = request, convention
        return trial

    def _on_own_input(self, request: Request) -> Network:
        """Builds the network for the input that the file gives the model, or else the error that asks for one."""
        clue = find_own_input(self._framework.context, self._model)
        if clue is None or clue.shapes is None:
            return self._with_input_hint(request)
        self._job.input_came_from(clue.origin, clue.at)
        request = request.with_inputs(dict(enumerate(clue.shapes)))
        trial = self._until_complete(request)
        if clue.batch_size is None:
            return trial.network
        if trial.has_unbatched_convolution and len(clue.shapes) == 1:  # the example's first axis is its channels
            unbatched = self._until_complete(request.with_inputs({0: (clue.batch_size, *clue.shapes[0])}))
            if unbatched.network.complete and not trial.network.complete:
                return unbatched.network
        if not trial.network.complete and clue.batch_size > 1:  # the model may be written for that size of batch
            batched = self._run(request, CallingConvention(batch_size=clue.batch_size))
            if batched.network.complete and not batched.mixes_samples:
                return batched.network
        return trial.network

    def _with_input_hint(self, request: Request) -> Network:
        """Builds the error that asks for an input. It names a shape that works, if one can be guessed."""
        network = self._until_complete(request).network
        if not network.lacks_only_input:
            return network
        shapes = likely_input_shapes(self._framework.context, self._model)
        return with_working_shape(network, shapes, lambda shape: self._until_complete(request.with_inputs({0: shape})))
