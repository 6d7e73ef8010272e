"""Layers that rearrange, cut or join blobs. Caffe counts the batch axis, which shapes here leave out."""

from itertools import pairwise
from math import prod

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import listed
from ...core.node import Node
from ...core.options import one_or_per_axis
from ...layers.activations import Identity
from ...layers.joins import Concat
from ...layers.reshaping import ChannelShuffle, Crop, Flatten, Permute, Reshape, Slice
from .place import Place


def concat(place: Place) -> list[Node]:
    place.count_bottoms(1)
    options = place.options("concat", "axis concat_dim")
    axis = place.axis_name(place.axis(options, "concat_dim" if "concat_dim" in options else "axis"))
    return [place.add(Concat(axis=axis) if len(place.bottoms) > 1 else Identity(), place.bottoms)]


def tile(place: Place) -> list[Node]:
    options, bottom = place.options("tile", "axis tiles"), place.bottom
    tiles = options.number("tiles", least=1)
    if tiles > limits.LAYERS // 100:
        raise SourceError(
            Code.LIMIT, f"{place.name} has more than {limits.LAYERS // 100:,} tiles", at=options.place("tiles")
        )
    return [place.add(Concat(axis=place.axis_name(place.axis(options))), [bottom] * tiles)]


def slice_(place: Place) -> list[Node]:
    options, bottom, tops = place.options("slice", "axis slice_dim slice_point"), place.bottom, place.entry.tops
    axis = place.axis(options, "slice_dim" if "slice_dim" in options else "axis")
    points, at = options.numbers("slice_point", least=1), options.place("slice_point")
    if not points:
        size = place.shape(bottom, axis)[axis]
        if size % len(tops):
            message = f"{place.name} has {len(tops)} tops, which do not divide the axis of {size} in {bottom.name}"
            raise SourceError(Code.NOT_DIVISIBLE, message, "say where to cut with slice_point")
        points = list(range(0, size, size // len(tops)))[1:]
    if len(points) != len(tops) - 1:
        message = f"{place.name} has {len(tops)} tops, so it needs {len(tops) - 1} slice points, but has {len(points)}"
        raise SourceError(Code.BAD_VALUE, message, at=at)
    if any(first >= second for first, second in pairwise([*points, bottom.shape[axis]])):
        message = f"{place.name}'s slice points, {listed(points[:20])}, must rise and stay below {bottom.shape[axis]}"
        raise SourceError(Code.OUT_OF_RANGE, message, "a slice_point is a position to cut at, not a size", at)
    return [
        place.add(Slice(start=start, stop=stop, axis=place.axis_name(axis)), part=top)
        for top, start, stop in zip(tops, [0, *points], [*points, None])
    ]


def crop(place: Place) -> list[Node]:
    place.count_bottoms(2, 2)
    options, (node, pattern) = place.options("crop", "axis offset"), place.bottoms
    axis, rank = place.axis(options, default=2, batch=True), len(node.shape)
    first = max(axis, 0)
    if len(pattern.shape) != rank:
        message = f"{place.name} crops {node.name}, of {rank} axes, to {pattern.name}, of {len(pattern.shape)}"
        raise SourceError(Code.RANK, message)
    offsets, cut = options.numbers("offset", least=0) or [0], rank - axis
    if len(offsets) not in (1, cut):
        message = f"{place.name} has {len(offsets)} offsets for the {cut} axes that it crops"
        raise SourceError(Code.RANK, message, "give one, or one for each axis", options.place("offset"))
    offsets = [0] * first + (offsets * cut)[first - rank :]
    sizes = node.shape[:first] + place.shape(pattern, *range(first, rank))[first:]
    if first == 0:
        node = place.add(Slice(start=offsets[0], stop=offsets[0] + sizes[0]), [node], "channels" * (rank > 1))
    if first > 1:
        place.shape(node, *range(1, first))
    return [
        place.add(Crop(size=one_or_per_axis(sizes[1:]), offset=one_or_per_axis(offsets[1:])), [node])
        if rank > 1
        else node
    ]


def flatten(place: Place) -> list[Node]:
    options, bottom = place.options("flatten", "axis end_axis"), place.bottom
    first, last = place.axis(options), place.axis(options, "end_axis", -1)
    if last < first:
        raise SourceError(Code.BAD_VALUE, f"{place.name}'s end_axis lies before its axis", at=options.place("end_axis"))
    if last - first + 1 == len(bottom.shape):
        return [place.add(Flatten())]
    shape = place.shape(bottom)
    return [place.add(Reshape(shape=(*shape[:first], -1, *shape[last + 1 :])))]


def reshape(place: Place) -> list[Node]:
    options = place.options("reshape", "shape axis num_axes")
    old, at = (place.batch, *place.bottom.shape), options.place("shape")
    stated = options.message("shape", "dim").numbers("dim", least=-1)
    start, count = options.number("axis", 0), options.number("num_axes", -1, least=-1)
    start += len(old) + 1 if start < 0 else 0
    stop = len(old) if count == -1 else start + count
    if not 0 <= start <= stop <= len(old) or 0 in stated[len(old) - start :]:
        raise SourceError(Code.RANK, f"{place.name} refers to an axis beyond the {len(old)} of its bottom", at=at)
    if stated.count(-1) > 1 or len(stated) > limits.NESTING:
        raise SourceError(Code.BAD_VALUE, f"{place.name} may have one dim of -1, and {limits.NESTING} in all", at=at)
    written = [0] * start + stated
    new = [size or old[axis] for axis, size in enumerate(written)] + list(old[stop:])
    if 0 in written[1:] or stop < len(old) or new[:1] == [-1]:
        place.shape(place.bottom)
    if new[:1] == [-1] and prod(new[1:]) == prod(old[1:]):
        new[0] = place.batch
    if len(new) < 2 or new[0] != place.batch:
        raise place.unsupported(f"changes the batch axis of {place.batch}", options, "shape")
    return [place.add(Reshape(shape=tuple(new[1:])), options=options)]


def permute(place: Place) -> list[Node]:
    options, rank = place.options("permute", "order"), len(place.bottom.shape) + 1
    order = options.numbers("order", least=0)
    order += [axis for axis in range(rank) if axis not in order]
    if sorted(order) != list(range(rank)):
        message = f"{place.name}'s order must name axes from 0 to {rank - 1}, each once"
        raise SourceError(Code.BAD_VALUE, message, at=options.place("order"))
    if order[0]:
        raise place.unsupported("moves the batch axis", options, "order")
    return [place.add(Permute(order=tuple(place.axis_name(axis - 1) for axis in order[1:])))]


def shuffle_channel(place: Place) -> list[Node]:
    options = place.options("shuffle_channel", "group")
    return [place.add(ChannelShuffle(groups=options.number("group", 1, least=1)), options=options)]
