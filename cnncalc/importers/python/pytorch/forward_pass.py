"""Follows one forward pass of a model, and adds its layers to a network."""

from collections.abc import Iterator
from functools import partial
from inspect import Parameter

from ....core.blueprint import Outputs
from ....core.codes import Code
from ....core.dtypes import DEFAULT_DTYPE, is_floating_point
from ....core.errors import SourceError, UsageError
from ....core.node import Node
from ...operators import views
from ...operators.traces import TraceBuilder
from ...pytorch.calling import CallingConvention
from ...pytorch.conventions import kind_of_buffer
from ...pytorch.gradients import note_frozen_parameters
from ...pytorch.inputs import ForwardInputs
from ...pytorch.notes import count_as_buffers, note_split_samples
from ...pytorch.references import VariableWatcher
from ..evaluator.operations import known_now
from ..evaluator.values import CannotFollow, Instance, Keywords, PythonFunction, Value
from .calls import not_followed
from .context import TorchContext
from .nn.calling import grouping_forward
from .nn.containers import WRAPPERS
from .nn.members import BUFFERS, PARAMETERS, dotted, named_modules, named_weights, registry
from .tensor_state import is_tensor


def forward_parameters(model: Instance) -> list[Parameter]:
    """Lists the parameters of a model's `forward`, without `self`."""
    forward = model.cls.find("forward")
    if not isinstance(forward, PythonFunction):
        is_wrapper = model.cls.name in WRAPPERS
        return [Parameter("input", Parameter.VAR_POSITIONAL if is_wrapper else Parameter.POSITIONAL_OR_KEYWORD)]
    declared = forward.parameters
    groups = (
        (Parameter.POSITIONAL_OR_KEYWORD, [*declared.posonlyargs, *declared.args][1:]),
        (Parameter.VAR_POSITIONAL, [declared.vararg] if declared.vararg else []),
        (Parameter.KEYWORD_ONLY, declared.kwonlyargs),
        (Parameter.VAR_KEYWORD, [declared.kwarg] if declared.kwarg else []),
    )
    parameters = []
    for kind, arguments in groups:
        for argument in arguments:
            default = None if argument.arg in forward.defaults else Parameter.empty
            parameters.append(Parameter(argument.arg, kind, default=default))
    return parameters


class _ReadInputs(ForwardInputs):
    """Makes the arguments of `forward` out of the table's tensors."""

    def __init__(
        self, context: TorchContext, model: Instance, convention: CallingConvention, keywords: Keywords
    ) -> None:
        assert context.builder is not None
        super().__init__(context.builder, forward_parameters(model), convention, keywords)
        self._context = context

    def _add_input(self, name: str, position: int) -> Value:
        tensor = self._builder.add_input(name, self._unknown_shape_error(name, position), 0, self._builder.dtype)
        if tensor is None:
            return None
        return self._context.new_tensor(self._by_convention(tensor))


def _node_of(value: Value) -> Node | None:
    return value.state.tensor.node if is_tensor(value) else None


