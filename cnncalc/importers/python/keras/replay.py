"""Runs recorded calls, each by the rule that a saved model's layer would get."""

from collections import Counter
from collections.abc import Collection, Sequence

from ....core.codes import Code
from ....core.errors import AlreadyReported, SourceError
from ....core.node import Group
from ....core.spans import Span
from ...keras.builder import CallSite, KerasBuilder
from ...keras.call import CallOutput, KerasRule, LayerCall
from ...keras.config import NOT_KNOWN
from ...keras.document import SavedLayer
from ...keras.runner import CallRunner, call_name
from ...operators.tensors import Tensor, constant_tensor
from ...pytorch.conventions import STYLE_WARNINGS, is_installed
from ..evaluator.library.arrays import NumPyArray
from ..evaluator.values import Instance, Object, Unknown, Value
from ..framework import error_for
from .graph import LayerState, RecordedCall, SymbolicTensor, is_layer, tensors_of, unknown_settings

_DTYPE_POLICIES = "float16 bfloat16 float32 float64 mixed_float16 mixed_bfloat16".split()


class BatchSize(int):
    """The size of a tensor's first axis, for a batch of one sample."""


class SourceDocument:
    """Stands in for the document of a saved model."""

    marks_shared_layers = True

    def __init__(self, name: str, at: Span, data_format: object, is_from_keras_2: bool = False) -> None:
        self.file = at.file
        self.model = SavedLayer(name, "Model", {}, {}, 0, at)
        self.data_format = data_format
        self.is_from_keras_2 = is_from_keras_2

    def layer(self, fields: object, near: Span) -> SavedLayer:
        if not isinstance(fields, dict) or not isinstance(fields.get("layer"), SavedLayer):
            raise SourceError(Code.UNSUPPORTED, "a layer wraps something that is none of Keras's own layers")
        layer: SavedLayer = fields["layer"]
        return layer


