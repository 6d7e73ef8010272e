"""The state that the table's functions share during one evaluation."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ....core.dtypes import DEFAULT_DTYPE
from ....core.request import Request
from ....core.shapes import Shape
from ....core.spans import Span
from ....core.weights import WeightKind, WeightTensor
from ...operators.tensors import Tensor, weight_tensor
from ...operators.traces import TraceBuilder
from ...operators.writes import after_writes
from ...pytorch.conventions import STYLE_WARNINGS, is_installed
from ...pytorch.references import VariableWatcher
from ...pytorch.wording import PyTorchWording
from ..evaluator.runtime import Runtime
from ..evaluator.values import Builtin, Class, Instance, Keywords, Method, Property, Unknown, Value
from .tensor_state import CONTIGUOUS, MemoryOrder, TensorState, overlap, without_values

# Takes the context, and then the arguments that the code gives.
TableFunction = Callable[..., Value]


class InputClue(NamedTuple):
    """Something in the script that shows what a model is given."""

    model: Instance | None  # None for a data set, which names no model
    shapes: tuple[Shape, ...] | None  # of one sample of each input; None if they are not known
    origin: str
    at: Span
    batch_size: int | None = None  # of an example, if its first axis is the batch
    modes: Mapping[tuple[Instance, str], Value] = {}  # the plain attributes that the model's modules had then


class TorchContext:
    """PyTorch's classes and the forward pass at hand, in one evaluation of a file."""

    def __init__(
        self, runtime: Runtime, mark_used: Callable[[Instance], None], import_library: Callable[[str], Value]
    ) -> None:
        self.runtime = runtime
        self.mark_used = mark_used
        self.import_library = import_library
        self.classes: dict[str, Class] = {}
        self.input_clues: list[InputClue] = []
        self.models_given_batches: list[Instance] = []  # that the script calls on a data set's batch, as it is
        self.timm_configs: dict[str, Value] = {}  # describe timm's weights, by names such as `resnet18.a1_in1k`
        self.builder: TraceBuilder | None = None  # while the model's forward pass runs
        self.module_names: dict[Instance, str] = {}  # of the modules of that model
        self.variable_watcher: VariableWatcher | None = None  # while that pass is one of training
        self.is_probing = False  # whether the script's own call of some layers is being followed
        self.running_module: Instance | None = None  # the last that has been called
        self.not_followed: Unknown | None = None  # the first operation of that pass that could not be followed
        self.unregistered_parameters: dict[TensorState, WeightTensor] = {}  # which that pass uses
        self._dtypes: dict[str, Instance] = {}

    # Members of the table

    def builtin(self, function: TableFunction, name: str) -> Builtin:
        return Builtin(function, name, self)

    def builtins(self, functions: Mapping[str, TableFunction]) -> Keywords:
        return {name: self.builtin(function, name) for name, function in functions.items()}

    def methods(self, functions: Mapping[str, TableFunction], changes_receiver: bool = False) -> Keywords:
        return {
            name: Method(function, name, self, changes_receiver=changes_receiver)
            for name, function in functions.items()
        }

    def properties(self, getters: Mapping[str, TableFunction], setters: Mapping[str, TableFunction]) -> Keywords:
        methods = self.methods(setters, changes_receiver=True)
        return {name: Property(self.builtin(getter, name), methods.get(name)) for name, getter in getters.items()}

    def dtype(self, name: str) -> Instance:
        """Gives the one object that stands for a dtype, such as `torch.float32`."""
        if name not in self._dtypes:
            self._dtypes[name] = Instance(self.classes["dtype"], name)
        return self._dtypes[name]

    def run_time_value(self, cause: str = "it is known only when the code runs") -> Unknown:
        """Makes the result of work that is passed over, and that is no part of a model."""
        self.runtime.passed_over += 1
        return self.runtime.unknown(cause, is_data=True)

    # Tensors

    def new_tensor(self, tensor: Tensor, memory_order: MemoryOrder = CONTIGUOUS) -> Instance:
        return Instance(self.classes["Tensor"], TensorState(tensor, memory_order))

    def new_parameter(self, shape: Shape, dtype: str = DEFAULT_DTYPE, requires_grad: bool = True) -> Instance:
        state = TensorState(Tensor(shape, dtype))
        state.is_parameter = True
        state.requires_grad = requires_grad
        return Instance(self.classes["Parameter"], state)

    def tensor_of(self, state: TensorState) -> Tensor:
        """Gives what a tensor stands for now, after any writes in place."""
        if state.is_registered and state.base is None and not state.was_overwritten:  # as nearly all are
            return state.tensor
        if state.is_lazy:
            raise self.runtime.cannot_follow("a lazy module's weights have no shape until it has run")
        root = state.root
        if self.builder is not None:
            if state.is_parameter and not state.is_registered:
                self.unregistered_parameters[state] = self.register(state, "", "parameter")
            if state.seen_write_count < len(root.writes):
                self._apply_writes(self.builder, state)
            if not state.is_registered and state.tensor.is_constant:
                self.register(state, "", "constant")
        return without_values(state.tensor) if root.was_overwritten else state.tensor

    def _apply_writes(self, builder: TraceBuilder, state: TensorState) -> None:
        """Brings a tensor up to date with what has been written into its memory through other tensors."""
        written = []
        for write in state.root.writes[state.seen_write_count :]:
            is_reached = overlap(write.cuts, state.cuts)
            if is_reached is None and (state.tensor.node or not write.values.is_constant):
                raise self.runtime.cannot_follow("this tensor may share memory with one that was changed in place")
            if is_reached:
                written.append(write.values)
        state.seen_write_count = len(state.root.writes)
        state.tensor = after_writes(builder, state.tensor, written)

    def mark_computed(self, state: TensorState) -> None:
        """Notes that the forward pass has made a tensor, so that it is none of the model's constants."""
        if self.builder is not None:
            state.is_registered = True

    def register(self, state: TensorState, name: str, kind: WeightKind) -> WeightTensor:
        """Makes a tensor one of the weights or constants of the model whose forward pass runs."""
        assert self.builder is not None
        old = state.tensor
        weight = WeightTensor(name, old.shape, kind, old.dtype, not state.requires_grad)
        self.builder.model_weights.append(weight)
        state.is_registered = True
        if kind == "parameter" or "float" in old.dtype:  # a mask or a table of indices never counts
            state.tensor = weight_tensor(weight)
            if kind == "constant":
                state.tensor.values = old.values
                state.tensor.is_zero = old.is_zero
        return weight

    def watch_variables(self) -> None:
        if self.variable_watcher:
            self.variable_watcher.look_at(self.runtime.running_scopes)

    # Builders

    def located_builder(self) -> TraceBuilder:
        """Gives the builder for an operation at the line at hand. Outside the forward pass, it is thrown away."""
        builder = self.builder or TraceBuilder("", self.runtime.file.name, Request(), PyTorchWording())
        builder.at = self.users_span()
        builder.ignored_warnings = STYLE_WARNINGS if is_installed(builder.at.file.name) else ()
        return builder

    def users_span(self) -> Span:
        """The innermost call in the user's own files, or else the innermost of all.

        Where no code calls the module that is running, as in a model that is one `nn.Sequential`, it is where that
        module was made.
        """
        runtime = self.runtime
        if runtime.node is None and self.running_module and self.running_module.at:
            return self.running_module.at
        if is_installed(runtime.file.name):
            callers = runtime.callers[1:] if self.builder else runtime.callers  # the script does not call `forward`
            for file, node in reversed(callers):
                if not is_installed(file.name):
                    return runtime.span(file, node)
        return runtime.at


def itself(context: TorchContext, value: Value, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for a function that gives back its first argument."""
    return value


def without_gpu(answer: Value, context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for a function that asks about the GPU, and gives this answer where there is none."""
    context.runtime.gpu_queries += 1
    return answer


def passed_over(context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for a function that changes no model's structure, and whose result no model needs."""
    return context.run_time_value()
