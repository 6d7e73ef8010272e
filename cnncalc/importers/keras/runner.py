"""Runs the calls of a Keras model, each by the rule for its layer."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError
from ...core.messages import quoted
from ...core.node import Group, Node
from ..operators.tensors import Tensor
from .builder import CallSite, KerasBuilder
from .call import CallOutput, KerasRule, LayerCall
from .document import SavedLayer, TensorReference
from .graph import ModelGraph, SavedCall
from .nesting import leaves, replace_parts
from .rules.table import find_rule, operation_name

# What counts as one more step towards the limit on work.
_CHARACTERS_PER_STEP = 64  # of a name
_ARGUMENTS_PER_STEP = 16


class ModelTensors:
    """The tensors of one run of a model. One that an error has left unknown is None."""

    def __init__(self, builder: KerasBuilder) -> None:
        self._builder = builder
        self.outputs_by_call: dict[tuple[str, int], Sequence[CallOutput] | None] = {}
        self._tensors: dict[TensorReference, Tensor | None] = {}

    def get(self, reference: TensorReference, reader: SavedLayer) -> Tensor | None:
        if reference not in self._tensors:
            self._tensors[reference] = None
            try:
                self._tensors[reference] = self._pick(reference)
            except SourceError as error:
                self._builder.fail(error, reader.at)
            except AlreadyReported:
                pass
        return self._tensors[reference]

    def _pick(self, reference: TensorReference) -> Tensor | None:
        outputs = self.outputs_by_call[reference.call_key]
        if outputs is None:
            return None
        if not 0 <= reference.output < len(outputs):
            raise SourceError(Code.STRUCTURE, f"{quoted(reference.layer)} has no output {reference.output}")
        output = outputs[reference.output]
        return output if isinstance(output, Tensor) else output()


class CallRunner:
    """Applies the rule for each call that it is given."""

    def __init__(self, builder: KerasBuilder) -> None:
        self._builder = builder
        self._reported_classes: set[str] = set()
        self._depth = 0

    def run_call(self, call: LayerCall) -> Sequence[CallOutput]:
        """Applies the rule for a call's layer. Raises a `SourceError`, or `AlreadyReported`."""
        layer = call.site.layer
        rule = self.rule_for(call.site)
        if call.config.get("lora_rank"):
            raise call.unsupported("has a LoRA adapter")
        if "_from_" in layer.dtype_policy:
            raise call.unsupported(f"is quantised, as {quoted(layer.dtype_policy)}")
        # Keras 3 freezes a nested model by freezing each of its layers, any of which may be thawed again.
        if self._builder.document.is_from_keras_2 and not layer.is_trainable:
            call.site = call.site._replace(is_frozen=True)
        if self._depth >= limits.NESTING:
            raise LimitError(f"models are nested more than {limits.NESTING} deep", layer.at)
        self._depth += 1
        try:
            with self._builder.adding(call.site):
                outputs = rule(call)
        finally:
            self._depth -= 1
        return [outputs] if isinstance(outputs, Tensor) else outputs

    def rule_for(self, site: CallSite) -> KerasRule:
        """Finds the rule for a layer. Each class that has none is reported once."""
        layer = site.layer
        rule = find_rule(layer)
        if rule:
            return rule
        class_name = operation_name(layer) if layer.is_operation else layer.class_name
        if class_name in self._reported_classes:
            raise AlreadyReported
        self._reported_classes.add(class_name)
        hint = "build it from Keras's own layers, or write this network as a spec"
        raise SourceError(Code.UNSUPPORTED, f"{site.name} is {_describe_unknown(layer, class_name)}", hint)


