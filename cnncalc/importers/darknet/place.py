"""A section in its place in the network: its options, the layers before it, and how it adds its own."""

from collections.abc import Sequence
from fractions import Fraction

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import LAYER_TYPES, Layer
from ...core.messages import did_you_mean, quoted
from ...core.node import Group, Node
from ...layers.activations import LeakyRelu
from ...layers.norm import BatchNorm
from ...layers.reshaping import Reshape
from ..tables import check_index, excuse_subsampling, foreign
from .cfg import Options, Section

_LEAKY = LeakyRelu(slope=Fraction(1, 10))
_ACTIVATIONS = {"logistic": "sigmoid", "swish": "silu", "leaky": "leaky_relu"} | {
    name: name for name in ("relu", "relu6", "elu", "selu", "gelu", "tanh", "hardtanh", "mish")
}
_OWN_ACTIVATIONS = (
    *("relie", "ramp", "plse", "stair", "lhtan", "loggy", "hard_mish", "revleaky"),
    *("normalize_channels", "normalize_channels_softmax", "normalize_channels_softmax_maxval"),
)


class Place(Options):
    def __init__(self, section: Section, kind: str, earlier: list["Place"], image: Node | None, builder: Builder):
        super().__init__(section, lambda fault: builder.fail(fault, section.at))
        self.kind = kind
        self.index = len(earlier)
        self.name = f"{kind}_{self.index}"
        self.earlier = earlier  # the list goes on growing
        self.builder = builder
        self.group: Group | None = None
        self.nodes: list[Node] = []
        self.output: Node | None = None
        self._previous = earlier[-1].output if earlier else image

    @property
    def previous(self) -> Node:
        return known(self._previous)

    def image(self) -> Node:
        """The previous tensor with spatial axes: to Darknet, a vector is an image of one pixel."""
        previous = self.previous
        return previous if previous.rank > 1 else self.add(Reshape(shape=(-1, 1, 1)), [previous], "image")

    def add(self, layer: Layer, inputs: Sequence[Node], part: str = "") -> Node:
        name = f"{self.name}.{part}" if part else self.name
        node = known(self.builder.add(name, layer, inputs, self.section.at, self.group, self.section.options))
        excuse_subsampling(self.builder, node)
        self.nodes.append(node)
        return node

    def channels(self, node: Node) -> int:
        return node.size(0)

    def places(self, key: str) -> list["Place"]:
        """The sections that an option names by their indexes."""
        indexes = self.numbers(key)
        hint = "sections count from 0, leaving out [net]; a negative index counts back from this one"
        for index in indexes:
            check_index(self.name, index, self.index, hint, self.section.place(key))
        return [self.earlier[index % self.index] for index in indexes]

    def weighted(self, layer: Layer, source: Node, has_norm: bool = False) -> Node:
        """With a batch norm, the bias is the norm's shift."""
        node = self.add(layer.replace(bias=False) if has_norm else layer, [source])
        return self.activated(self.add(BatchNorm(), [node], "norm") if has_norm else node, "logistic")

    def activated(self, node: Node, default: str, part: str = "activation") -> Node:
        name = self.text("activation", default)
        if name == "linear":
            return node
        if name in _OWN_ACTIVATIONS:
            return self.add(foreign(name, "activation")(), [node], part)
        if name not in _ACTIVATIONS:
            hint = did_you_mean(name, ["linear", *_ACTIVATIONS, *_OWN_ACTIVATIONS])
            message = f"Darknet has no activation {quoted(name)}, and takes relu instead"
            self.note(SourceError(Code.ASSUMED, message, hint, self.section.place("activation")))
        layer = LAYER_TYPES[_ACTIVATIONS.get(name, "relu")]
        return self.add(_LEAKY if layer is LeakyRelu else layer(), [node], part)


def known(node: Node | None) -> Node:
    if node is None:
        raise AlreadyReported
    return node
