"""Places the ranks and routes the wires.

Wires turn only in the channels between ranks, and pass a rank only in a lane of their own. Labels are part of their
box's room. So no wire can meet a box or a label.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from .boxes import Box
from .ranks import ARROW, LANE_GAP, Feed, Item, Rank, Size, columns_of, gap_between, ranks_of
from .svg import Point

PORT_GAP = 10
_TRACK_GAP = 7


class Wire(NamedTuple):
    points: list[Point]
    source: Box | None = None  # where it starts at a box
    target: Box | None = None  # where it ends at one


class Layout(NamedTuple):
    across: float
    along: float
    places: dict[Box, Point]  # of each box's axis and top
    wires: list[Wire]
    columns: list[list[Box]]


def lay_out(sizes: Mapping[Box, Size], page: tuple[float, float]) -> Layout:
    columns = columns_of(ranks_of(sizes), page)
    top = max(len(column.arrivals) and 2 + LANE_GAP * len(column.arrivals) for column in columns)
    wires: list[Wire] = []
    right = bottom = along = 0.0
    for ranks, arrivals in columns:
        gutter = right + 16
        next_right = _place(ranks, gutter + LANE_GAP * len(arrivals) + 8 if right else 0)
        for rung, (feed, item) in enumerate(zip(arrivals[::-1], ranks[0][::-1])):
            # The tensor nearest the gutter turns first at the bottom and last at the top, so none of them cross.
            low, side, high = bottom + 8 + LANE_GAP * rung, gutter + LANE_GAP * rung, 1 + LANE_GAP * rung
            turns = [(feed.x, low), (side, low), (side, high), (item.x, high), (item.x, top)]
            wires.append(Wire([_start(feed), *turns], feed.source.box))
            along = max(along, low + 1)
        right, bottom = next_right, _route(ranks, top, wires)
        along = max(along, bottom)
    items = [[item for rank in column.ranks for item in rank] for column in columns]
    places = {item.box: (item.x, item.y) for column in items for item in column if item.box}
    return Layout(right, along, places, wires, [[item.box for item in column if item.box] for column in items])


def _is_skip(item: Item) -> bool:
    """The lanes that start a column stand for the boxes that ended the one before."""
    return not item.box and bool(item.feeds)


def _strands(ranks: Sequence[Rank]) -> tuple[dict[Item, Item], dict[Item, float]]:
    """Joins items into straight strands that do not cross. For each item: its strand's head, and the offset from it."""
    head = {item: item for rank in ranks for item in rank}
    offset = dict.fromkeys(head, 0.0)
    for rank in ranks[1:]:
        branches = Counter(feed for item in rank if item.box for feed in item.feeds)
        # Three or more branches spread to both sides of their fork and their join.
        links = [
            ((bool(item.box) == _is_skip(feed.source), bool(item.box), not feed.source.feeds, place), feed, item)
            for item in rank
            if len(item.feeds) < 3 or sum(bool(feed.source.box) for feed in item.feeds) < 2
            for place, feed in enumerate(item.feeds)
            if branches[feed] < 3
        ]
        joined = [(-1, -1), (len(head), len(head))]
        for _, feed, item in sorted(links, key=lambda link: link[0]):
            pair = (feed.source.index, item.index)
            at = bisect(joined, pair)
            if all(low < middle < high for low, middle, high in zip(joined[at - 1], pair, joined[at])):
                joined.insert(at, pair)
                head[item], offset[item] = head[feed.source], offset[feed.source] + feed.order[1]
    return head, offset


