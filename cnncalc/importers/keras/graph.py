"""A Sequential or functional model of Keras 2 or 3, as calls of layers in running order."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, quoted
from .document import Document, Entry, Reference, reference

# Keras passes these along by itself, and they change no figure.
_MASKS = ("mask", "query_mask", "value_mask", "key_mask", "sequences_mask", "inputs_mask")


class Step(NamedTuple):
    """One call of a layer. Its arguments hold a `Reference` for each tensor."""

    entry: Entry
    call: int
    arguments: list[Any]
    keywords: dict[str, Any]


class Graph(NamedTuple):
    inputs: list[Entry]
    steps: list[Step]
    outputs: list[Reference] | None  # None for all those of the last step


def is_model(entry: Entry) -> bool:
    """A subclass that was built from inputs and outputs is saved like any functional model."""
    return _is_chain(entry) or "input_layers" in entry.config


def _is_chain(entry: Entry) -> bool:
    return entry.kind in ("Sequential", "Pipeline") and not entry.is_custom


def graph_of(model: Entry, document: Document) -> Graph:
    layers = model.config.get("layers")
    if not isinstance(layers, list) or not layers:
        raise SourceError(
            Code.STRUCTURE, f"the model {quoted(model.name)} has no layers", "save it after adding them", model.at
        )
    entries = [document.entry(saved, model.at) for saved in layers]
    return _chain(model, entries) if _is_chain(model) else _Functional(model, entries).graph()


def leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    """In Keras's order, which sorts a dict by its keys."""
    if depth > limits.NESTING:
        raise SourceError(Code.LIMIT, f"a layer's arguments are nested more than {limits.NESTING} deep")
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list):
        for each in value:
            yield from leaves(each, depth + 1)
    else:
        yield value


def replaced(value: Any, replace: Callable[[Any], Any], depth: int = 0) -> Any:
    """A copy, with each part for which `replace` gives something other than None swapped for that."""
    if (new := replace(value)) is not None:
        return new
    if depth > limits.NESTING:
        raise SourceError(Code.LIMIT, f"a layer's arguments are nested more than {limits.NESTING} deep")
    if isinstance(value, dict):
        return {key: replaced(each, replace, depth + 1) for key, each in value.items()}
    return [replaced(each, replace, depth + 1) for each in value] if isinstance(value, list) else value


def references(*values: Any) -> list[Reference]:
    return [each for each in leaves(list(values)) if isinstance(each, Reference)]


def _chain(model: Entry, entries: list[Entry]) -> Graph:
    if entries[0].kind == "InputLayer":
        first = entries.pop(0)
    else:
        built = model.saved.get("build_config")
        shape = entries[0].config.get("batch_input_shape") or model.config.get("build_input_shape")
        shape = shape or (built.get("input_shape") if isinstance(built, dict) else None)
        first = model._replace(name="input", config={"batch_shape": shape})
    steps, tensor = [], Reference(first.name, 0, 0)
    # Counting the calls from 1 keeps them apart, whatever the layers are called.
    for call, entry in enumerate(entries, 1):
        steps.append(Step(entry, call, [tensor], {}))
        tensor = Reference(entry.name, call, 0)
    return Graph([first], steps, None if steps else [tensor])


