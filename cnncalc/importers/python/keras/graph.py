"""The layers that the code makes, their calls, and the symbolic tensors between those."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, NoReturn

from ....core.errors import SourceError
from ....core.spans import Span
from ...keras.call import KerasRule
from ...operators.tensors import Tensor
from ..evaluator.values import CannotFollow, Class, Instance, Keywords, Unknown, Value, known, next_serial

INPUT_LAYER = "InputLayer"
# The options that change the values which a layer gives, but no shape or count.
VALUE_ONLY_OPTIONS = """rate keep_prob dropout recurrent_dropout momentum renorm_momentum epsilon negative_slope alpha
    stddev factor l1 l2 mask_value fill_value""".split()


class SymbolicTensor(Instance):
    """One output of a recorded call, or else a `static` tensor, which is made of weights and constants alone."""

    def __init__(
        self, cls: Class, call: "RecordedCall | None" = None, position: int = 0, static: Tensor | None = None
    ) -> None:
        super().__init__(cls)
        self.call = call
        self.position = position
        self.static = static
        self.numbers: Value = None  # of a constant, nested as they were written
        self.is_variable = False  # of a constant that becomes a weight if a layer keeps it
        self.is_immutable = static is None  # a weight can be frozen

    def __deepcopy__(self, memo: dict[int, Value]) -> NoReturn:
        raise CannotFollow(Unknown("cnncalc cannot follow a copy of a Keras tensor"))


class FunctionalGraph(NamedTuple):
    """The tensors that a functional model was made from, nested in lists and dicts as they were given."""

    inputs: Value
    outputs: Value
    calls: list["RecordedCall"]  # in running order


class ExampleShape:
    """The sizes of one sample of an input. It is no tuple, so that it is a leaf among nested inputs."""

    def __init__(self, sizes: Value) -> None:
        self.sizes = sizes


class Example(NamedTuple):
    """The input that the script gives to a model which states none."""

    shapes: Value  # an `ExampleShape`, or several in a list or dict
    at: Span


class TrainingTarget(NamedTuple):
    """What a call of `fit` compares a model's output with."""

    classes: int | None  # of one-hot labels; None if the target is the input itself
    layers: tuple[Value, ...]  # that the model had then
    at: Span


class LayerState:
    """What is known of a layer, a model, or one use of a function."""

    def __init__(self, instance: Instance, name: str, class_name: str, at: Span) -> None:
        self.instance = instance
        self.name = name
        self.class_name = class_name  # of Keras's own class, if it is one or a subclass of one
        self.at = at
        self.identity = next_serial()
        self.config: Keywords = {}
        self.training_options: Keywords = {}  # such as its regularizers, which change no figure
        self.error: SourceError | None = None  # in its arguments, to report if a model uses it
        self.note: str | None = None  # on how its arguments were read
        self.trainable: Value = True
        self.dtype: Value = None
        self.batch_shape: Value = None  # of an input, or that a layer's `input_shape` asks for
        self.is_built = False
        self.has_run_keras_build = False  # which a subclass's own `build` may leave out, and with it Keras's weights
        self.calls: list[RecordedCall] = []
        self.weights: list[SymbolicTensor] = []  # from `add_weight`
        # Of a function:
        self.is_operation = False
        self.is_listed = True  # among a model's layers, as Keras 2 does with TensorFlow's functions
        self.rule: KerasRule | None = None  # if no saved model has it
        # Of a model:
        self.layers: list[Value] = []
        self.graph: FunctionalGraph | None = None
        self.is_sequential = False
        self.is_backbone = False  # an application whose layers another model has taken over
        self.example: Example | None = None
        self.loss: str | None = None  # if it was compiled with the name of one
        self.target: TrainingTarget | None = None

    @property
    def parts(self) -> list[Value]:
        return [*self.layers, *(value for value in leaves_of(self.config) if isinstance(value, Instance))]

    def __deepcopy__(self, memo: dict[int, Value]) -> NoReturn:
        raise CannotFollow(Unknown("cnncalc cannot follow a copy of a Keras layer"))


