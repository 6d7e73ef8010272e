"""A copy of the outline that a converter can rearrange and annotate. Its leaves start as single layers."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from ..analysis.outline import Block, Element, Outline
from ..core.diagnostics import Diagnostic
from ..core.network import Network
from ..core.node import Node

_REUSE = re.compile(r"#\d+")  # tells the calls of one module apart
_CONTAINERS = ("Sequential", "ModuleList", "ModuleDict", "")
_UNTYPED = "module"  # where an ONNX file names a module, but not its class


class Inexpressible(Exception):
    """The target has no way to say some of the network."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.diagnostics = diagnostics


class Part:
    """A run of nodes: one layer, or a call with parts of its own."""

    def __init__(
        self, network: Network, name: str, type: str, nodes: Sequence[Node], parts: list["Part"], outputs: list[Node]
    ) -> None:
        self.network = network
        self.name = name  # dotted, from the top
        self.named = bool(nodes) and not parts and nodes[0].named  # by the user
        self.type = type
        self.nodes = nodes
        self.parts = parts
        self.outputs = outputs  # what is read after it
        self.inputs = list(nodes[0].inputs) if nodes and not parts else _read_from_outside(parts)
        self.is_container = False  # it only holds others: the repeats of a step, or a Sequential
        self.twin: Part | None = None  # an earlier part beside it, all of whose weights it uses
        # A target fills these in: what must be equal in every call of a template, and what may differ.
        self.form: Hashable = None
        self.slots: list[Any] = []
        self.template: Any = None
        self.counterpart = self  # in the body of its caller's template
        self.condition: Any = None  # where some calls of that template leave it out

    @property
    def node(self) -> Node:
        return self.nodes[-1]

    @property
    def weighted(self) -> list[Node]:
        return [node for node in self.nodes if node.outcome.weight_shapes]

    @property
    def is_frozen(self) -> bool:
        learnt = [tensor for node in self.nodes for tensor in node.weights if tensor.kind == "parameter"]
        return bool(learnt) and all(tensor.frozen for tensor in learnt)

    def walk(self) -> Iterator["Part"]:
        """Each part after its own parts."""
        for part in self.parts:
            yield from part.walk()
        yield self

    def local_name(self, part: "Part") -> str:
        """What this call knows one of its parts as."""
        if not self.name:
            return part.name
        name, own = _REUSE.sub("", part.name), _REUSE.sub("", self.name)
        return part.type if name == own else name.removeprefix(f"{own}.")

    def passed_on(self, part: "Part") -> Node:
        """What stands for a part's output when it is left out: that of the part before it, if it reads that."""
        position = self.parts.index(part)
        before = self.parts[position - 1].outputs if position else []
        return next((node for node in part.inputs if node in before), part.inputs[0])

    def wiring(self) -> Hashable:
        """Which tensor goes where, by number."""
        tensors = [*self.inputs, *(node for part in self.parts for node in part.outputs)]
        number = {node: index for index, node in enumerate(tensors)}
        position = {part: index for index, part in enumerate(self.parts)}
        reads = tuple((tuple(map(number.get, part.inputs)), part.twin and position[part.twin]) for part in self.parts)
        return reads, tuple(map(number.get, self.outputs))

    def is_chain(self) -> bool:
        """Whether each part reads the one before it and nothing else."""
        tensors = [self.inputs[:1], *(part.outputs for part in self.parts)]
        return self.outputs == tensors[-1] and all(
            len(part.outputs) == 1 and part.inputs == before != [] for before, part in zip(tensors, self.parts)
        )


def _read_from_outside(parts: list[Part]) -> list[Node]:
    made = {node for part in parts for node in part.outputs}
    return list(dict.fromkeys(node for part in parts for node in part.inputs if node not in made))


class Tree:
    def __init__(self, network: Network) -> None:
        self.network = network
        nodes = network.nodes
        self._position = {node: index for index, node in enumerate(nodes)}
        self._last_read = {source: index for index, node in enumerate(nodes) for source in node.inputs}
        self._last_read |= dict.fromkeys(network.outputs.values(), len(nodes))
        outline = Outline(network)
        self.root = Part(network, "", network.name, nodes, self._parts(outline), list(outline.outputs))
        self.root.inputs = list(network.inputs)

    def call(self, name: str, type: str, parts: list[Part]) -> Part:
        nodes = [node for part in parts for node in part.nodes]
        end = self._position[nodes[-1]]
        outputs = [node for part in parts for node in part.outputs if self._last_read.get(node, 0) > end]
        return Part(self.network, name, type, nodes, parts, outputs or nodes[-1:])

    def _parts(self, element: Element) -> list[Part]:
        parts: list[Part] = []
        for child in element.children:
            if isinstance(child, Block):
                parts.append(self._call_of(child))
            else:
                parts += [Part(self.network, node.name, node.layer.type, [node], [], [node]) for node in child.nodes]
        return parts

    def _call_of(self, block: Block) -> Part:
        group = block.group
        call = self.call(block.name, "block" if group.type == _UNTYPED else group.type, self._parts(block))
        is_list = group.type == _UNTYPED and all(call.local_name(part).isdigit() for part in call.parts)
        call.is_container = group.repeats != 1 or group.type in _CONTAINERS or is_list
        return call


def dissolve(call: Part, should: Callable[[Part], bool]) -> None:
    """Puts the parts of such calls in their place, from the inside outwards."""
    parts = []
    for part in call.parts:
        dissolve(part, should)
        parts += part.parts if part.parts and should(part) else [part]
    call.parts = parts


def find_twins(call: Part, alike: Callable[[Part, Part], bool]) -> None:
    first: dict[tuple[Node, ...], Part] = {}
    for part in call.parts:
        owners = tuple(part.network.shares_with(node) or node for node in part.weighted)
        earlier = first.setdefault(owners, part) if owners else part
        part.twin = earlier if earlier is not part and alike(earlier, part) else None


def entangled(parts: Sequence[Part]) -> set[Part]:
    """Those that have some of their weights in common with another, but not all."""
    owners = {part: tuple(part.network.shares_with(node) or node for node in part.weighted) for part in parts}
    company: dict[Node, set[tuple[Node, ...]]] = {}
    for together in set(owners.values()):
        for owner in together:
            company.setdefault(owner, set()).add(together)
    return {part for part, together in owners.items() if any(len(company[owner]) > 1 for owner in together)}


def words_of(type: str) -> list[str]:
    """Of snake_case or CamelCase."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", type))


def each_once(diagnostics: Iterable[Diagnostic], most: int = 10) -> list[Diagnostic]:
    """The first of each kind, told apart by the hint."""
    first: dict[str | None, Diagnostic] = {}
    for each in diagnostics:
        first.setdefault(each.hint, each)
    return list(first.values())[:most]
