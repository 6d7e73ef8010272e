"""What a figure shows, whatever its style: the table's rows as boxes, and the tensors that pass between them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...analysis.outline import Element, inputs_of, short_type
from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.layer import Layer
from ...core.network import Network
from ...core.node import Group, Node
from ...core.shapes import format_shape
from ...layers.convolution import Convolution
from ...layers.joins import CroppingJoin
from ...layers.pooling import Pooling
from ..documents.columns import kernel_text, shape_text, stride_text
from ..documents.summary import footnote
from .folding import CONTAINERS, Run, default_runs, name_of

_MOST_BOXES, _MOST_ARROWS = 1_500, 5_000
_COMFORTABLE_CHAIN, _COMFORTABLE_GRAPH = 40, 28
_INSETS, _INSET_BOXES = 3, 14
# The fill and the outline of each kind of box.
COLOURS = {
    "end": ("#f3f4f6", "#6e7781"),
    "conv": ("#dbeafe", "#3b73b9"),
    "dense": ("#ebe3fb", "#7e5bbd"),
    "pooling": ("#ffe8cc", "#c9761c"),
    "join": ("#dcf3e3", "#3a8f5b"),
    "norm": ("#fdf6d0", "#a88f1c"),
    "block": ("#d6f0f2", "#2a8790"),
    "other": ("#f3f4f6", "#8c959f"),
    "error": ("#fdecea", "#b3261e"),
}


class TooLarge(UsageError):
    def __init__(self, count: int, things: str, most: int) -> None:
        message = f"the figure would have {count:,} {things}, and more than {most:,} cannot be read"
        super().__init__(Code.USAGE, message, "fold it with a smaller --depth, or put its steps in blocks")


class Box:
    def __init__(
        self, name: str, kind: str, operation: str = "", reads: Sequence[Node] = (), nodes: Sequence[Node] = ()
    ) -> None:
        self.name = name
        self.kind = kind  # a key of COLOURS
        self.operation = operation  # `conv 3×3`, or a block's type
        self.settings: list[str] = []  # `stride 2`
        self.followers: list[str] = []  # its norm and activation
        self.repeats = 1
        self.group: Group | None = None  # that it folds
        self.element: Element | None = None
        self.nodes = nodes
        self.reads = reads
        self.gives: list[Node] = []  # a folded block may give several tensors

    @property
    def description(self) -> str:
        once = " + ".join([", ".join([self.operation, *self.settings]), *self.followers])
        if self.repeats == 1:
            return once
        return f"{once} × {self.repeats}" if self.kind == "block" else f"({once}) × {self.repeats}"

    @property
    def is_told_by_name(self) -> bool:
        """As `dropout1` is, which needs no `dropout` under it."""
        return self.description == self.name.rpartition(".")[2].rstrip("0123456789")

    @property
    def title(self) -> str:
        return f"{self.name}: {self.description}" if self.operation else self.name


class Inset(NamedTuple):
    """One call of a block that the figure shows folded."""

    group: Group
    boxes: list[Box]


def shape_of(tensor: Node, report: Report) -> str:
    return shape_text(tensor, report)


def has_joins(network: Network) -> bool:
    return any(len(node.inputs) > 1 for node in network.nodes)


def boxes_of(report: Report, depth: int | None) -> list[Box]:
    """In running order, from the inputs to the outputs and the layers that failed."""
    network = report.network
    comfortable = _COMFORTABLE_GRAPH if has_joins(network) else _COMFORTABLE_CHAIN
    runs = [[row] for row in report.outline.cut(depth)] if depth else default_runs(report.outline, comfortable)
    if len(runs) > _MOST_BOXES:
        raise TooLarge(len(runs), "boxes", _MOST_BOXES)
    boxes = _boxes(report, network.inputs, runs, network.outputs)
    if (arrows := sum(len(box.reads) for box in boxes)) > _MOST_ARROWS:
        raise TooLarge(arrows, "arrows", _MOST_ARROWS)
    return boxes


def insets_of(report: Report, boxes: Sequence[Box]) -> list[Inset]:
    """A look inside the kinds of block that do most of the work."""
    macs: Counter[str] = Counter()
    examples: dict[str, Box] = {}
    for box in boxes:
        if box.kind == "block" and box.group and box.group.type not in CONTAINERS:
            macs[box.group.type] += sum(node.macs for node in box.nodes)
            known = examples.setdefault(box.group.type, box)
            if box.repeats > 1 and known.repeats == 1:
                examples[box.group.type] = box
    insets = (_inset(report, examples[type]) for type, _ in macs.most_common(2 * _INSETS))
    return [inset for inset in insets if inset][:_INSETS]


def _inset(report: Report, box: Box) -> Inset | None:
    call = box.element
    if call and call.group and call.group.repeats > 1:
        call = call.children[0]
    if call is None or call.group is None:
        return None
    outputs = {node.name: node for node in call.nodes if node in call.outputs or node is box.nodes[-1]}
    runs = default_runs(call, _INSET_BOXES)
    if not 1 < len(runs) <= _INSET_BOXES or len(call.inputs) + len(outputs) > _INSET_BOXES:
        return None
    boxes = _boxes(report, call.inputs, runs, outputs)
    for each in boxes:
        each.name = each.name.removeprefix(f"{call.name}.")
    if len(call.inputs) == 1:
        boxes[0].name = "input"
    return Inset(call.group, boxes)


def _boxes(report: Report, inputs: Sequence[Node], runs: Sequence[Run], outputs: Mapping[str, Node]) -> list[Box]:
    boxes = [Box(node.name, "end", nodes=[node]) for node in inputs]
    boxes += [_box(report, run) for run in runs]
    for failure in report.network.failures:
        operation = f"{failure.layer.type}: {failure.diagnostic.code}"
        boxes.append(Box(failure.diagnostic.layer or "", "error", operation, list(dict.fromkeys(failure.inputs))))
    for name, node in outputs.items():
        boxes.append(Box(name if len(outputs) > 1 else "output", "end", reads=[node]))
    read = {tensor for box in boxes for tensor in box.reads}
    for box in boxes:
        box.gives = [node for node in box.nodes if node in read or node is box.nodes[-1]]
    return boxes


def _box(report: Report, run: Run) -> Box:
    row, nodes = run[0], [node for each in run for node in each.nodes]
    layer, group = nodes[0].layer, row.group
    box = Box(name_of(run), _kind(layer), layer.type, inputs_of(nodes), nodes)
    if group:
        box.element = row
        box.group, box.repeats = group, max(group.repeats, len(run))
        broken = (each.layer or "" for each in report.network.diagnostics if each.severity == "error")
        if any(name.startswith(f"{run[-1].name}.") for name in broken):
            box.kind, box.operation, box.repeats = "error", f"{group.type}, incomplete", 1
            return box
        if group.type != layer.type or group.repeats == 1:
            box.kind, box.operation = "block", group.type
            return box
    if kernel := kernel_text(row):
        dilations = tuple(window.dilation for window in nodes[0].outcome.windows)
        if len(dilations) > 1:
            box.operation += f" {kernel}"
        else:  # a number alone could be taken for the filters
            box.settings.append(f"kernel {kernel}")
        stride = stride_text(row)
        box.settings += [f"stride {stride}"] * (stride != "1")
        box.settings += [f"dilation {format_shape(dilations[:1] if len(set(dilations)) == 1 else dilations)}"] * (
            max(dilations) > 1
        )
    counts = ((getattr(layer, option, None) or 1, option) for option in ("groups", "heads") if not group)
    box.settings += [f"{count} {option}" for count, option in counts if count > 1]
    box.settings += ["cropped"] * (isinstance(layer, CroppingJoin) and layer.crop)
    box.followers = [short_type(node) for node in nodes[1 : len(nodes) // box.repeats]]
    return box


def _kind(layer: Layer) -> str:
    if isinstance(layer, Pooling):
        return "pooling"
    if layer.role == "weighted":
        return "conv" if isinstance(layer, Convolution) else "dense"
    return layer.role if layer.role in ("join", "norm") else "other"


def remarks(report: Report) -> list[str]:
    """What a figure must say so that nobody takes a broken network for a whole one."""
    errors = [f"error {each.code}: {each.message}" for each in report.diagnostics if each.severity == "error"]
    if not errors:
        return [] if report.totals else [footnote(report)]
    verdict = "This network has errors" + ("." if report.network.complete else " and is incomplete.")
    return [verdict, *errors[:3], *[f"and {len(errors) - 3} more"] * (len(errors) > 3)]