class ForwardPass:
    """One forward pass of a model that has had none."""

    def __init__(
        self, context: TorchContext, model: Instance, convention: CallingConvention, keywords: Keywords
    ) -> None:
        self._context = context
        self._model = model
        self._convention = convention
        self._keywords = keywords

    def add_layers(self, builder: TraceBuilder) -> Outputs:
        whole_source = builder.at
        builder.batch_size = self._convention.batch_size
        # Either calls any `train` of the user's.
        self._context.runtime.call_method(self._model, "train" if builder.request.training else "eval")
        self._context.builder = builder
        self._register_weights(builder)
        self._context.runtime.attribute_wrappers["forward"] = partial(grouping_forward, self._context)
        classes = {module.cls for module in self._context.module_names}
        builder.depends_on_mode = any(isinstance(cls.find("train"), PythonFunction) for cls in classes)
        note_frozen_parameters(builder)
        if builder.request.training:
            self._context.variable_watcher = VariableWatcher(builder, _node_of)
        try:
            result = self._call_forward()
        except UsageError:
            raise
        except SourceError as error:
            self._check_all_was_followed()
            builder.report_error(error)
            return {}
        self._context.watch_variables()
        builder.at = whole_source
        builder.group = None
        self._check_all_was_followed()
        outputs = self._outputs(builder, result)
        if builder.batch_size > 1:
            message = f"{builder.name} fails on a batch of 1, so it was given {builder.batch_size}"
            builder.note(f"{message}; the figures are for one sample")
        if builder.complete:
            self._settle_weights(builder)
            builder.add_unused_weights()
        return outputs

    def _register_weights(self, builder: TraceBuilder) -> None:
        context = self._context
        context.module_names = named_modules(context, self._model)
        for module, module_name in context.module_names.items():
            prefix = dotted(module_name, "")
            for kind in (PARAMETERS, BUFFERS):
                for name, weight in registry(context, module, kind).items():
                    if weight is None:
                        continue
                    state = known_now(context.runtime, weight).state
                    if not state.is_lazy and not state.is_registered:
                        weight_kind = "parameter" if kind == PARAMETERS else kind_of_buffer(name)
                        context.register(state, prefix + name, weight_kind)
        dtypes = (weight.dtype for weight in builder.model_weights if weight.kind == "parameter")
        builder.dtype = next(filter(is_floating_point, dtypes), DEFAULT_DTYPE)

    def _call_forward(self) -> Value:
        runtime = self._context.runtime
        inputs = _ReadInputs(self._context, self._model, self._convention, self._keywords)
        args, kwargs = inputs.make_arguments()
        old_doubts = set(runtime.changes.doubts)
        runtime.node = None
        try:
            return runtime.call(self._model, args, kwargs)
        finally:
            for key, doubt in runtime.changes.doubts.items():
                if key not in old_doubts:
                    not_followed(self._context, doubt)
            if self._context.not_followed is None:
                inputs.check_packed_inputs_were_read()

    def _check_all_was_followed(self) -> None:
        """Refuses a pass with an operation that was not followed, which has MACs even if no output depends on it."""
        if self._context.not_followed is not None:
            raise CannotFollow(self._context.not_followed)

    def _settle_weights(self, builder: TraceBuilder) -> None:
        """Deals with the parameters that the model lacked before its pass."""
        context = self._context
        if not context.unregistered_parameters:
            return
        modules = named_modules(context, self._model)
        registered = {parameter.state for _, parameter in named_weights(context, modules, PARAMETERS)}
        missed = [weight for state, weight in context.unregistered_parameters.items() if state not in registered]
        count_as_buffers(builder, missed)

    def _outputs(self, builder: TraceBuilder, result: Value) -> Outputs:
        outputs = {}
        for name, tensor in self._named_tensors(result, ""):
            outputs[name] = views.as_output(builder, self._context.tensor_of(tensor.state))
        if not outputs:
            hint = "is a return missing?" if result is None else None
            raise SourceError(Code.MODEL_FAILED, f"{builder.name}'s forward returns no tensor", hint)
        for output in outputs.values():
            note_split_samples(builder, output)
        return {name: output.node for name, output in outputs.items()}

    def _named_tensors(self, value: Value, name: str) -> Iterator[tuple[str, Instance]]:
        """Finds the tensors in what `forward` returns, and names each by its keys and positions, as in `boxes.0`."""
        runtime = self._context.runtime
        runtime.spend()
        value = known_now(runtime, value)
        if is_tensor(value):
            yield name or "output", value
        elif isinstance(value, dict):
            for key, member in value.items():
                yield from self._named_tensors(member, dotted(name, str(key)))
        elif isinstance(value, list | tuple):
            for position, member in enumerate(value):
                yield from self._named_tensors(member, f"{name or 'output'}.{position}")
        elif isinstance(value, Instance) and value.cls is self._context.classes["ValuesAndIndices"]:
            yield from self._named_tensors(tuple(value.attributes.values()), name)
        elif isinstance(value, Instance) and any("__annotations__" in cls.attributes for cls in value.cls.mro):
            yield from self._named_tensors(value.attributes, name)