class _Functional:
    def __init__(self, model: Entry, entries: list[Entry]) -> None:
        self.model = model
        self.entries: dict[str, Entry] = {}
        for entry in entries:
            if self.entries.setdefault(entry.name, entry) is not entry:
                raise SourceError(
                    Code.DUPLICATE_NAME, f"two layers are called {quoted(entry.name)}", "rename one", entry.at
                )

    def graph(self) -> Graph:
        steps = [_step(entry, call, node) for entry in self.entries.values() for call, node in enumerate(_nodes(entry))]
        inputs, outputs = (self._ends(key) for key in ("input_layers", "output_layers"))
        # Keras may count a nested model's definition as its first call: always among the outputs in Keras 3, and
        # everywhere or nowhere in Keras 2.
        if any(isinstance(node, dict) and "args" in node for entry in self.entries.values() for node in _nodes(entry)):
            nested = {name for name, entry in self.entries.items() if "input_layers" in entry.config}
            outputs = [each._replace(call=max(each.call - 1, 0)) if each.layer in nested else each for each in outputs]
        else:
            read = references(outputs, *[[step.arguments, step.keywords] for step in steps])
            from_zero = {each.layer for each in read if each.call == 0}
            steps = [
                step._replace(call=step.call + 1) if is_model(step.entry) and step.entry.name not in from_zero else step
                for step in steps
            ]
        entries = [self.entries.get(each.layer) for each in inputs]
        if missing := [each for each, entry in zip(inputs, entries) if entry is None]:
            raise self._unknown(missing[0], self.model)
        return Graph([entry for entry in entries if entry], self._in_running_order(steps, inputs, outputs), outputs)

    def _ends(self, key: str) -> list[Reference]:
        if not (ends := references(replaced(self.model.config.get(key), reference))):
            raise SourceError(Code.STRUCTURE, f"the model {quoted(self.model.name)} has no {key}", at=self.model.at)
        return ends

    def _in_running_order(self, steps: list[Step], inputs: list[Reference], outputs: list[Reference]) -> list[Step]:
        """Branch by branch, as the model was written. Keras lists its layers by depth, which interleaves them."""
        by_call = {(step.entry.name, step.call): step for step in steps}
        done, started = {(each.layer, 0) for each in inputs}, set()
        ordered = []
        # An operation that no output needs only worked out a mask.
        wanted = [
            *outputs,
            *(Reference(name, call, 0) for (name, call), step in by_call.items() if not step.entry.is_operation),
        ]
        pending = [(each, self.model, False) for each in reversed(wanted)]
        while pending:
            tensor, reader, ready = pending.pop()
            if (key := tensor[:2]) in done:
                continue
            if (step := by_call.get(key)) is None:
                raise self._unknown(tensor, reader)
            if ready:
                done.add(key)
                ordered.append(step)
            elif key in started:
                raise SourceError(
                    Code.STRUCTURE, f"the layer {quoted(tensor.layer)} reads its own output", at=step.entry.at
                )
            else:
                started.add(key)
                pending.append((tensor, reader, True))
                pending += [(each, step.entry, False) for each in reversed(references(step.arguments, step.keywords))]
        return ordered

    def _unknown(self, tensor: Reference, reader: Entry) -> SourceError:
        what = f"call {tensor.call} of " if tensor.layer in self.entries else ""
        message = f"{quoted(reader.name)} reads {what}{quoted(tensor.layer)}, which the model does not have"
        return SourceError(
            Code.UNKNOWN_NAME, message, None if what else did_you_mean(tensor.layer, self.entries), reader.at
        )


def _nodes(entry: Entry) -> list[Any]:
    nodes = entry.saved.get("inbound_nodes", [])
    if not isinstance(nodes, list):
        raise SourceError(Code.STRUCTURE, f"the inbound_nodes of {quoted(entry.name)} are not a list", at=entry.at)
    return nodes


def _step(entry: Entry, call: int, node: Any) -> Step:
    match node:
        case {"args": list(arguments), "kwargs": dict(keywords)}:
            return Step(entry, call, arguments, {key: keywords[key] for key in keywords if key not in _MASKS})
    # Keras 2 saves the first argument, and repeats the other arguments beside each tensor of it.
    found: dict[str, Any] = {}

    def tensor_or_constant(value: Any) -> Any:
        match value:
            case [str(layer), int(), constant, dict(others)]:
                found.update(replaced(others, reference))
                return constant if layer == "_CONSTANT_VALUE" else reference(value)
        return reference(value)

    first = replaced(node, tensor_or_constant)
    return Step(entry, call, [first[0] if isinstance(first, list) and len(first) == 1 else first], found)
