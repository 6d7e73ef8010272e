"""A layer in its place in the network: its fields, the tensors that it reads, and how it adds its nodes."""

from collections.abc import Sequence

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import Layer
from ...core.node import Node
from ...core.options import Axis
from ...core.shapes import MAX_NAMED_RANK, Shape, axis_names, format_shape
from ...spec.layer_types.spellings import type_key
from ..windows import allow_subsampling
from .text_format import Message

JOIN_HINT = "check num_output, stride and pad along both paths"
_FIELDS = "name type bottom top phase loss_weight param blobs propagate_down include exclude".split()
_OLD_FIELDS = "blobs_lr weight_decay blob_share_mode".split()


class Entry:
    """A `layer` or `layers` message. Raises a `SourceError` if not even its connections can be read."""

    def __init__(self, message: Message, index: int) -> None:
        if "layer" in message:
            hint = "rewrite it with Caffe's upgrade_net_proto_text"
            raise SourceError(Code.UNSUPPORTED, "a layer inside layers is the format of before 2014", hint, message)
        self.message = message
        self.type = message.text("type")
        self.key = type_key(self.type)
        self.bottoms, self.tops = message.texts("bottom"), message.texts("top")
        self.name = message.text("name") or next(iter(self.tops), "") or f"layer{index + 1}"

    def check_fields(self) -> None:
        others = [name for name in self.message.fields if name.endswith("_param")]
        self.message.check_fields(dict.fromkeys([*_FIELDS, *_OLD_FIELDS, f"{self.key}_param", *others]))
        if not self.type:
            raise SourceError(Code.MISSING_OPTION, f"{self.name} has no type", 'add one, as in type: "Convolution"')


class Place:
    def __init__(self, entry: Entry, bottoms: list[Node], batch: int, builder: Builder) -> None:
        self.entry = entry
        self.name = entry.name
        self.bottoms = bottoms
        self.batch = batch
        self.builder = builder
        self.scale: Entry | None = None  # the Scale that completes this BatchNorm

    @property
    def bottom(self) -> Node:
        self.count_bottoms(1, 1)
        return self.bottoms[0]

    def count_bottoms(self, least: int, most: int | None = None) -> None:
        count = len(self.bottoms)
        if not least <= count <= (most or count):
            wanted = f"{least} or more" if most is None else least if least == most else f"{least} or {most}"
            message = f"{self.name} has {count} bottoms, but {self.entry.type} takes {wanted}"
            raise SourceError(Code.STRUCTURE, message, at=self.entry.message.place("bottom"))

    def options(self, name: str, known: str) -> Message:
        """Any other message of options is one that Caffe would pass over, and so perhaps this one misspelt."""
        message = self.entry.message
        stray = [field for field in message.fields if field.endswith("_param") and field != "loss_param"]
        if stray and f"{name}_param" not in message:
            text = f"{self.entry.type} reads {name}_param, and not {stray[0]}"
            raise SourceError(Code.UNKNOWN_OPTION, text, f"write {name}_param", message.place(stray[0]))
        return message.message(f"{name}_param", known)

    def add(self, layer: Layer, inputs: Sequence[Node] = (), part: str = "", options: Message | None = None) -> Node:
        name = f"{self.name}.{part}" if part else self.name
        places = {"groups": options.place("group"), "shape": options.place("shape")} if options else {}
        node = self.builder.add(
            name,
            layer,
            inputs or [self.bottom],
            self.entry.message,
            None,
            places,
            named=self.entry.tops != self.entry.bottoms,
        )
        if node is None:
            raise AlreadyReported
        allow_subsampling(self.builder, node)
        return node

    def shape(self, node: Node, *axes: int) -> Shape:
        """For options that depend on these axes, or on all."""
        for axis in axes or range(node.rank):
            if axis < node.rank:
                node.size(axis)
        return node.outcome.shape

    def axis(self, options: Message, name: str = "axis", default: int = 1, batch: bool = False) -> int:
        """As a position in a shape without the batch axis, which is -1 where `batch` allows it."""
        axis, rank = options.number(name, default), self.bottoms[0].rank + 1
        if not -rank <= axis < rank:
            message = f"{self.name}'s {name} is {axis}, but {self.bottoms[0].name} has {rank} axes with the batch"
            raise SourceError(Code.RANK, message, f"they count from 0 to {rank - 1}", options.place(name))
        if axis % rank == 0 and not batch:
            raise self.unsupported("works along the batch axis", options, name)
        return axis % rank - 1

    def axis_name(self, axis: int) -> Axis:
        rank = self.bottoms[0].rank
        return axis_names(rank)[axis] if rank <= MAX_NAMED_RANK else axis

    def unsupported(self, what: str, options: Message, name: str) -> SourceError:
        return SourceError(Code.UNSUPPORTED, f"{self.name} {what}, which cnncalc cannot count", at=options.place(name))

    def check_same_shapes(self) -> None:
        """Caffe broadcasts nothing."""
        first = self.bottoms[0]
        for other in self.bottoms[1:]:
            if other.outcome.shape != first.outcome.shape:
                pair = " and ".join(f"{format_shape(each.shape)} (from {each.name})" for each in (first, other))
                message = f"{self.name} needs bottoms of one shape, but has {pair}"
                raise SourceError(Code.JOIN_MISMATCH, message, JOIN_HINT)
