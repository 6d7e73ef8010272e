"""The span of input pixels that can reach one unit, borders ignored.

Along one axis, position i sees an interval of the input. After upsampling that interval depends on i, but it repeats
with a period, so a track holds one period of intervals and how far the next period is shifted.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from ..core.network import Network
from ..core.node import Node
from ..core.window import AxisMap, Window
from ..layers.joins import Concat

S = TypeVar("S")
T = TypeVar("T")
Span = tuple[int, int] | None  # None where a transposed convolution writes nothing
_MOST_WORK = 1_000_000
_MOST_TRACKS = 32


class Track(NamedTuple):
    origin: tuple[object, ...]  # the input, and the piece of each concatenation along this axis
    shift: int
    spans: tuple[Span, ...]

    def at(self, position: int) -> Span:
        periods, phase = divmod(position, len(self.spans))
        span = self.spans[phase]
        return span and (span[0] + periods * self.shift, span[1] + periods * self.shift)


Tracks = tuple[tuple[Track, ...], ...]  # for each axis


class ReceptiveField(NamedTuple):
    size: tuple[int, ...]
    stride: tuple[int | Fraction, ...]  # input pixels from one unit to the next


class _TooIntricate(Exception):
    """Periods that share no factor multiply. Past a point the field is left unstated, as is all that follows it."""


def receptive_fields(network: Network) -> dict[Node, ReceptiveField | None]:
    tracer = _Tracer()
    tracks: dict[Node, Tracks | None] = {
        node: tuple((Track((node,), 1, ((0, 0),)),) for _ in node.shape[1:]) for node in network.inputs
    }
    fields: dict[Node, ReceptiveField | None] = {node: _field(tracks[node], node) for node in network.inputs}
    for node in network.nodes:
        reach = node.outcome.axis_maps
        if reach is None:
            tracks[node], fields[node] = (), None
        elif not reach and len(node.inputs) == 1:
            tracks[node], fields[node] = tracks[node.inputs[0]], fields[node.inputs[0]]
        else:
            try:
                tracks[node] = tracer.trace(node, [tracks[each] for each in node.inputs])
            except _TooIntricate:
                tracks[node] = None
            fields[node] = _field(tracks[node], node)
    return fields


class _Tracer:
    def __init__(self) -> None:
        self.work = 0

    def spend(self, work: int) -> None:
        if self.work + work > _MOST_WORK:
            raise _TooIntricate
        self.work += work

    def trace(self, node: Node, inputs: list[Tracks | None]) -> Tracks:
        paths: list[Tracks] = []
        for index, tracks in enumerate(inputs):
            if tracks is None:
                raise _TooIntricate
            if tracks and node.outcome.axis_maps and (reach := node.outcome.axis_maps[index]):
                tracks = _each_axis(self.along, tracks, reach)
                if isinstance(node.layer, Concat):
                    tracks = _as_piece(tracks, reach, node.inputs[index], node)
            if tracks and tracks not in paths[-2:]:
                paths.append(tracks)
        if len(paths) < 2:
            return paths[0] if paths else ()
        rank = max(map(len, paths))
        return tuple([self.merge(axes) for axes in zip(*[path for path in paths if len(path) == rank])])

    def along(self, tracks: tuple[Track, ...], reach: AxisMap) -> tuple[Track, ...]:
        return tuple([self.through(track, reach) for track in tracks])

    def through(self, track: Track, reach: AxisMap) -> Track:
        origin, shift, spans = track
        period = len(spans)
        if period == 1 and isinstance(reach, Window) and spans[0]:
            start = spans[0][0] - reach.before * shift
            end = spans[0][1] + (reach.extent - 1 - reach.before) * shift
            if end - start > 10**30 or shift > 10**30:
                raise _TooIntricate
            return Track(origin, shift * reach.stride, ((start, end),))
        outputs, inputs = reach.period
        common = gcd(inputs, period)
        self.spend(outputs * period // common)
        reached = []
        for position in range(outputs * period // common):
            # Within a phase the intervals only move one way, so a period at each end holds the extremes.
            sources = reach.input_positions(position)
            ends = {*sources[:period], *sources[-period:]}
            self.spend(len(ends))
            reached.append(_union(map(track.at, ends)))
        return Track(origin, shift * inputs // common, tuple(reached))

    def merge(self, paths: Iterable[tuple[Track, ...]]) -> tuple[Track, ...]:
        merged: dict[object, Track] = {}
        for track in (track for tracks in paths for track in tracks):
            common = gcd(track.shift, len(track.spans))
            key = (track.origin, track.shift // common, len(track.spans) // common)
            if other := merged.get(key):
                period = lcm(len(track.spans), len(other.spans))
                self.spend(period - 1)
                spans = tuple([_union((track.at(position), other.at(position))) for position in range(period)])
                track = Track(track.origin, track.shift * period // len(track.spans), spans)
            merged[key] = track
        if len(merged) > _MOST_TRACKS:
            raise _TooIntricate
        self.spend(len(merged) * sum(len(track.spans) for track in merged.values()) - 1)
        return tuple(merged.values())


def _each_axis(function: Callable[[tuple[Track, ...], S], T], tracks: Tracks, others: tuple[S, ...]) -> tuple[T, ...]:
    """Most networks treat all axes alike, and then one stands for all."""
    if tracks.count(tracks[0]) == others.count(others[0]) == len(tracks) == len(others):
        return (function(tracks[0], others[0]),) * len(tracks)
    return tuple(map(function, tracks, others))


def _as_piece(tracks: Tracks, reach: tuple[AxisMap, ...], piece: Node, joined: Node) -> Tracks:
    """Along a concatenated axis, a unit belongs to one piece; a seam is a border."""
    return tuple(
        tuple(track._replace(origin=(*track.origin[:8], each)) for track in axis) if old < new else axis
        for axis, each, old, new in zip(tracks, reach, piece.shape[1:], joined.shape[1:])
    )


def _union(spans: Iterable[Span]) -> Span:
    low = high = None
    for span in spans:
        if span:
            low, high = (min(low, span[0]), max(high, span[1])) if low is not None and high is not None else span
    return None if low is None or high is None else (low, high)


def _field(tracks: Tracks | None, node: Node) -> ReceptiveField | None:
    return (
        ReceptiveField._make(zip(*_each_axis(_measured, tracks, node.shape[1:] or (1,) * len(tracks))))
        if tracks
        else None
    )


def _measured(tracks: tuple[Track, ...], length: int) -> tuple[int, int | Fraction]:
    _, shift, spans = tracks[0]
    if len(tracks) == len(spans) == 1 and spans[0]:
        return spans[0][1] - spans[0][0] + 1, shift
    return _widest(tracks, length), max(map(_stride, tracks))


def _stride(track: Track) -> int | Fraction:
    whole, part = divmod(track.shift, len(track.spans))
    return Fraction(track.shift, len(track.spans)) if part else whole


def _widest(tracks: tuple[Track, ...], length: int) -> int:
    spans = list(tracks[0].spans)
    for track in tracks if len(tracks) > 1 else ():
        # Paths with different strides drift apart, so the widest union is near an end of the axis.
        together = [other for other in tracks if other.origin == track.origin]
        period = min(max(len(other.spans) for other in together), length)
        ends = (*range(period), *range(length - period, length))
        spans += [*track.spans, *(_union(other.at(position) for other in together) for position in ends)]
    return max([span[1] - span[0] + 1 for span in spans if span], default=0)
