"""The state of Keras during one evaluation: its settings, its counters for names, and the calls in progress."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.shapes import Shape
from ....core.spans import Span
from ....core.weights import WeightTensor
from ..evaluator.library.arrays import NumPyArray
from ..evaluator.runtime import Runtime
from ..evaluator.values import (
    Builtin,
    CannotFollow,
    Class,
    DictView,
    Instance,
    Keywords,
    Method,
    Property,
    Unknown,
    Value,
)
from .dtypes import DataType
from .graph import INPUT_LAYER, LayerState, RecordedCall, SymbolicTensor, map_leaves
from .keras_1 import KernelSizeCalls
from .shapes import ShapeReader

TableFunction = Callable[..., Value]  # takes the recorder, and then the arguments that the code gives


class OpenCall(NamedTuple):
    """The call of a model, a Lambda or a custom layer, while its code is evaluated."""

    inner_calls: list[RecordedCall]
    function_counts: Counter[str]


class Recorder:
    """Makes the layers, calls and tensors of one evaluation."""

    def __init__(
        self, runtime: Runtime, mark_used: Callable[[Instance], None], input_shapes: Mapping[int, Shape]
    ) -> None:
        """`input_shapes` replace those that the code states, by the number of the `Input` among all that it makes."""
        self.runtime = runtime
        self.mark_used = mark_used
        self.tensor_class = Class("Tensor", unlisted=None)
        self.batch_size_class = Class("BatchSize", unlisted=None)
        self.layer_class = Class("Layer")
        self.model_class = Class("Model", [self.layer_class])
        self.functional_class = Class("Functional", [self.model_class])
        self.input_layer_class = Class(INPUT_LAYER, [self.layer_class])
        self.shapes = ShapeReader(runtime)
        self.data_format: Value = "channels_last"
        self.dtype_policy: Value = "float32"
        self.is_keras_2 = False  # as far as the imports show
        self.kernel_size_calls = KernelSizeCalls()
        self.custom_objects: Keywords = {}  # which the code fills, and then gives by name
        self.name_counts: Counter[str] = Counter()
        self.functions: dict[tuple[str, str, bool], Builtin] = {}  # so that each is one object
        self.open_calls: list[OpenCall] = []
        self.is_training = False  # whether the call at hand was given `training=True`
        self.outermost_calls: list[RecordedCall] = []
        self.weights: list[WeightTensor] = []  # that the code has made itself
        self.applications: list[LayerState] = []
        self.inputs: list[LayerState] = []
        self._input_shapes = input_shapes

    # Members of the table

    def function(self, function: TableFunction, name: str = "") -> Builtin:
        return Builtin(function, name, self)

    def method(self, function: TableFunction, name: str = "", *, changes_receiver: bool = False) -> Method:
        return Method(function, name, self, changes_receiver=changes_receiver)

    def property(self, getter: TableFunction, setter: TableFunction | None = None) -> Property:
        return Property(self.function(getter), self.method(setter, changes_receiver=True) if setter else None)

    def data(self, what: str) -> Unknown:
        """Stands for a result that has no bearing on a model, such as a loss."""
        return self.runtime.unknown(f"cnncalc does not work out {what}", is_data=True)

    def refusal(self, code: Code, message: str, hint: str | None) -> CannotFollow:
        """Makes the exception for a call that is not followed. Its error is shown if the model depends on the call."""
        return CannotFollow(Unknown.from_error(SourceError(code, message, hint, self.runtime.at)))

    def snapshot(self, value: Value) -> Value:
        """Copies nested arguments as they are now, since the code may go on to change its lists."""
        value = self.runtime.changes.current(value)
        self.runtime.spend()
        if isinstance(value, NumPyArray) and value.numbers is not None:
            return list(value.numbers)
        if isinstance(value, DataType):
            return str(value)
        if isinstance(value, DictView):
            value = list(value)
        if isinstance(value, dict):
            return {key: self.snapshot(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.snapshot, value))
        return value

    # Layers

    def automatic_name(self, class_name: str, counts: Counter[str] | None = None) -> str:
        """Names a layer as Keras does: `conv2d`, `conv2d_1` and so on."""
        counts = self.name_counts if counts is None else counts
        name = re.sub("(.)([A-Z][a-z]+)", r"\1_\2", class_name)
        name = re.sub("([a-z])([A-Z])", r"\1_\2", name).lower()
        earlier = counts[name]
        counts[name] += 1
        return f"{name}_{earlier}" if earlier else name

    def start_layer(self, instance: Instance, class_name: str, name: Value = None) -> LayerState:
        """Gives a new instance its state. A name that is not known has no bearing on the counts."""
        if not isinstance(name, str) or not name:
            name = self.automatic_name(instance.cls.name)
        layer = instance.state = LayerState(instance, name, class_name, instance.at or self.runtime.at)
        layer.dtype = self.dtype_policy
        return layer

    def new_operation(self, class_name: str, config: Keywords) -> LayerState:
        """Makes the stand-in for a layer that one use of a function is."""
        counts = self.open_calls[-1].function_counts if self.open_calls else None
        instance = Instance(self.layer_class, at=self.runtime.at)
        layer = self.start_layer(instance, class_name, self.automatic_name(class_name, counts))
        layer.config = config
        layer.is_operation = True
        layer.is_listed = False
        return layer

    def new_input(self, batch_shape: Value, name: Value = None, at: Span | None = None) -> SymbolicTensor:
        instance = Instance(self.input_layer_class, at=at or self.runtime.at)
        return self.start_input(instance, batch_shape, name)

    def start_input(self, instance: Instance, batch_shape: Value, name: Value) -> SymbolicTensor:
        layer = self.start_layer(instance, INPUT_LAYER, name)
        if len(self.inputs) in self._input_shapes:
            batch_size = batch_shape[0] if isinstance(batch_shape, tuple) else None
            batch_shape = (batch_size, *self._input_shapes[len(self.inputs)])
        layer.batch_shape = batch_shape
        self.inputs.append(layer)
        call = RecordedCall(layer, (), {}, layer.at)
        tensor = call.outputs = SymbolicTensor(self.tensor_class, call)
        layer.calls.append(call)
        return tensor

    # Calls

    def record(self, layer: LayerState, arguments: Sequence[Value], keywords: Keywords, outputs: Value = None) -> Value:
        """Records a call. Its tensors are nested as the leaves of `outputs` are."""
        return self.finish(RecordedCall(layer, arguments, keywords, self.runtime.at), outputs)

    def finish(self, call: RecordedCall, outputs: Value) -> Value:
        tensors: list[SymbolicTensor] = []

        def next_tensor(_: Value) -> SymbolicTensor:
            tensors.append(SymbolicTensor(self.tensor_class, call, len(tensors)))
            return tensors[-1]

        call.outputs = map_leaves(next_tensor, outputs)
        call.layer.calls.append(call)
        if self.open_calls:
            self.open_calls[-1].inner_calls.append(call)
        else:
            self.outermost_calls.append(call)
        return self.snapshot(call.outputs)
