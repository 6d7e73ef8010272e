"""What runs, but is probably not what its author meant."""

from collections.abc import Iterator

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.layer import POINTWISE
from ..core.messages import listed
from ..core.network import Network
from ..core.node import Node
from ..core.shapes import axis_names, format_shape
from ..core.window import Window
from ..layers.convolution import Convolution, Local
from ..layers.dense import FullyConnected
from ..layers.norm import BatchNorm
from ..layers.reshaping import Pad

Finding = tuple[Node, Diagnostic]
_POSITIONS = {"length": "positions", "depth": "slices", "height": "rows", "width": "columns"}
_LONGEST_AXIS = 1_000_000


def find_warnings(network: Network) -> Iterator[Finding]:
    """Each with the node whose `ignore` silences it."""
    outputs = set(network.outputs.values())
    yield from _norms(network, outputs)
    if network.complete:  # or else a reader may just be missing
        yield from _unused(network, outputs)
        yield from _unread(network, outputs)


def _norms(network: Network, outputs: set[Node]) -> Iterator[Finding]:
    for node in network.nodes:
        if node.layer.role != "norm" or len(node.inputs) != 1:
            continue
        before = node.inputs[0]
        if len(network.readers(before)) > 1 or before in outputs:
            continue
        if before.layer.role == "norm":
            message = f"{node.name} normalises {before.name}, which is a norm already"
            hint = "remove one; in a spec, the first may come from defaults"
            yield node, node.diagnostic(Code.DOUBLE_NORM, message, hint)
        elif (
            isinstance(node.layer, BatchNorm)
            and not network.shares_with(before)
            and (biases := _biases_along(before, node.layer.axis))
        ):
            message = f"{node.name} subtracts the mean, which cancels the {biases} biases of {before.name}"
            diagnostic = before.diagnostic(Code.CANCELLED_BIAS, message, f"give {before.name} bias: false")
            yield node if network.ignores(Code.CANCELLED_BIAS, node) else before, diagnostic


def _biases_along(node: Node, axis: str | int) -> int:
    layer = node.layer
    if not isinstance(layer, Convolution | FullyConnected) or isinstance(layer, Local) or not layer.bias:
        return 0
    return node.shape[0] if {axis, getattr(layer, "axis", None) or 0} <= {0, "channels"} else 0


def _unused(network: Network, outputs: set[Node]) -> Iterator[Finding]:
    for node in (*network.inputs, *network.nodes):
        # A node without inputs stands for weights that an imported model never uses, and says so itself.
        if not network.readers(node) and node not in outputs and (node.inputs or node.layer.type == "input"):
            hint = "have a later layer read it, make it one of the outputs, or remove it"
            yield node, node.diagnostic(Code.UNUSED_OUTPUT, f"nothing uses the output of {node.name}", hint)


def _unread(network: Network, outputs: set[Node]) -> Iterator[Finding]:
    # A norm or activation passes its rows on, so its readers count as readers of its input.
    roots = {node: node for node in network.inputs}
    sliding: dict[Node, list[Node]] = {}
    whole: set[Node] = set()
    for node in network.nodes:
        outcome = node.outcome
        passes_on = outcome.axis_maps == POINTWISE and len(node.inputs) == 1
        roots[node] = roots[node.inputs[0]] if passes_on else node
        if outcome.windows and outcome.axis_maps == (outcome.windows,) and not _plainly_reads_all(node):
            sliding.setdefault(roots[node.inputs[0]], []).append(node)
        elif not passes_on:
            whole.update([roots[source] for source in node.inputs])
    whole.update(roots[node] for node in outputs)
    for root, its_readers in sliding.items():
        if root not in whole and (parts := list(_unread_parts(root, its_readers))):
            reader, tensor = its_readers[0], its_readers[0].inputs[0]
            shape = format_shape(tensor.shape, network.channels_last)
            message = f"{reader.name} never reads {listed(parts)} of {tensor.name} ({shape})"
            if any(window.kernel < window.stride or window.dilation > 1 for window in reader.outcome.windows):
                hint = "its windows leave gaps; use a larger kernel or a smaller stride, or pool first"
            else:
                ceil = "ceil mode, " if "ceil" in reader.layer.options else ""
                hint = f"the stride does not divide what is left; use {ceil}more padding or another input size"
            yield reader, reader.diagnostic(Code.UNREAD_PIXELS, message, hint)


def _plainly_reads_all(node: Node) -> bool:
    for (kernel, stride, dilation, before, _), old, new in zip(
        node.outcome.windows, node.inputs[0].shape[1:], node.shape[1:]
    ):
        if dilation > 1 or kernel < stride or (new - 1) * stride - before + kernel < old:
            return False
    return True


def _unread_parts(root: Node, readers: list[Node]) -> Iterator[str]:
    for axis, size in enumerate(root.shape[1:]):
        slides = {(reader.outcome.windows[axis], reader.shape[axis + 1]) for reader in readers}
        margin = root.layer.margins(root.shape)[axis] if isinstance(root.layer, Pad) else Window()
        if part := describe_unread(size, slides, axis_names(len(root.shape))[axis + 1], margin):
            yield part


def describe_unread(size: int, slides: set[tuple[Window, int]], axis: str, margin: Window | None = None) -> str | None:
    """What windows, each with its count, leave unread of an axis whose `margin` is padding."""
    if size > _LONGEST_AXIS or sum(min(window.kernel, count) for window, count in slides) > 10_000:
        return None
    read = bytearray(size)
    for window, count in slides:
        if count < window.kernel:
            runs = [window.input_positions(position) for position in range(count)]
        else:
            runs = [range(tap, tap + count * window.stride, window.stride) for tap in window.input_positions(0)]
        for run in runs:
            inside = slice(run.start if run.start >= 0 else run.start % run.step, max(run.stop, 0), run.step)
            read[inside] = b"\1" * len(range(size)[inside])
    if margin:
        read = read[max(margin.before, 0) : size - max(margin.after, 0)]
    unread, noun = read.count(0), _POSITIONS.get(axis, "positions")
    if unread and read.endswith(bytes(unread)):
        return f"the last {noun[:-1]}" if unread == 1 else f"the last {unread} {noun}"
    return f"{unread} of the {len(read)} {noun}" if unread else None
