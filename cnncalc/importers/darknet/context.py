"""What the function for a section works with: its options, the sections before it, and the builder."""

from collections.abc import Sequence

from ...core.builder import Builder
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import Layer
from ...core.node import Group, Node
from ...layers.reshaping import Reshape
from ..indexed_layers import check_index
from ..windows import allow_subsampling
from .options import SectionOptions
from .spatial_sizes import SpatialSizes
from .syntax import CfgSection


class BuiltSections:
    """The sections of one build so far. Each list has an item for each section, at Darknet's index."""

    def __init__(self, only_in_alexeyab: CfgSection | None) -> None:
        self.only_in_alexeyab = only_in_alexeyab  # a section of the whole file that the original Darknet lacks
        self.contexts: list[SectionContext] = []
        self.outputs: list[Node | None] = []  # None after an error
        self.sizes = SpatialSizes()


class SectionContext:
    """One section while its layers are added. To ask for a tensor that an error left unknown abandons the section."""

    def __init__(
        self, section: CfgSection, label: str, previous: Node | None, built: BuiltSections, builder: Builder
    ) -> None:
        self.section = section
        self.options = SectionOptions(section, builder)
        self.label = label
        self.index = len(built.contexts)
        self.name = f"{label}_{self.index}"
        self.built = built
        self.builder = builder
        self.group: Group | None = None  # of the layers that are added from now on
        self.nodes: list[Node] = []
        self._previous = previous

    def previous(self) -> Node:
        """Gives the output of the section before, or the network's input."""
        return _known(self._previous)

    def previous_image(self) -> Node:
        return self.as_image(self.previous())

    def as_image(self, node: Node) -> Node:
        """Gives a tensor spatial axes if it has none. To Darknet, a vector is an image of one pixel."""
        if node.rank > 1:
            return node
        return self.add(Reshape(shape=(-1, 1, 1)), [node], "image")

    def output(self) -> Node:
        """Gives this section's output to a later section."""
        return _known(self.built.outputs[self.index])

    def sections_named_by(self, key: str) -> list["SectionContext"]:
        """Finds the earlier sections whose indexes an option lists."""
        indexes = self.options.integers(key)
        hint = "sections count from 0, leaving out [net]; a negative index counts back from this one"
        for index in indexes:
            check_index(self.name, index, self.index, hint, self.section.span_of(key))
        return [self.built.contexts[index] for index in indexes]

    def add(self, layer: Layer, inputs: Sequence[Node], part: str = "") -> Node:
        """Adds a layer under the section's name. `part` tells apart the layers of a section that has several."""
        name = f"{self.name}.{part}" if part else self.name
        node = _known(self.builder.add(name, layer, inputs, self.section.at, self.group, self.section.option_spans))
        allow_subsampling(self.builder, node)
        self.built.sizes.record(node)
        self.nodes.append(node)
        return node

    def report(self, error: SourceError) -> None:
        """Reports an error in this section, at its header unless the error has a span."""
        self.builder.fail(error, self.section.at, self.name)


def _known(node: Node | None) -> Node:
    if node is None:
        raise AlreadyReported
    return node
