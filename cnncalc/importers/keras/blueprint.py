"""Builds the network of a saved Keras model."""

from collections.abc import Sequence
from typing import Any

from ...core import limits
from ...core.blueprint import Blueprint, Outputs
from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import AlreadyReported, LimitError, SourceError, UsageError
from ...core.messages import quoted
from ...core.node import Group, Node
from ...core.sharing import share_weights
from . import layers, operations, sequences
from .call import Call, Handler, Output
from .document import Document, Entry, Reference
from .graph import Graph, Step, graph_of, is_model, leaves, references, replaced
from .inputs import add_input, batch_of

_LAYERS = layers.HANDLERS | sequences.HANDLERS
Results = Sequence[Output] | None  # None after an error


class KerasBlueprint(Blueprint):
    cost = 8

    def __init__(self, document: Document) -> None:
        model = document.model
        if not is_model(model):
            message = (
                f"{quoted(model.kind)} is neither a Sequential nor a functional model, so its layers are not saved"
            )
            raise SourceError(Code.UNSUPPORTED, message, "build it from keras.Input, or write it as a spec", model.at)
        self.document = document
        self.name = model.name
        self.source = document.source.name
        self.layout = "channels_first" if document.data_format == "channels_first" else "channels_last"
        self._graphs: dict[int, Graph] = {}
        self.graph(model)

    def graph(self, model: Entry) -> Graph:
        if id(model.saved) not in self._graphs:
            self._graphs[id(model.saved)] = graph_of(model, self.document)
        return self._graphs[id(model.saved)]

    def add_layers(self, builder: Builder) -> Outputs:
        if variables := builder.request.variables:
            raise UsageError(Code.USAGE, f"a Keras model has no variable {quoted(next(iter(variables)))} to set")
        model = self.document.model
        builder.channels_last = self.layout == "channels_last"
        run, graph = Run(self, builder), self.graph(model)
        outputs: dict[str, Node | None] = {}
        policies = [_policy(step.entry) for step in graph.steps]
        builder.dtype = next((policy for policy in policies if policy in ("float16", "bfloat16")), builder.dtype)
        inputs = [add_input(builder, entry, index, model) for index, entry in enumerate(graph.inputs)]
        for index, (name, node) in enumerate(run.model(graph, inputs, None, not _trainable(model))):
            outputs[f"{name}#{index + 1}" if name in outputs else name] = node
        return outputs