def _place(ranks: Sequence[Rank], left: float) -> float:
    """Sets each item's `x`, and returns the column's right edge."""
    head, offset = _strands(ranks)
    before: dict[Item, dict[Item, float]] = {strand: {} for strand in head.values()}
    after: dict[Item, dict[Item, float]] = {strand: {} for strand in before}
    pulls: dict[Item, list[tuple[Item, float]]] = defaultdict(list)
    for rank in ranks:
        for first, second in pairwise(rank):
            gap = max(
                gap_between(first, second) + offset[first] - offset[second], after[head[first]].get(head[second], -1e9)
            )
            after[head[first]][head[second]] = before[head[second]][head[first]] = gap
        for item in rank:
            for feed in item.feeds:
                if head[feed.source] is not head[item]:
                    shift = offset[feed.source] + feed.order[1] - offset[item]
                    pulls[head[item]].append((head[feed.source], shift))
                    pulls[head[feed.source]].append((head[item], -shift))
    order = list(TopologicalSorter(before).static_order())
    leftmost: dict[Item, float] = {}
    rightmost: dict[Item, float] = {}
    for strand, mirrored in zip(order, reversed(order)):
        leftmost[strand] = max((leftmost[other] + gap for other, gap in before[strand].items()), default=0)
        rightmost[mirrored] = min((rightmost[other] - gap for other, gap in after[mirrored].items()), default=0)
    x = {strand: (leftmost[strand] + rightmost[strand]) / 2 for strand in order}
    for strand in (order + order[::-1]) * 8:
        if wanted := [x[other] + shift for other, shift in pulls[strand]]:
            lowest = max((x[other] + gap for other, gap in before[strand].items()), default=-1e9)
            highest = min((x[other] - gap for other, gap in after[strand].items()), default=1e9)
            x[strand] = min(max((min(wanted) + max(wanted)) / 2, lowest), highest)
    left -= min(x[head[item]] + offset[item] - item.size.left for item in head)
    for item in head:
        item.x = left + x[head[item]] + offset[item]
    return max(item.x + item.size.right for item in head)


def _start(feed: Feed) -> Point:
    return feed.x, feed.source.y + feed.source.size.exit


def _ports(item: Item) -> list[tuple[Feed, float]]:
    """Where each feed arrives: straight on where it can, and otherwise on the side that it comes from."""
    feeds = sorted(item.feeds, key=lambda feed: feed.order)
    if len(feeds) == 1:
        straight = item.box and abs(feeds[0].x - item.x) < min(PORT_GAP, item.size.mouth)
        return [(feeds[0], feeds[0].x if straight else item.x)]
    low, high = item.x - item.size.mouth, item.x + item.size.mouth
    ports: list[float] = []
    for index, feed in enumerate(feeds):
        wanted = max(feed.x, ports[-1] + PORT_GAP if ports else low)
        ports.append(min(wanted, high - PORT_GAP * (len(feeds) - 1 - index)))
    return list(zip(feeds, ports))


def _route(ranks: Sequence[Rank], y: float, wires: list[Wire]) -> float:
    """Sets each item's `y`, adds the wires, and returns the column's bottom."""
    for number, rank in enumerate(ranks):
        targets: dict[Feed, list[tuple[float, Item]]] = defaultdict(list)
        for item in rank:
            for feed, port in _ports(item):
                targets[feed].append((port, item))
        ports = {feed: [port for port, _ in ends] for feed, ends in targets.items()}
        tracks = _tracks(ports)
        channel = y + 6
        y += (ARROW if number else 0) + (6 + _TRACK_GAP * max(tracks.values()) + 2 if tracks else 0)
        for item in rank:
            item.y = y
        for feed, ends in targets.items():
            for port, item in ends:
                level = channel + _TRACK_GAP * tracks.get(feed, 0)
                turns = [(feed.x, level), (port, level)] if abs(port - feed.x) > 0.01 else []
                # Two wires that change places cannot both do so at right angles without running together.
                if turns and any(abs(other.x - port) < 3 and tracks[feed] < track for other, track in tracks.items()):
                    turns = [(feed.x, channel - 4), (port, y - 8)]
                wires.append(Wire([_start(feed), *turns, (port, y + item.size.entry)], feed.source.box, item.box))
        y += max(item.size.length for item in rank)
    return y


def _tracks(ports: Mapping[Feed, Sequence[float]]) -> dict[Feed, int]:
    """A level in the channel for each tensor that moves sideways. Those that would overlap get different ones."""
    spans = {feed: (min(feed.x, *ends), max(feed.x, *ends)) for feed, ends in ports.items()}
    moving = [feed for feed, (low, high) in spans.items() if high - low > 0.01]
    # Of two that move the same way, the one ahead turns first.
    moving.sort(key=lambda feed: (0, -feed.x) if spans[feed][1] > feed.x + 0.01 else (1, feed.x))
    tracks: dict[Feed, int] = {}
    for feed in moving:
        low, high = spans[feed]
        taken = (track for other, track in tracks.items() if spans[other][0] < high + 4 and low < spans[other][1] + 4)
        tracks[feed] = max(taken, default=-1) + 1
    return tracks
