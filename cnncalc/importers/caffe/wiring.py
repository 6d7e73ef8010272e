"""Connects the layers of one phase through their blobs."""

from collections import Counter

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.messages import did_you_mean, quoted
from ...core.node import Node
from .inputs import Declared, is_source, of_layer
from .params import Blob, apply_params
from .place import Entry, Place
from .types import BUILT_IN_SCALE, RULES, TYPES

# They judge or decode the network's outputs, as do all whose type ends in Loss.
_JUDGES = ("accuracy", "detectionoutput", "detectionevaluate", "argmax", "hdf5output")
_NEED_TENSORS = ("convolution", "deconvolution", "innerproduct", "pooling", "batchnorm")
_UNSUPPORTED = (
    "python lstm rnn embed spp im2col filter reduction batchreindex parameter"
    " roipooling psroipooling roialign upsample interp bn reorg"  # of forks, which differ in what they mean
)


class Wiring:
    """A blob is a node, None after an error, or a label: data that only losses need, and that has no row."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.blobs: dict[str, Node | Declared | None] = {}
        self.writers: dict[str, Entry] = {}
        self.unread: dict[str, None] = {}
        self.judged: dict[str, Node] = {}
        self.sized_by: set[Node] = set()  # read for their shape alone, or silenced
        self.named: dict[str, Blob] = {}
        self.batch = 1
        self.wired = True  # False once a layer's tops are unknown

    def declare(self, inputs: list[Declared]) -> None:
        for each in inputs:
            wanted = not each.is_label or each.name in self.builder.request.inputs
            self.blobs[each.name] = self._input(each) if wanted else each

    def _input(self, declared: Declared) -> Node | None:
        if not self.builder.inputs:
            self.batch = declared.batch
        shape = declared.shape if isinstance(declared.shape, SourceError) else declared.shape[1:] or (1,)
        return self.builder.input(declared.name, shape, declared.at)

    def run(self, entries: list[Entry]) -> dict[str, Node]:
        """The outputs: what losses judge, and what nothing reads."""
        readers = Counter(bottom for entry in entries for bottom in entry.bottoms)
        scale = None
        for entry, following in zip(entries, [*entries[1:], None]):
            if entry is scale:
                continue
            scale = following if following and _completes(following, entry, readers) else None
            try:
                self._connect(entry, scale)
            except (SourceError, AlreadyReported) as error:
                if isinstance(error, SourceError):
                    self.builder.fail(error, entry.message, entry.name)
                self.blobs.update(dict.fromkeys((scale or entry).tops))
            if self.builder.has_too_many_errors:
                break
        ends = {name: blob for name in self.unread if isinstance(blob := self.blobs[name], Node)}
        for node in self.sized_by:
            self.builder.ignore_at(node, Code.UNUSED_OUTPUT)
        return self.judged | ends

    def _connect(self, entry: Entry, scale: Entry | None) -> None:
        for name in entry.bottoms:
            self.unread.pop(name, None)
        entry.check_fields()
        self._check_tops(entry)
        if is_source(entry):
            self.declare(of_layer(entry))
            return
        is_judge = entry.key.endswith("loss") or entry.key in _JUDGES
        if not (is_judge or entry.key in RULES or entry.key in ("silence", "priorbox")):
            raise _unknown_type(entry)
        bottoms = [self._bottom(entry, index) for index in range(len(entry.bottoms))]
        tops: list[Node] | list[Declared]
        only_labels = bottoms and all(isinstance(each, Declared) for each in bottoms)
        if entry.key in RULES and (entry.key in _NEED_TENSORS or not only_labels):
            tops = self._add(entry, scale)
        else:
            for name, node in zip(entry.bottoms, bottoms):
                if isinstance(node, Node):
                    self.sized_by.add(node)
                    if is_judge and node.inputs:
                        self.judged[name] = node
            # Should a layer need one of them after all, it is the label's shape that the user can give.
            unknown = [
                each.shape for each in bottoms if isinstance(each, Declared) and isinstance(each.shape, SourceError)
            ]
            why = unknown[0] if unknown and only_labels else None
            tops = [Declared(top, why or _not_counted(top, entry), entry.message, True) for top in entry.tops]
        names = (scale or entry).tops
        self.blobs.update(zip(names, tops))
        self.unread.update(dict.fromkeys(names))

    def _add(self, entry: Entry, scale: Entry | None) -> list[Node]:
        if not entry.tops:
            raise SourceError(Code.STRUCTURE, f"{entry.name} has no top", f'add one, as in top: "{entry.name}"')
        place = Place(entry, [self._tensor(name) for name in entry.bottoms], self.batch, self.builder)
        if scale:
            scale.check_fields()
            self._check_tops(scale)
            place.scale = scale
        nodes = RULES[entry.key](place)
        if len(nodes) != len(entry.tops):
            message = f"{entry.name} has {len(entry.tops)} tops, but makes {len(nodes)}"
            raise SourceError(Code.STRUCTURE, message, at=entry.message.place("top"))
        if entry.key == "crop":
            self.sized_by.add(place.bottoms[1])
        if entry.key != "split":
            apply_params(self.builder, nodes[0], entry.message, scale.message if scale else None, self.named)
        return nodes

    def _tensor(self, name: str) -> Node:
        blob = self.blobs[name]
        node = self.blobs[name] = self._input(blob) if isinstance(blob, Declared) else blob
        if node is None:
            raise AlreadyReported
        return node

    def _bottom(self, entry: Entry, index: int) -> Node | Declared | None:
        name = entry.bottoms[index]
        if name in self.blobs:
            return self.blobs[name]
        if not self.wired:
            raise AlreadyReported
        self.blobs[name] = None
        others = [each for each in reversed(self.blobs) if each != name]
        hint = did_you_mean(name, others, "a bottom is an input, or the top of an earlier layer of this phase")
        message = f"{entry.name} reads {quoted(name)}, which no earlier layer makes"
        raise SourceError(Code.UNKNOWN_NAME, message, hint, entry.message.scalars("bottom")[index])

    def _check_tops(self, entry: Entry) -> None:
        for index, top in enumerate(entry.tops):
            first = self.writers.setdefault(top, entry)
            if first is not entry and entry.bottoms[index : index + 1] != [top]:
                message = f"the top {quoted(top)} is already made by {first.name}, on line {first.message.line}"
                hint = "rename it; only a layer that has it as its bottom may overwrite it"
                raise SourceError(Code.DUPLICATE_NAME, message, hint, entry.message.scalars("top")[index])


def _completes(scale: Entry, norm: Entry, readers: Counter[str]) -> bool:
    """Whether the two are what other frameworks call one batch norm."""
    if (norm.key, scale.key) != ("batchnorm", "scale") or scale.bottoms != norm.tops or len(scale.tops) != 1:
        return False
    try:
        options, own = scale.message.message("scale_param"), norm.message.message("batch_norm_param")
        per_channel = options.number("axis", 1) == 1 == options.number("num_axes", 1)
    except SourceError:
        return False  # each reports its own fault
    alone = scale.tops == scale.bottoms or sum(readers[top] for top in norm.tops) == 1 + (norm.tops == norm.bottoms)
    built_in = any(name in own for name in BUILT_IN_SCALE.split())
    return len(norm.tops) == 1 and per_channel and alone and not built_in


def _not_counted(top: str, entry: Entry) -> SourceError:
    return SourceError(
        Code.UNSUPPORTED, f"cnncalc cannot count a layer that reads {quoted(top)}, the top of {entry.type}"
    )


def _unknown_type(entry: Entry) -> SourceError:
    at = entry.message.place("type")
    if entry.key in _UNSUPPORTED.split():
        return SourceError(Code.UNSUPPORTED, f"cnncalc cannot count Caffe's layer type {quoted(entry.type)}", at=at)
    known = [*TYPES, "Input", "Data", "SoftmaxWithLoss", "Accuracy"]
    hint = did_you_mean(entry.type, known, "the manual's page on Caffe lists the types")
    return SourceError(Code.UNKNOWN_TYPE, f"there is no layer type {quoted(entry.type)}", hint, at)
