"""Joins the parts that reach a tensor by different paths, and measures the field that they make together."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from ...core.shapes import with_axis
from ...core.window import offset_by
from .mixing import mix
from .moving import slide
from .parts import Part, common_digits, position_count, with_digits
from .patterns import SizeAndStride, UnknownField, WorkLimit, measure_patterns, overlay, widest_across

_MAX_PARTS = 64  # for one axis of the input


def merge_parts(parts: Iterable[Part], limit: WorkLimit) -> tuple[Part, ...]:
    """Joins the parts of one input axis, as far as one part can say what two do."""
    merged: list[Part] = []
    for part in parts:
        for index, earlier in enumerate(merged):
            joined = _overlaid(earlier, part, limit) or _end_to_end(earlier, part)
            if joined:
                merged[index] = joined
                break
        else:
            limit.spend(len(merged))
            merged.append(part)
        if len(merged) > _MAX_PARTS:
            raise UnknownField
    return tuple(merged)


def _overlaid(one: Part, other: Part, limit: WorkLimit) -> Part | None:
    """Joins two parts of the same box, unless they drift apart or the result would take more digits than either."""
    if one == other:
        return one
    if one.start != other.start or one.shape != other.shape or one.pattern.origin is not other.pattern.origin:
        return None
    if one.digits != other.digits:
        if not one.digits or not other.digits or one.digits[0].axis != other.digits[0].axis:
            return None
        digits = common_digits(one, other)
        if position_count(digits) > max(position_count(one.digits), position_count(other.digits)):
            return None
        one = with_digits(one, digits, limit)
        other = with_digits(other, digits, limit)
    if one.pattern.merge_key != other.pattern.merge_key:
        return None
    return one._replace(pattern=overlay(one.pattern, other.pattern, limit))


def _end_to_end(one: Part, other: Part) -> Part | None:
    """Joins two boxes that see the same, where the second follows the first along an axis that neither depends on."""
    if one.digits != other.digits or one.pattern != other.pattern:
        return None
    for axis in range(len(one.shape)):
        follows = other.start == with_axis(one.start, axis, one.span(axis).stop)
        is_flush = other.shape == with_axis(one.shape, axis, other.shape[axis])
        if follows and is_flush and not one.varies_along(axis):
            return one.with_span(axis, one.start[axis], one.shape[axis] + other.shape[axis])
    return None


def measure_parts(parts: Sequence[Part], limit: WorkLimit) -> SizeAndStride:
    """Gives the widest interval that a unit sees, and the effective stride.

    The two ends of an interval come from at most two parts, so it is enough to look at pairs.
    """
    sizes = []
    for part in parts:
        size, _ = measure_patterns([part.pattern], position_count(part.digits), limit)
        sizes.append(size)
    for one, other in combinations(parts, 2):
        if one.pattern.origin is other.pattern.origin:
            sizes.append(_size_where_both_reach(one, other, limit))
    return max(sizes), max(part.pattern.stride for part in parts)


def _size_where_both_reach(one: Part, other: Part, limit: WorkLimit) -> int:
    overlap = []
    for axis in range(len(one.shape)):
        start = max(one.start[axis], other.start[axis])
        stop = min(one.span(axis).stop, other.span(axis).stop)
        if start >= stop:
            return 0
        overlap.append(range(start, stop))
    one = _cropped(one, overlap, limit)
    other = _cropped(other, overlap, limit)
    # Along an axis that only one part varies along, every position of it meets every position of the other.
    one_axes = {digit.axis for digit in one.digits}
    other_axes = {digit.axis for digit in other.digits}
    one = mix(one, one_axes - other_axes, one.shape, limit)
    other = mix(other, other_axes - one_axes, other.shape, limit)
    digits = common_digits(one, other)
    one = with_digits(one, digits, limit)
    other = with_digits(other, digits, limit)
    return widest_across(one.pattern, other.pattern, position_count(digits), limit)


def _cropped(part: Part, box: list[range], limit: WorkLimit) -> Part:
    for axis, span in enumerate(box):
        lengths = (part.shape[axis], span.stop - span.start)
        cropped = slide(part, axis, lengths, offset_by(span.start - part.start[axis]), limit)
        assert cropped is not None  # the box lies within the part's own
        part = cropped
    return part
