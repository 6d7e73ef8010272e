"""Adds an imported graph's layers to a network: their names, their modules and whose weights they count."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from ...core.builder import Builder
from ...core.diagnostics import Diagnostic, Fault, listed
from ...core.layer import Layer
from ...core.network import Group, Network, Node
from ...core.quantities import DTYPE_BITS
from ...core.shapes import Shape
from ...core.source import Position
from ...layers.general import Parameter, Stated, StridedSlice, Unused
from ...layers.reshaping import Reshape, Slice
from .tensors import Stored, Tensor, output_of

# The layers' own hints for these speak of the spec language.
_HINTS = {
    "input-mismatch": "make the layer's input size what arrives, or give the --input that the model was written for",
    "reshape-mismatch": "the shape may be written for another input size; flattening fits any",
    "rank": "--input is one sample's shape, without the batch axis",
}


def _lineage(name: str) -> Iterable[str]:
    """`a`, `a.b` and `a.b.c` for the last."""
    return accumulate(name.split("."), "{}.{}".format)


class Halt(BaseException):
    """An error has been reported. It is no `Exception`, so that a model's own handlers let it through."""


class Scope:
    """One call of a module."""

    def __init__(self, group: Group | None, leaf: bool, start: int) -> None:
        self.group = group
        self.leaf = leaf  # it has no modules inside
        self.start = start  # the number of nodes before it
        self.nested = False  # a module inside it has made a node


