"""Sorts boxes into ranks that follow the flow, and cuts the ranks into columns that suit a page.

Directions are named for a flow from top to bottom: `x` runs across it and `y` along it. A style may swap them.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import fsum
from typing import NamedTuple

from ...core.node import Node
from .boxes import Box, TooLarge

_MOST_LANES, _MOST_ABREAST = 30_000, 300
LANE_GAP, BOX_GAP, ARROW = 9, 16, 12


class Size(NamedTuple):
    """The room that a box takes with its labels, measured from its axis and from its top."""

    left: float
    right: float
    length: float
    outlets: Mapping[Node, float]  # where across each tensor leaves
    mouth: float = 0  # how far from the axis an arrow may arrive
    entry: float = 0  # where along arrows end
    exit: float = 0  # and where they start


class Item:
    """A box in its rank, or a lane: a tensor on its way past the rank. All its later readers share that lane."""

    def __init__(self, box: Box | None, size: Size, feeds: Sequence["Feed"] = (), side: int = 0) -> None:
        self.box = box
        self.size = size
        self.feeds = feeds
        self.side = side  # a lane keeps left (-1) or right (1) of the boxes that branch off it
        self.index = 0  # in its rank
        self.x = self.y = 0.0


class Feed(NamedTuple):
    source: Item  # in the rank before
    tensor: Node

    @property
    def order(self) -> tuple[int, float]:
        return self.source.index, self.source.size.outlets[self.tensor]

    @property
    def x(self) -> float:
        return self.source.x + self.source.size.outlets[self.tensor]


Rank = list[Item]


class Column(NamedTuple):
    ranks: list[Rank]
    arrivals: list[Feed]  # from the column before; the first rank is then a lane for each


def lane(tensor: Node, feeds: Sequence[Feed] = (), side: int = 0) -> Item:
    return Item(None, Size(0, 0, 0, {tensor: 0}), feeds, side)


def gap_between(left: Item, right: Item) -> float:
    """The least distance between the axes of two neighbours."""
    return left.size.right + right.size.left + (BOX_GAP if left.box or right.box else LANE_GAP)


def ranks_of(sizes: Mapping[Box, Size]) -> list[Rank]:
    levels = _levels(list(sizes))
    last_read = {
        tensor: level for box, level in sorted(levels.items(), key=lambda each: each[1]) for tensor in box.reads
    }
    lanes = sum(max(last_read.get(tensor, 0) - level - 1, 0) for box, level in levels.items() for tensor in box.gives)
    if lanes > _MOST_LANES:
        raise TooLarge(lanes, "places where a skip passes a layer", _MOST_LANES)
    boxes_at: list[list[Box]] = [[] for _ in range(max(levels.values(), default=-1) + 1)]
    for box, level in levels.items():
        boxes_at[level].append(box)
    ranks: list[Rank] = []
    for level, (boxes, next_boxes) in enumerate(pairwise([*boxes_at, []])):
        above = ranks[-1] if ranks else []
        feeds = {tensor: Feed(item, tensor) for item in above for tensor in item.size.outlets}
        rank = [Item(box, sizes[box], [feeds[tensor] for tensor in box.reads]) for box in boxes]
        if (abreast := max(len(feeds), len(boxes))) > _MOST_ABREAST:
            raise TooLarge(abreast, "arrows side by side", _MOST_ABREAST)
        passing = [feed for feed in feeds.values() if not feed.source.box]
        rank += [
            lane(tensor, [feed], feed.source.side or _side(feed, passing, last_read))
            for tensor, feed in feeds.items()
            if last_read.get(tensor, 0) > level
        ]
        _arrange(rank, next_boxes)
        ranks.append(rank)
    return ranks


def _levels(boxes: Sequence[Box]) -> dict[Box, int]:
    """Each box as early as it can be, but an input just before its first reader."""
    maker = {tensor: box for box in boxes for tensor in box.gives}
    levels: dict[Box, int] = {}
    first_read: dict[Box, int] = {}
    for box in boxes:
        level = levels[box] = max((levels[maker[tensor]] + 1 for tensor in box.reads), default=0)
        for tensor in box.reads:
            first_read[maker[tensor]] = min(level, first_read.get(maker[tensor], level))
    return {box: level if box.reads else first_read.get(box, 1) - 1 for box, level in levels.items()}


def _arrange(rank: Rank, next_boxes: Sequence[Box]) -> None:
    """Sorts a rank by where its items come from. An input goes beside whatever it will be joined to."""
    keys = {item: (anchor, item.side) for item in rank if (anchor := _anchor(item))}
    giver = {tensor: item for item in rank for tensor in item.size.outlets}
    for box in next_boxes:
        partners = [giver[tensor] for tensor in box.reads]
        if known := [keys[item] for item in partners if item in keys]:
            keys |= {item: (known[0][0], 2) for item in partners if item not in keys}
    rank.sort(key=lambda item: keys.get(item, ((_MOST_ABREAST, 0), 0)))
    for index, item in enumerate(rank):
        item.index = index


def _anchor(item: Item) -> tuple[int, float] | None:
    """A box stays under the boxes that feed it, so that the trunk runs straight and the skips come to it."""
    orders = sorted(feed.order for feed in [each for each in item.feeds if each.source.box] or item.feeds)
    return orders[(len(orders) - 1) // 2] if orders else None


def _side(feed: Feed, passing: Sequence[Feed], last_read: Mapping[Node, int]) -> int:
    """The side on which fewer lanes would have to cross the new one to get back to the trunk."""
    shorter = [each for each in passing if last_read[each.tensor] < last_read[feed.tensor]]
    on_the_left = sum(each.order < feed.order for each in shorter)
    return -1 if 2 * on_the_left < len(shorter) else 1


def columns_of(ranks: Sequence[Rank], page: tuple[float, float]) -> list[Column]:
    """The fewest columns that fit `page` (across, along) about as well as any number would."""
    crossing = [_feeds_of(rank) for rank in ranks]
    starts = [0, *accumulate(max(item.size.length for item in rank) + ARROW for rank in ranks)]
    breadths = [
        rank[0].size.left + fsum(gap_between(*pair) for pair in pairwise(rank)) + rank[-1].size.right for rank in ranks
    ]

    def scale(cuts: Sequence[int]) -> float:
        across = fsum(
            max(breadths[start:stop]) + 30 + LANE_GAP * len(crossing[start]) for start, stop in pairwise(cuts)
        )
        along = max(starts[stop] - starts[start] for start, stop in pairwise(cuts))
        return min(1, page[0] / across, page[1] / along)

    choices = [_cuts(starts, crossing, count) for count in range(1, min(len(ranks) // 4, 40) + 1) or [1]]
    enough = 0.85 * max(map(scale, choices))
    columns = []
    for start, stop in pairwise(next(cuts for cuts in choices if scale(cuts) >= enough)):
        lanes = {feed.tensor: lane(feed.tensor) for feed in crossing[start]}
        for index, item in enumerate(lanes.values()):
            item.index = index
        for item in ranks[start]:
            item.feeds = [Feed(lanes[tensor], tensor) for _, tensor in item.feeds]
        columns.append(Column([[*lanes.values()]] * bool(lanes) + [*ranks[start:stop]], crossing[start]))
    return columns


def _feeds_of(rank: Rank) -> list[Feed]:
    return sorted({feed for item in rank for feed in item.feeds}, key=lambda feed: feed.order)


def _cuts(starts: Sequence[float], crossing: Sequence[Sequence[Feed]], count: int) -> list[int]:
    """Near even lengths, and where few tensors cross."""
    cuts, end = [0], len(crossing)
    for left in range(count, 1, -1):
        ideal = bisect_left(starts, starts[cuts[-1]] + (starts[-1] - starts[cuts[-1]]) / left - ARROW)
        near = range(max(ideal - 4, cuts[-1] + 2), min(ideal + 5, end - 1))
        if near:
            cuts.append(min((abs(cut - ideal) + 3 * len(crossing[cut]), cut < ideal, cut) for cut in near)[2])
    return [*cuts, end]