class Run:
    """One build."""

    def __init__(self, blueprint: KerasBlueprint, builder: Builder) -> None:
        self.blueprint = blueprint
        self.document = blueprint.document
        self.builder = builder
        self._owners: dict[tuple[int, str], Node] = {}
        self._namesakes: dict[str, Entry] = {}
        self._said: set[str] = set()
        self._depth = self._work = 0
        self.batch = batch_of(blueprint.graph(self.document.model).inputs[0])

    def model(
        self, graph: Graph, inputs: Sequence[Node | None], group: Group | None, frozen: bool
    ) -> list[tuple[str, Node | None]]:
        results: dict[tuple[str, int], Results] = {
            (entry.name, 0): [node] if node else None for entry, node in zip(graph.inputs, inputs)
        }
        made: dict[Reference, Node | None] = {}
        calls: dict[str, int] = {}

        def tensor(reference: Reference, reader: Entry | None) -> Node | None:
            if reference not in made:
                made[reference] = self._pick(results[reference[:2]], reference, reader or graph.inputs[0])
            return made[reference]

        for step in graph.steps:
            count = calls[step.entry.name] = calls.get(step.entry.name, 0) + 1
            name = f"{group.name}." if group else ""
            name += step.entry.name if count == 1 else f"{step.entry.name}#{count}"
            read = {each: tensor(each, step.entry) for each in references(step.arguments, step.keywords)}
            results[step.entry.name, step.call] = self._step(step, read, name, group, frozen)
        wanted = graph.outputs
        if wanted is None:
            key = (graph.steps[-1].entry.name, graph.steps[-1].call)
            wanted = [Reference(*key, index) for index in range(len(results[key] or [None]))]
        return [(each.layer, tensor(each, None)) for each in wanted]

    def _pick(self, outputs: Results, reference: Reference, reader: Entry) -> Node | None:
        try:
            if outputs is None:
                return None
            if not 0 <= reference.output < len(outputs):
                raise SourceError(Code.STRUCTURE, f"{quoted(reference.layer)} has no output {reference.output}")
            output = outputs[reference.output]
            return output if isinstance(output, Node) else output()
        except SourceError as fault:
            self.builder.fail(fault, reader.at)
        except AlreadyReported:
            pass
        return None

    def _step(
        self, step: Step, read: dict[Reference, Node | None], name: str, group: Group | None, frozen: bool
    ) -> Results:
        self._work += 1 + len(read) + len(name) // 64 + sum(1 for _ in leaves([step.arguments, step.keywords])) // 16
        if self._work > limits.WORK:
            raise LimitError(f"the model takes more than {limits.WORK:,} steps to work out", step.entry.at)
        try:
            if not all(read.values()):
                self._handler(step.entry, name)  # so that one run names every layer that cannot be counted
                return None
            for node in read.values():
                if node:
                    self.builder.ignore_at(node, Code.UNUSED_OUTPUT)  # it may be a mask, which is not followed
            arguments, keywords = replaced(
                [step.arguments, step.keywords], lambda each: read[each] if isinstance(each, Reference) else None
            )
            return self.apply(Call(self, step.entry, name, group, frozen, arguments, keywords))
        except SourceError as fault:
            self.builder.fail(fault, step.entry.at, name, group)
        except AlreadyReported:
            self.builder.complete = False
        return None

    def apply(self, call: Call) -> Sequence[Output]:
        """Runs a layer and its activation."""
        handler = self._handler(call.entry, call.name)
        if call.config.get("lora_rank"):
            raise call.unsupported("has a LoRA adapter")
        if "_from_" in (policy := _policy(call.entry)):
            raise call.unsupported(f"is quantised, as {quoted(policy)}")
        if policy in ("float16", "bfloat16"):
            self.builder.dtype = policy
        # Keras 3 freezes a nested model by freezing each of its layers, any of which may be thawed again.
        call.frozen |= self.document.from_keras_2 and not _trainable(call.entry)
        self._depth += 1
        try:
            if self._depth > limits.NESTING:
                raise LimitError(f"models are nested more than {limits.NESTING} deep", call.entry.at)
            outputs = handler(call)
        finally:
            self._depth -= 1
        return [outputs] if isinstance(outputs, Node) else outputs

    def _handler(self, entry: Entry, name: str) -> Handler:
        if is_model(entry):
            return self._nested
        handler = operations.handler_of(entry) if entry.is_operation else _LAYERS.get(entry.kind)
        if handler and not entry.is_custom:
            return handler
        what = quoted(operations.name_of(entry) if entry.is_operation else entry.kind)
        if what in self._said:
            raise AlreadyReported
        self._said.add(what)
        if entry.kind == "Lambda":
            message = f"{name} is a Lambda layer, whose code cannot be counted without running it"
        else:
            noun = "custom layer" if entry.is_custom else "operation" if entry.is_operation else "layer"
            message = f"{name} is the {noun} {what}, which cannot be counted"
        raise SourceError(
            Code.UNSUPPORTED, message, "build it from Keras's own layers, or write this network as a spec"
        )

    def _nested(self, call: Call) -> Sequence[Output]:
        graph, inputs = self.blueprint.graph(call.entry), call.inputs
        given = call.arguments[0] if call.arguments else None
        if isinstance(given, dict) and all(isinstance(given.get(each.name), Node) for each in graph.inputs):
            inputs = [given[each.name] for each in graph.inputs]
        if len(inputs) != len(graph.inputs):
            raise SourceError(Code.STRUCTURE, f"{call.name} has {len(graph.inputs)} inputs, but is given {len(inputs)}")
        group = Group(call.name, call.entry.kind, call.group, call.entry.at)
        outputs = [node for _, node in self.model(graph, inputs, group, call.frozen)]
        if not all(outputs):
            raise AlreadyReported
        return [node for node in outputs if node]

    def account(self, call: Call, part: str, node: Node) -> None:
        """Counts a layer's weights once, however often it is called."""
        entry = call.entry
        owner = self._owners.setdefault((entry.identity, part), node)
        if owner is not node:
            share_weights(self.builder, [node], [owner], owner.name, is_block=False)
            return
        if call.frozen or not _trainable(entry):
            self.builder.freeze(node.weights)
        first = self._namesakes.setdefault(entry.name, entry)
        if first.identity != entry.identity and first.config == entry.config and not self.document.archived:
            message = f"two layers are called {quoted(entry.name)} and have the same options; each one's weights count"
            hint = "to_json() does not say whether they are one shared layer; a .keras archive does"
            self.builder.report(Diagnostic(Code.ASSUMED, message, hint, self.document.model.at))


def _trainable(entry: Entry) -> bool:
    return entry.config.get("trainable") is not False


def _policy(entry: Entry) -> str:
    policy: Any = entry.config.get("dtype")
    match policy:
        case {"config": {"mode": str(mode), "source_name": source}}:
            return f"{mode}_from_{source}"
        case {"config": {"name": str(name)}} | str(name):
            return name
    return ""