class RecordedCall:
    """One call of a layer. That of a model, a Lambda or a custom layer is made up of `inner_calls`."""

    def __init__(self, layer: LayerState, arguments: Sequence[Value], keywords: Keywords, at: Span) -> None:
        self.layer = layer
        self.arguments = arguments
        self.keywords = keywords
        self.at = at
        self.inputs = tensors_of([arguments, keywords])
        self.outputs: Value = None
        self.inner_calls: list[RecordedCall] | None = None
        self.inner_outputs: list[Value] = []

    @property
    def is_input(self) -> bool:
        return self.layer.class_name == INPUT_LAYER


def layer_state(value: Value) -> LayerState:
    """Gives the state of a layer or model. Raises `CannotFollow` for anything else."""
    if is_layer(known(value)):
        state: LayerState = value.state
        return state
    at = value.at if isinstance(value, Instance) else None
    raise CannotFollow(Unknown("a value is no Keras layer, or its constructor does not call super().__init__()", at))


def note_tensor_arguments(inputs: Value) -> None:
    """Notes the arguments without a value among what a layer or a model takes as its inputs."""
    for value in leaves_of(inputs):
        if isinstance(value, Unknown) and value.is_setting and value.missing is not None:
            value.missing.tensors.add(str(value.setting))


def is_layer(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.state, LayerState)


def leaves_of(value: Value) -> list[Value]:
    """Lists what is nested in lists, tuples and dicts, in Keras's order, which sorts a dict by its keys."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves_of(item)]
    return [value]


def map_leaves(function: Callable[[Value], Value], value: Value) -> Value:
    """Copies nested lists, tuples and dicts, with each leaf replaced, in the order of `leaves_of`."""
    if isinstance(value, dict):
        return {key: map_leaves(function, value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return type(value)(map_leaves(function, item) for item in value)
    return function(value)


def tensors_of(value: Value) -> list[SymbolicTensor]:
    """Lists the nested tensors that depend on an input."""
    return [leaf for leaf in leaves_of(value) if isinstance(leaf, SymbolicTensor) and leaf.call]


def first_unknown(value: Value) -> Unknown | None:
    return next((leaf for leaf in leaves_of(value) if isinstance(leaf, Unknown)), None)


def unknown_settings(config: Keywords) -> list[str]:
    """Lists the options whose values are unknown and are not needed. One that stands for an error is needed."""
    unknown = [key for key, value in config.items() if isinstance(value, Unknown) and value.error is None]
    return [key for key in unknown if key in VALUE_ONLY_OPTIONS]


def producers_of(tensors: Iterable[SymbolicTensor], given: Collection[SymbolicTensor] = ()) -> list[RecordedCall]:
    """Lists the calls that make some tensors, except those that are `given`."""
    return [tensor.call for tensor in tensors if tensor.call and tensor not in given]


def running_order(
    wanted: Sequence[RecordedCall], needs: Callable[[RecordedCall], Sequence[RecordedCall]]
) -> list[RecordedCall]:
    """Lists some calls and all that they need, branch by branch, as the reader of saved models does."""
    ordered: dict[RecordedCall, None] = {}
    stack = [(call, False) for call in reversed(wanted)]
    while stack:
        call, is_ready = stack.pop()
        if is_ready:
            ordered[call] = None
        elif call not in ordered:
            stack.append((call, True))
            stack += [(needed, False) for needed in reversed(needs(call))]
    return list(ordered)


def calls_that_follow(inputs: Value, calls: Iterable[RecordedCall]) -> list[RecordedCall]:
    """Picks the calls that need no other tensors than these inputs and what is made from them."""
    available = set(tensors_of(inputs))
    picked = []
    for call in calls:
        if available.issuperset(call.inputs):
            picked.append(call)
            available.update(tensors_of(call.outputs))
    return picked


def make_graph(inputs: Value, outputs: Value) -> FunctionalGraph:
    given = set(tensors_of(inputs))
    calls = running_order(producers_of(tensors_of(outputs), given), lambda call: producers_of(call.inputs, given))
    return FunctionalGraph(inputs, outputs, calls)