class ModelRunner(CallRunner):
    """Adds the layers of a model and of those nested in it. It goes on after an error, to report the others too."""

    def __init__(self, builder: KerasBuilder, graph_of: Callable[[SavedLayer], ModelGraph]) -> None:
        super().__init__(builder)
        self._graph_of = graph_of
        self._work = 0

    def run_model(
        self, graph: ModelGraph, inputs: Sequence[Tensor | None], group: Group | None, is_frozen: bool
    ) -> list[tuple[str, Tensor | None]]:
        """Returns each output, with the name of the layer that makes it."""
        tensors = ModelTensors(self._builder)
        for layer, tensor in zip(graph.inputs, inputs):
            tensors.outputs_by_call[layer.name, 0] = [tensor] if tensor else None
        call_counts: Counter[str] = Counter()
        for call in graph.calls:
            call_counts[call.layer.name] += 1
            site = CallSite(
                call.layer, call_name(call.layer.name, call_counts[call.layer.name], group), group, is_frozen
            )
            tensors.outputs_by_call[call.key] = self._try_call(call, site, tensors)
        outputs = graph.outputs or _all_outputs(graph.calls[-1], tensors)
        return [(output.layer, tensors.get(output, graph.inputs[0])) for output in outputs]

    def _try_call(self, call: SavedCall, site: CallSite, tensors: ModelTensors) -> Sequence[CallOutput] | None:
        """Runs one call of a model's graph. Returns None after an error."""
        inputs = {reference: tensors.get(reference, call.layer) for reference in call.references()}
        self._count_work(call, site.name, len(inputs))
        try:
            if None in inputs.values():
                self.rule_for(site)  # so that one run names every layer that cannot be counted
                return None
            return self.run_call(self._with_tensors(call, site, inputs))
        except SourceError as error:
            self._builder.fail(error, call.layer.at, site.name, site.group)
        except AlreadyReported:
            self._builder.complete = False
        return None

    def _count_work(self, call: SavedCall, name: str, input_count: int) -> None:
        argument_count = len(list(leaves([call.arguments, call.keywords])))
        self._work += 1 + input_count + len(name) // _CHARACTERS_PER_STEP + argument_count // _ARGUMENTS_PER_STEP
        if self._work > limits.WORK:
            raise LimitError(f"the model takes more than {limits.WORK:,} steps to work out", call.layer.at)

    def _with_tensors(self, call: SavedCall, site: CallSite, inputs: dict[TensorReference, Tensor | None]) -> LayerCall:
        """Puts the tensors in place of the references to them."""

        def tensor_for(value: Any) -> Tensor | None:
            return inputs[value] if isinstance(value, TensorReference) else None

        for tensor in inputs.values():
            if tensor and tensor.node:
                self._builder.ignore_at(tensor.node, Code.UNUSED_OUTPUT)  # it may be a mask, which is not followed
        arguments, keywords = replace_parts([call.arguments, call.keywords], tensor_for)
        return LayerCall(self._builder, self.run_call, site, arguments, keywords)

    def rule_for(self, site: CallSite) -> KerasRule:
        return self._run_nested_model if site.layer.is_model else super().rule_for(site)

    def _run_nested_model(self, call: LayerCall) -> Sequence[CallOutput]:
        site = call.site
        graph = self._graph_of(site.layer)
        inputs = _inputs_by_name(call, graph) or call.inputs
        if len(inputs) != len(graph.inputs):
            raise SourceError(Code.STRUCTURE, f"{call.name} has {len(graph.inputs)} inputs, but is given {len(inputs)}")
        group = Group(call.name, call.class_name, site.group, site.layer.at)
        outputs = [tensor for _, tensor in self.run_model(graph, inputs, group, site.is_frozen)]
        if None in outputs:
            raise AlreadyReported
        return [tensor for tensor in outputs if tensor]


def call_name(layer_name: str, count: int, group: Group | None) -> str:
    """Names a layer's first, second or later call within a model."""
    name = layer_name if count == 1 else f"{layer_name}#{count}"
    return f"{group.name}.{name}" if group else name


def named_outputs(results: Sequence[tuple[str, Tensor | None]]) -> dict[str, Node | None]:
    """Names a model's outputs after the layers that make them, and numbers those of a layer that makes several."""
    outputs: dict[str, Node | None] = {}
    for number, (name, tensor) in enumerate(results, start=1):
        if name in outputs:
            name = f"{name}#{number}"
        outputs[name] = tensor.node if tensor else None
    return outputs


def _all_outputs(call: SavedCall, tensors: ModelTensors) -> list[TensorReference]:
    outputs = tensors.outputs_by_call[call.key]
    count = len(outputs) if outputs else 1
    return [TensorReference(*call.key, position) for position in range(count)]


def _inputs_by_name(call: LayerCall, graph: ModelGraph) -> list[Tensor] | None:
    """Orders the inputs of a model that is called with a dict of them. None if it is called otherwise."""
    given = call.arguments[0] if call.arguments else None
    if isinstance(given, dict) and all(isinstance(given.get(input.name), Tensor) for input in graph.inputs):
        return [given[input.name] for input in graph.inputs]
    return None


def _describe_unknown(layer: SavedLayer, class_name: str) -> str:
    if layer.class_name == "Lambda":
        return "a Lambda layer, whose code cannot be counted without running it"
    if layer.is_custom:
        noun = "custom layer"
    elif layer.is_operation:
        noun = "operation"
    else:
        noun = "layer"
    return f"the {noun} {quoted(class_name)}, which cannot be counted"
