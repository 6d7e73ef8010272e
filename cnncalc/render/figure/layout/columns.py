"""Stage 2: cuts the ranks into columns, so that a long network keeps the proportions of a page."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import fsum
from typing import NamedTuple

from .graph import ARROW_LENGTH, LANE_GAP, Outlet, Rank, min_distance, new_lane, number_vertices, rank_length

_MAX_COLUMNS = 40
_MIN_MEAN_RANKS_PER_COLUMN = 4
_MIN_RANKS_PER_COLUMN = 2
_GUTTER_ESTIMATE = 30  # between two columns, without the wires that run there
_GOOD_ENOUGH = 0.85  # of the best zoom that any number of columns allows
_MAX_CUT_SHIFT = 4  # ranks, from where even columns would be cut
_COST_OF_CUT_WIRE = 3  # a cut moves this many ranks to part one wire fewer


class PageSize(NamedTuple):
    """The room that a figure should fit, across the flow and along it."""

    breadth: float
    length: float


class PageColumn(NamedTuple):
    """Consecutive ranks that are drawn one below the other."""

    ranks: list[Rank]
    # The tensors that come from the column before. If there are any, the first rank is a lane for each.
    arrivals: list[Outlet]


def cut_into_columns(ranks: Sequence[Rank], page: PageSize) -> list[PageColumn]:
    """Makes the fewest columns that fit the page about as well as any number would."""
    planner = _CutPlanner(ranks)
    max_columns = min(max(len(ranks) // _MIN_MEAN_RANKS_PER_COLUMN, 1), _MAX_COLUMNS)
    plans = [planner.cuts_for(count) for count in range(1, max_columns + 1)]
    zooms = [planner.zoom_to_fit(cuts, page) for cuts in plans]
    chosen = next(cuts for cuts, zoom in zip(plans, zooms) if zoom >= _GOOD_ENOUGH * max(zooms))
    return [_make_column(ranks[start:stop]) for start, stop in pairwise(chosen)]


class _CutPlanner:
    """Estimates the size of a figure for different cuts. A cut is the number of the rank that starts a column."""

    def __init__(self, ranks: Sequence[Rank]) -> None:
        self.rank_count = len(ranks)
        self.wires_into = [len(_inputs_of(rank)) for rank in ranks]
        self.breadths = [_rank_breadth(rank) for rank in ranks]
        # Where each rank would start in a single column, and then where that column would end.
        self.starts = [0, *accumulate(rank_length(rank) + ARROW_LENGTH for rank in ranks)]

    def cuts_for(self, column_count: int) -> list[int]:
        """Cuts near even lengths, where few wires are parted. The list starts with 0 and ends past the last rank."""
        cuts = [0]
        for columns_left in range(column_count, 1, -1):
            start = self.starts[cuts[-1]]
            even_length = (self.starts[-1] - start) / columns_left
            even_cut = bisect_left(self.starts, start + even_length - ARROW_LENGTH)
            earliest = max(even_cut - _MAX_CUT_SHIFT, cuts[-1] + _MIN_RANKS_PER_COLUMN)
            latest = min(even_cut + _MAX_CUT_SHIFT, self.rank_count - _MIN_RANKS_PER_COLUMN)
            if earliest <= latest:
                cuts.append(self._cheapest_cut(earliest, latest, even_cut))
        return [*cuts, self.rank_count]

    def _cheapest_cut(self, earliest: int, latest: int, even_cut: int) -> int:
        def cost(cut: int) -> tuple[int, bool]:
            is_early = cut < even_cut  # which loses a tie
            return abs(cut - even_cut) + _COST_OF_CUT_WIRE * self.wires_into[cut], is_early

        return min(range(earliest, latest + 1), key=cost)

    def zoom_to_fit(self, cuts: Sequence[int], page: PageSize) -> float:
        """The factor, at most 1, by which the figure would have to be scaled to fit the page."""
        breadths = []
        lengths = []
        for start, stop in pairwise(cuts):
            breadths.append(max(self.breadths[start:stop]) + _GUTTER_ESTIMATE + LANE_GAP * self.wires_into[start])
            lengths.append(self.starts[stop] - self.starts[start])
        return min(1, page.breadth / fsum(breadths), page.length / max(lengths))


def _inputs_of(rank: Rank) -> list[Outlet]:
    """Lists the outlets that a rank reads, from left to right."""
    outlets = {outlet for vertex in rank for outlet in vertex.inputs}
    return sorted(outlets, key=lambda outlet: outlet.order)


def _rank_breadth(rank: Rank) -> float:
    between_ends = fsum(min_distance(left, right) for left, right in pairwise(rank))
    return rank[0].footprint.left + between_ends + rank[-1].footprint.right


def _make_column(ranks: Sequence[Rank]) -> PageColumn:
    """Makes a column that stands alone: its first rank reads new lanes in place of the column before."""
    arrivals = _inputs_of(ranks[0])
    if not arrivals:
        return PageColumn(list(ranks), [])
    lane_of = {outlet.tensor: new_lane(outlet.tensor) for outlet in arrivals}
    for vertex in ranks[0]:
        vertex.inputs = [Outlet(lane_of[outlet.tensor], outlet.tensor) for outlet in vertex.inputs]
    lanes = list(lane_of.values())
    number_vertices(lanes)
    return PageColumn([lanes, *ranks], arrivals)
