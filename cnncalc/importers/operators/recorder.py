"""Adds an imported graph's layers to a network: their names, their modules and whose weights they count."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import AlreadyReported, ShapeError, SourceError
from ...core.layer import Layer
from ...core.messages import listed
from ...core.names import UniqueNames
from ...core.network import Network
from ...core.node import Group, Node
from ...core.passes import replace_nodes
from ...core.shapes import Shape
from ...core.spans import Span
from ...core.weights import WeightTensor
from ...core.wording import Wording
from ...layers.general import Parameter, Stated, StridedSlice, Unused
from ...layers.reshaping import Reshape, Slice
from .tensors import Tensor, output_of

# The layers' own hints for these speak of the spec language.
_HINTS = {
    Code.INPUT_MISMATCH: "make the layer's input size what arrives, or give the --input that the model was written for",
    Code.RESHAPE_MISMATCH: "the shape may be written for another input size; flattening fits any",
    Code.RANK: "--input is one sample's shape, without the batch axis",
}


class GraphWording(Wording):
    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        return _HINTS.get(error.code)


def _lineage(name: str) -> Iterable[str]:
    """`a`, `a.b` and `a.b.c` for the last."""
    return accumulate(name.split("."), "{}.{}".format)


class Scope:
    """One call of a module."""

    def __init__(self, group: Group | None, leaf: bool, start: int) -> None:
        self.group = group
        self.leaf = leaf  # it has no modules inside
        self.start = start  # the number of nodes before it
        self.nested = False  # a module inside it has made a node


class Graph:
    def __init__(self, builder: Builder, at: Span) -> None:
        self.builder = builder
        self.at = at  # of the operator at hand
        self.batch = 1  # samples that the graph is written for
        self.mixes_samples = False  # a product is not done once for each, so the axis was no batch after all
        self.scopes = [Scope(None, False, 0)]
        self.stored: list[WeightTensor] = []  # all that must be counted, used or not
        self.ignore: tuple[Code, ...] = ()  # warnings about code that is not the user's to change
        self._names = UniqueNames()
        self._groups: dict[Node, Group | None] = {}

    def input(self, name: str, stated: Shape | SourceError, batch_axis: int | None = 0) -> Tensor | None:
        node = self.builder.input(
            self._names.take(name), stated, self.at, batch_multiplier=1 if batch_axis is None else self.batch
        )
        return output_of(node, batch_axis) if node else None

    def enter(self, name: str, type: str, leaf: bool) -> None:
        group = Group(self._names.take(name), type, self.scopes[-1].group)
        self.scopes.append(Scope(group, leaf, len(self.builder.nodes)))

    def leave(self) -> None:
        """A module that is one layer becomes that layer. In a leaf, the only layer with weights takes its name."""
        scope = self.scopes.pop()
        group, nodes = scope.group, self.builder.nodes[scope.start :]
        self.scopes[-1].nested |= bool(nodes)
        if group is None or scope.nested or not (scope.leaf or len(nodes) == 1):
            return
        main = nodes if len(nodes) == 1 else [node for node in nodes if node.outcome.weight_shapes and node.inputs]
        if len(main) == 1:
            self.builder.labels[main[0]] = group.name
        if len(nodes) == 1:
            self._groups[nodes[0]] = group.parent

    def name_for(self, label: str, main: bool = False) -> str:
        """What to call a layer in an error, before the rest of its module is known."""
        scope = self.scopes[-1]
        if scope.group is None:
            return label
        is_module = scope.leaf and (main or scope.start == len(self.builder.nodes))
        return scope.group.name if is_module else f"{scope.group.name}.{label}"

    def add(
        self, layer: Layer, inputs: Sequence[Tensor], batch_axis: int | None, weights: Sequence[Tensor | None] = ()
    ) -> Tensor:
        """`weights` are the tensors behind the layer's own, the kernel first. Raises `AlreadyReported` if it does not fit."""
        label, group = getattr(layer, "function", layer.type), self.scopes[-1].group
        name = self.name_for(label, bool(weights))
        if isinstance(layer, Stated | Reshape | Slice | StridedSlice):
            for each in inputs:
                self.consult(each)
        held = self.held(layer, inputs, [each for each in weights if each])
        node = self.builder.add(name, layer, [each.node for each in inputs], self.at, group, weights=held)
        if node is None:
            raise AlreadyReported
        prefix = f"{group.name}." if group else ""
        own = self.name_of(weights[0].stored[0]) if weights and weights[0] and len(weights[0].stored) == 1 else ""
        is_named = own.startswith(prefix) and own != prefix and (layer.role != "other" or isinstance(layer, Parameter))
        self.builder.labels[node] = self._names.take(own if is_named else prefix + label)
        if self.ignore:
            # There, windows that leave gaps are by design; a last row that is left over comes of the user's input size.
            has_gaps = any(each.kernel < each.stride or each.dilation > 1 for each in node.outcome.windows)
            self.builder.ignore_at(node, *self.ignore, *([Code.UNREAD_PIXELS] if has_gaps else []))
        return output_of(node, batch_axis)

    def name_of(self, stored: WeightTensor) -> str:
        """For a layer that is no module, from its weights: `cls_token`, or `qkv` for F.linear(x, self.qkv.weight)."""
        return "" if stored.kind == "constant" or stored.name == "weight" else stored.name.removesuffix(".weight")

    def consult(self, tensor: Tensor, axes: Iterable[int] | None = None) -> None:
        """Notes that the layers to come may be others if these sizes change: by default, any of the tensor's."""
        node = tensor.node
        if node:
            inner = range(node.rank) if axes is None else [tensor.inner(at) for at in axes if at != tensor.batch_axis]
            for axis in inner:
                node.size(axis)

    def held(
        self, layer: Layer, inputs: Sequence[Tensor], weights: Sequence[Tensor]
    ) -> tuple[WeightTensor, ...] | None:
        held = []
        for tensor in weights:
            fixed = layer.role in ("weighted", "norm") and not tensor.counts
            for stored in tensor.stored:
                if fixed or stored.kind != "constant":
                    held.append(stored.part(tensor.shape) if tensor.size < stored.size else stored)
        return tuple(held)

    def reuses_kernel(self, node: Node) -> bool:
        return False

    def swap(self, node: Node, layer: Layer, weights: tuple[WeightTensor, ...]) -> Node:
        """Gives another layer to a node that nothing has read."""
        new = replace(node, layer=layer, outcome=layer.infer(node.inputs[0].outcome.shape), weights=weights)
        builder = self.builder
        position = len(builder.nodes) - 1
        while builder.nodes[position] is not node:
            position -= 1
        builder.nodes[position] = new
        builder.labels[new] = builder.labels[node]
        builder.ignore_at(new, *builder._ignore_at.get(node, ()))
        builder._size_log.reads.update(
            [(new, axis) for axis in range(node.rank) if (node, axis) in builder._size_log.reads]
        )
        self._groups[new] = self._groups.get(node, node.group)
        return new

    def fail(self, fault: SourceError, label: str | None = None) -> None:
        group = self.scopes[-1].group
        self.builder.fail(fault, self.at, self.name_for(label) if label else group.name if group else None)

    def note(self, message: str, hint: str | None = None) -> None:
        self.builder.report(Diagnostic(Code.ASSUMED, message, hint))

    def finish(self, network: Network) -> Network:
        """The passes that follow a build."""
        labels = self.builder.labels
        renamed = {
            node: replace(node, name=labels[node], group=self._groups.get(node, node.group))
            for node in network.nodes
            if node in labels
        }
        network = replace_nodes(network, renamed)
        if network.complete:
            network = _pruned(network)
        if self.batch > 1:
            network = self._to_one_sample(network)
        return network

    def add_unused_weights(self) -> None:
        used_tensors = {tensor.whole for node in self.builder.nodes for tensor in node.weights}
        unused = [each for each in self.stored if each.size and each.kind != "constant" and each not in used_tensors]
        if not unused:
            return
        values = sum(each.size for each in unused if each.kind == "parameter")
        layer = Unused(values=values, buffers=sum(each.size for each in unused) - values)
        self.builder.add(self._names.take(layer.type), layer, (), self.at, weights=tuple(unused))
        used = {name for each in used_tensors for name in _lineage(each.name)}
        idle = (next((name for name in _lineage(each.name) if name not in used), each.name) for each in unused)
        modules = list(dict.fromkeys(idle))
        where = listed(modules if len(modules) < 5 else [*modules[:3], f"{len(modules) - 3} more"])
        if values:
            self.note(f"the forward pass never touches {values:,} parameters, in {where}; the last row counts them")

    def _to_one_sample(self, network: Network) -> Network:
        batched = set(network.inputs)
        for node in network.nodes:
            if not batched.isdisjoint(node.inputs):
                batched.add(node)
        self.mixes_samples = any(node.macs and node.batch_multiplier % self.batch for node in batched)
        replacements = {}
        for node in batched:
            multiplier = max(node.batch_multiplier // self.batch, 1)
            divisor = self.batch * multiplier
            outcome = node.outcome._replace(macs=node.macs // divisor, connections=node.connections // divisor)
            replacements[node] = replace(node, batch_multiplier=multiplier, outcome=outcome)
        return replace(replace_nodes(network, replacements), size_dependencies=None)


def _pruned(network: Network) -> Network:
    """Drops what an operator gives whether it is wanted or not, such as the other parts of a split."""
    needed = set(network.outputs.values())
    dropped: dict[Node, None] = {}
    for node in reversed(network.nodes):
        if node in needed or node.layer.role != "other" or node.macs or node.outcome.weight_shapes:
            needed.update(node.inputs)
        else:
            dropped[node] = None
    return replace_nodes(network, dropped)