class Replay(CallRunner):
    """Adds the nodes of recorded calls to a builder. It goes on after an error, to report the others too."""

    def __init__(self, builder: KerasBuilder) -> None:
        super().__init__(builder)
        self.builder = builder
        self.outputs: dict[SymbolicTensor, CallOutput | None] = {}  # None after an error
        self.finished: set[RecordedCall] = set()
        self.layers_with_weights: list[LayerState] = []

    def run(self, calls: Sequence[RecordedCall], group: Group | None = None, is_frozen: bool = False) -> None:
        counts: Counter[str] = Counter()
        for call in calls:
            counts[call.layer.name] += 1
            if call in self.finished:
                continue
            self.finished.add(call)
            name = call_name(call.layer.name, counts[call.layer.name], group)
            outputs = self._try_call(call, name, group, is_frozen)
            for tensor in tensors_of(call.outputs):
                self.outputs[tensor] = outputs[tensor.position] if tensor.position < len(outputs) else None

    def tensor(self, symbolic: SymbolicTensor) -> Tensor:
        """Gives what a symbolic tensor stands for. Raises `AlreadyReported` if an error has left it unknown."""
        output = self._output(symbolic)
        if output is None:
            raise AlreadyReported
        return output if isinstance(output, Tensor) else output()

    def _output(self, symbolic: SymbolicTensor) -> CallOutput | None:
        if symbolic.static is not None:
            return symbolic.static
        if symbolic not in self.outputs:
            raise SourceError(Code.STRUCTURE, "a layer uses a tensor that is not among its arguments")
        return self.outputs[symbolic]

    def _try_call(
        self, call: RecordedCall, name: str, group: Group | None, is_frozen: bool
    ) -> Sequence[CallOutput | None]:
        try:
            if call.layer.error:
                raise call.layer.error
            if call.is_input:
                message = f"the model needs {call.layer.name}, which is not among its inputs"
                raise SourceError(Code.STRUCTURE, message, "add it to the inputs of Model(inputs, outputs)")
            if call.inner_calls is None:
                layer = self._saved_layer(call.layer, call.at, overridden=call.keywords)
                return self._run_layer(call, CallSite(layer, name, group, is_frozen))
            return self._run_inner_calls(call, Group(name, call.layer.instance.cls.name, group, call.at), is_frozen)
        except SourceError as error:
            self.builder.fail(error, call.at, name, group)
        except AlreadyReported:
            self.builder.complete = False
        return ()

    def _run_inner_calls(self, call: RecordedCall, group: Group, is_frozen: bool) -> list[CallOutput | None]:
        if self.builder.document.is_from_keras_2 and not self.saved_value(call.layer.trainable):
            is_frozen = True
        self.run(call.inner_calls or (), group, is_frozen)
        outputs = []
        for output in call.inner_outputs:
            if isinstance(output, Unknown):
                raise error_for(output)
            outputs.append(self._output(output))
        return outputs

    def _run_layer(self, call: RecordedCall, site: CallSite) -> Sequence[CallOutput]:
        builder = self.builder
        arguments, keywords = self.saved_value([call.arguments, call.keywords])
        for tensor in map(self.tensor, call.inputs):
            if tensor.node:
                builder.ignore_at(tensor.node, Code.UNUSED_OUTPUT)  # it may be a mask, which is not followed
        if call.layer.note:
            builder.note(call.layer.note, at=call.layer.at)
        first_node = len(builder.nodes)
        outputs = self.run_call(LayerCall(builder, self.run_call, site, arguments, keywords))
        if is_installed(call.at.file.name):
            for node in builder.nodes[first_node:]:
                builder.ignore_at(node, *STYLE_WARNINGS)
        if not call.layer.is_operation and any(node.weights for node in builder.nodes[first_node:]):
            self.layers_with_weights.append(call.layer)
        return outputs

    def rule_for(self, site: CallSite) -> KerasRule:
        return site.layer.fields.get("rule") or super().rule_for(site)

    def _saved_layer(self, layer: LayerState, at: Span, overridden: Collection[str] = ()) -> SavedLayer:
        if layer.error:
            raise layer.error
        config = {key: value for key, value in layer.config.items() if key not in overridden}
        for key in unknown_settings(config):
            config[key] = NOT_KNOWN
            if key == "rate":
                self.builder.note(f"the rate of {layer.name} is not known, and is taken to be above 0", at=layer.at)
        config = self.saved_value(config)
        fields = {"module": "keras.src.ops" if layer.is_operation else "keras.layers", "rule": layer.rule}
        if not layer.is_operation:
            config["trainable"] = bool(self.saved_value(layer.trainable))
            dtype = self.saved_value(layer.dtype)
            config["dtype"] = dtype if dtype in _DTYPE_POLICIES else None
        return SavedLayer(layer.name, layer.class_name, config, fields, layer.identity, at)

    def saved_value(self, value: Value) -> Value:
        """Converts a value of the code to the form that the rules read. Raises the error for one that is unknown."""
        if isinstance(value, Unknown):
            raise error_for(value)
        if isinstance(value, list | tuple | range):
            return [self.saved_value(item) for item in value]
        if isinstance(value, dict):
            return {key: self.saved_value(item) for key, item in value.items()}
        if isinstance(value, slice):
            return slice(*self.saved_value([value.start, value.stop, value.step]))
        if isinstance(value, SymbolicTensor):
            return self.tensor(value)
        if isinstance(value, NumPyArray):
            return constant_tensor(value.shape)
        if isinstance(value, Instance) and isinstance(value.state, BatchSize):
            return value.state
        if is_layer(value) and value.cls.at is None:
            layer = self._saved_layer(value.state, value.state.at)
            return {"config": layer.config, "layer": layer}
        if isinstance(value, Object):
            raise SourceError(Code.UNSUPPORTED, "cnncalc cannot follow a function or object that a layer is given")
        return value