class Graph:
    def __init__(self, builder: Builder, at: Position) -> None:
        self.builder = builder
        self.network = builder.network
        self.at = at  # of the operator at hand
        self.batch = 1  # samples that the graph is written for
        self.mixes_samples = False  # a product is not done once for each, so the axis was no batch after all
        self.scopes = [Scope(None, False, 0)]
        self.stored: list[Stored] = []  # all that must be counted, used or not
        self.dtypes: Counter[str] = Counter()  # of the weights
        self.ignore: tuple[str, ...] = ()  # warnings about code that is not the user's to change
        self.consulted: set[tuple[Node, int]] | None = set()  # see Network.consulted
        self._uses: Counter[str] = Counter()

    def input(self, name: str, stated: Shape | Fault, lead: int | None = 0) -> Tensor | None:
        node = self.builder.input(self._unique(name), stated, self.at)
        if node and lead is not None:
            node.fold = self.batch
        return output_of(node, lead) if node else None

    def enter(self, name: str, type: str, leaf: bool) -> None:
        group = Group(self._unique(name), type, self.scopes[-1].group)
        self.scopes.append(Scope(group, leaf, len(self.network.nodes)))

    def leave(self) -> None:
        """A module that is one layer becomes that layer. In a leaf, the only layer with weights takes its name."""
        scope = self.scopes.pop()
        group, nodes = scope.group, self.network.nodes[scope.start :]
        self.scopes[-1].nested |= bool(nodes)
        if group is None or scope.nested or not (scope.leaf or len(nodes) == 1):
            return
        main = nodes if len(nodes) == 1 else [node for node in nodes if node.outcome.weights and node.inputs]
        if len(main) == 1:
            main[0].name = group.name
        if len(nodes) == 1:
            nodes[0].group = group.parent

    def name_for(self, label: str, main: bool = False) -> str:
        """What to call a layer in an error, before the rest of its module is known."""
        scope = self.scopes[-1]
        if scope.group is None:
            return label
        is_module = scope.leaf and (main or scope.start == len(self.network.nodes))
        return scope.group.name if is_module else f"{scope.group.name}.{label}"

    def add(
        self, layer: Layer, inputs: Sequence[Tensor], lead: int | None, weights: Sequence[Tensor | None] = ()
    ) -> Tensor:
        """`weights` are the tensors behind the layer's own, the kernel first. Raises `Halt` if it does not fit."""
        label, group = getattr(layer, "function", layer.type), self.scopes[-1].group
        name = self.name_for(label, bool(weights))
        if isinstance(layer, Stated | Reshape | Slice | StridedSlice):
            for each in inputs:
                self.consult(each)
        node = self.builder.add(name, layer, [each.node for each in inputs], self.at, group)
        if node is None:
            self._reword()
            raise Halt
        prefix = f"{group.name}." if group else ""
        own = self.name_of(weights[0].stored[0]) if weights and weights[0] and len(weights[0].stored) == 1 else ""
        is_named = own.startswith(prefix) and own != prefix and (layer.role != "other" or isinstance(layer, Parameter))
        node.name = self._unique(own if is_named else prefix + label)
        if self.ignore:
            # There, windows that leave gaps are by design; a last row that is left over comes of the user's input size.
            has_gaps = any(each.kernel < each.stride or each.dilation > 1 for each in node.outcome.windows)
            node.ignore = (*self.ignore, "unread-pixels") if has_gaps else self.ignore
        if weights or node.outcome.weights:
            self.count(node, [each for each in weights if each])
        return output_of(node, lead)

    def name_of(self, stored: Stored) -> str:
        """For a layer that is no module, from its weights: `cls_token`, or `qkv` for F.linear(x, self.qkv.weight)."""
        return "" if stored.kind == "constant" or stored.name == "weight" else stored.name.removesuffix(".weight")

    def consult(self, tensor: Tensor, axes: Iterable[int] | None = None) -> None:
        """Notes that the layers to come may be others if these sizes change: by default, any of the tensor's."""
        node = tensor.node
        if node and self.consulted is not None:
            inner = range(len(node.shape)) if axes is None else [tensor.inner(at) for at in axes if at != tensor.lead]
            self.consulted.update([(node, axis) for axis in inner])

    def count(self, node: Node, weights: Sequence[Tensor]) -> None:
        """Each stored value counts once, at the first node that uses it."""
        node.params = node.trainable = node.buffers = 0
        owner = None
        for tensor in weights:
            fixed = node.layer.role in ("weighted", "norm") and not tensor.counts
            for stored in tensor.stored:
                if fixed or stored.kind != "constant":
                    owner = owner or stored.owner
                    # A slice counts its own part, as when one matrix holds the query, key and value.
                    self._charge(node, stored, min(stored.left, tensor.size))
        if owner and not node.params + node.buffers:
            node.share(owner)

    def fail(self, fault: Fault, label: str | None = None) -> None:
        group = self.scopes[-1].group
        self.builder.fail(fault, self.at, self.name_for(label) if label else group.name if group else None)

    def note(self, message: str, hint: str | None = None) -> None:
        self.builder.report(Diagnostic("assumed", message, hint))

    def finish(self, outputs: Mapping[str, Tensor]) -> Network:
        network = self.network
        if network.complete:
            self._prune({each.node for each in outputs.values()})
            self._count_the_rest()
        if self.batch > 1:
            self._to_one_sample()
        else:
            network.consulted = self.consulted
        stored_as = max(self.dtypes, key=lambda dtype: self.dtypes[dtype], default="float32")
        if stored_as in DTYPE_BITS:
            network.dtype = stored_as
        else:
            self.note(f"the weights are {stored_as}, but memory is worked out for float32")
        return self.builder.finish({name: each.node for name, each in outputs.items()})

    def _unique(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else self._unique(f"{name}#{self._uses[name]}")

    def _reword(self) -> None:
        failures, diagnostics = self.network.failures, self.network.diagnostics
        if failures and failures[-1].diagnostic is diagnostics[-1] and diagnostics[-1].code in _HINTS:
            diagnostics[-1] = diagnostics[-1]._replace(hint=_HINTS[diagnostics[-1].code])
            failures[-1] = failures[-1]._replace(diagnostic=diagnostics[-1])

    def _charge(self, node: Node, stored: Stored, values: int) -> None:
        stored.left -= values
        stored.owner = stored.owner or node
        self.dtypes[stored.dtype] += values
        if stored.kind == "parameter":
            node.params += values
            node.trainable += values * stored.trainable
        else:
            node.buffers += values

    def _prune(self, needed: set[Node | None]) -> None:
        """Drops what an operator gives whether it is wanted or not, such as the other parts of a split."""
        kept, asked = [], {node for node, _ in self.consulted or ()}
        for node in reversed(self.network.nodes):
            if node in needed or node.layer.role != "other" or node.macs or node.outcome.weights:
                kept.append(node)
                needed.update(node.inputs)
            elif node in asked:
                asked.update(node.inputs)
                for source in node.inputs:
                    self.consult(output_of(source, None))
        self.network.nodes[:] = reversed(kept)

    def _count_the_rest(self) -> None:
        rest = [each for each in self.stored if each.left and each.kind != "constant"]
        unused = [each for each in rest if each.owner is None]
        row = None
        if unused:
            values = sum(each.size for each in unused if each.kind == "parameter")
            layer = Unused(values=values, buffers=sum(each.size for each in unused) - values)
            row = self.add(layer, (), None).node
            used = {name for each in self.stored if each.owner for name in _lineage(each.name)}
            idle = (next((name for name in _lineage(each.name) if name not in used), each.name) for each in unused)
            modules = list(dict.fromkeys(idle))
            where = listed(modules if len(modules) < 5 else [*modules[:3], f"{len(modules) - 3} more"])
            if values:
                self.note(f"the forward pass never touches {values:,} parameters, in {where}; the last row counts them")
        for each in rest:
            if owner := each.owner or row:
                self._charge(owner, each, each.left)

    def _to_one_sample(self) -> None:
        batched = set(self.network.inputs)
        for node in self.network.nodes:
            if not batched.isdisjoint(node.inputs):
                batched.add(node)
        self.mixes_samples = any(node.macs and node.fold % self.batch for node in batched)
        for node in batched:
            node.fold = max(node.fold // self.batch, 1)
            node.macs //= self.batch
            node.connections //= self.batch
