"""Finds the rows and columns of a tensor that no window reads."""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.layer import POINTWISE
from ..core.network import Network
from ..core.node import Node
from ..core.shapes import axis_names
from ..core.window import Window
from ..layers.reshaping import Pad

_POSITION_NOUNS = {"depth": "slice", "height": "row", "width": "column"}
_MAX_AXIS_SIZE = 1_000_000
_MAX_RANGES = 10_000
_NO_MARGIN = Window()


class WindowRun(NamedTuple):
    """A window, and how many times it is placed along an axis."""

    window: Window
    placements: int


def slides_windows(node: Node) -> bool:
    """Whether a layer reads its input through windows, as a convolution does but a transposed one does not."""
    windows = node.outcome.windows
    return bool(windows) and node.outcome.axis_maps == (windows,)


def find_unread_pixels(network: Network) -> Iterator[tuple[Node, list[str]]]:
    """Yields the first reader of each tensor that is read only in part, with what is left unread along each axis."""
    # A norm or activation passes its rows on, so its readers count as readers of the tensor before it.
    origins = {node: node for node in network.inputs}
    partial_readers: dict[Node, list[Node]] = {}
    fully_read: set[Node] = set()
    for node in network.nodes:
        if node.outcome.axis_maps == POINTWISE and len(node.inputs) == 1:
            origins[node] = origins[node.inputs[0]]
            continue
        origins[node] = node
        if slides_windows(node) and _may_skip_pixels(node):
            partial_readers.setdefault(origins[node.inputs[0]], []).append(node)
        else:
            fully_read.update([origins[input] for input in node.inputs])
    fully_read.update(origins[output] for output in network.outputs.values())

    for origin, readers in partial_readers.items():
        if origin not in fully_read:
            parts = _unread_parts(origin, readers)
            if parts:
                yield readers[0], parts


def _may_skip_pixels(node: Node) -> bool:
    for window, input_size, output_size in zip(node.outcome.windows, node.inputs[0].shape[1:], node.shape[1:]):
        end_of_last_window = (output_size - 1) * window.stride - window.before + window.kernel
        if leaves_gaps(window) or end_of_last_window < input_size:
            return True
    return False


def leaves_gaps(window: Window) -> bool:
    return window.dilation > 1 or window.kernel < window.stride


def _unread_parts(node: Node, readers: list[Node]) -> list[str]:
    parts = []
    for axis, size in enumerate(node.shape[1:]):
        runs = {WindowRun(reader.outcome.windows[axis], reader.shape[axis + 1]) for reader in readers}
        margin = node.layer.margins(node.shape)[axis] if isinstance(node.layer, Pad) else _NO_MARGIN
        part = describe_unread(size, runs, axis_names(node.rank)[axis + 1], margin)
        if part:
            parts.append(part)
    return parts


def describe_unread(size: int, runs: set[WindowRun], axis: str, margin: Window = _NO_MARGIN) -> str | None:
    """Says what windows leave unread of an axis, as in "the last 2 rows". Its `margin` is padding, and is left out."""
    range_count = sum(min(run.window.kernel, run.placements) for run in runs)
    if size > _MAX_AXIS_SIZE or range_count > _MAX_RANGES:
        return None
    is_read = _mark_read_positions(size, runs)
    is_read = is_read[max(margin.before, 0) : size - max(margin.after, 0)]
    unread = is_read.count(0)
    noun = _POSITION_NOUNS.get(axis, "position")
    if not unread:
        return None
    if any(is_read[-unread:]):
        return f"{unread} of the {len(is_read)} {noun}s"
    return f"the last {noun}" if unread == 1 else f"the last {unread} {noun}s"


def _mark_read_positions(size: int, runs: set[WindowRun]) -> bytearray:
    is_read = bytearray(size)
    for window, placements in runs:
        # One range for each placement, or one for each tap of the kernel, whichever are fewer.
        if placements < window.kernel:
            ranges = [window.input_positions(position) for position in range(placements)]
        else:
            ranges = [range(tap, tap + placements * window.stride, window.stride) for tap in window.input_positions(0)]
        for positions in ranges:
            start = positions.start if positions.start >= 0 else positions.start % positions.step
            inside = slice(start, max(positions.stop, 0), positions.step)
            is_read[inside] = b"\1" * len(range(size)[inside])
    return is_read
