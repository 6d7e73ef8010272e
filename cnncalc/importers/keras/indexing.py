"""Parts of a tensor: `x[...]`, split and unstack."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.node import Node
from ...layers.attention import Select
from ...layers.imported.rearranging import StridedSlice
from ...layers.reshaping import Reshape, Slice
from .call import Call, Output

Index = int | slice | None
_WHOLE = slice(None)
_MOST_PARTS = 10_000


def get_item(call: Call) -> Node:
    saved = call.arguments[1] if len(call.arguments) > 1 else call.config.get("slice_spec", call.config.get("key"))
    key = [_index(call, each) for each in (saved if isinstance(saved, list) else [saved])]
    spare = len(call.input.shape) + 1 - sum(each is not None and each is not ... for each in key)
    if spare < 0 or key.count(...) > 1 or len(key) > 32:
        raise SourceError(Code.RANK, f"{call.name} has more indices than {call.input.name} has axes")
    cut = key.index(...) if ... in key else len(key)
    key[cut : cut + 1] = [_WHOLE] * spare
    if key[0] != _WHOLE:
        raise call.unsupported("works along the batch axis")
    return _take(call, key[1:])


def _index(call: Call, saved: object) -> Any:
    if isinstance(saved, dict) and "start" in saved:
        saved = slice(saved["start"], saved.get("stop"), saved.get("step"))  # Keras 2's
    if not isinstance(saved, slice):
        return saved if saved is None or saved is ... else call.read("index", "position", saved)
    if saved.step == 0:
        raise SourceError(Code.BAD_VALUE, f"{call.name} has a step of 0")
    ends = (saved.start, saved.stop, saved.step)
    return slice(*[None if end is None else call.read("index", "position", end) for end in ends])


def _take(call: Call, key: Sequence[Index], part: str = "") -> Node:
    """`key` has an index for each axis but the batch, and None for each new one."""
    node, sizes = call.input, call.sizes(call.input)
    layers: list[Layer] = []
    output, number = [], 0
    for index in key:
        if index is None:
            output.append(1)
            continue
        number += 1
        size, axis = sizes[number - 1], call.axis(number, len(sizes))
        kept = range(size)[index if isinstance(index, slice) else slice(index, index + 1 or None)]
        if not kept:
            message = f"{call.name} keeps nothing of the {size} positions of axis {number} of {node.name}"
            raise SourceError(Code.EMPTY_OUTPUT if isinstance(index, slice) else Code.OUT_OF_RANGE, message)
        if isinstance(index, slice):
            output.append(len(kept))
        kept = kept if kept.step > 0 else kept[::-1]
        if kept.step > 1:
            layers.append(StridedSlice(axis=axis, start=kept.start, stop=kept[-1] + 1, step=kept.step))
        elif len(kept) < size:
            layers.append(Slice(axis=axis, start=kept.start, stop=kept.stop))
    if any(isinstance(index, slice) and (index.step or 1) < 0 for index in key):
        return call.stated("flip", output, node, part=part)
    if call.channels_last and len(key) == 2 and isinstance(key[0], int) and key[1] == _WHOLE:
        layers = [Select(position=key[0])]
    elif not layers or not all(isinstance(index, slice) for index in key):
        layers.append(Reshape(shape=call.stored(output)))
    for layer in layers[:-1]:
        node = call.add(layer, node, part=f"{part}.slice".lstrip("."))
    return call.add(layers[-1], node, part=part)


def _parts(call: Call, place: int, indices: Sequence[Index]) -> list[Output]:
    after = [_WHOLE] * (len(call.input.shape) - place - 1)
    keys = [[*[_WHOLE] * place, index, *after] for index in indices]
    return [partial(_take, call, key, str(number)) for number, key in enumerate(keys)]


def _along(call: Call) -> tuple[int, int]:
    sizes = call.sizes(call.input)
    place = call.place(call.get("axis", "position", 0), len(sizes))
    return place, sizes[place]


def _check_count(call: Call, count: int) -> None:
    if count > _MOST_PARTS:
        raise SourceError(Code.LIMIT, f"{call.name} makes more than {_MOST_PARTS:,} tensors")


def split(call: Call) -> list[Output]:
    """Keras lists where to cut, and TensorFlow the sizes of the parts."""
    place, size = _along(call)
    key = "indices_or_sections" if "indices_or_sections" in call.config else "num_or_size_splits"
    if not isinstance(call.config.get(key), list):
        _check_count(call, count := call.get(key, "count"))
        if size % count:
            raise SourceError(
                Code.NOT_DIVISIBLE, f"{call.name} cannot split an axis of {size} into {count} equal parts"
            )
        cuts = list(range(size // count, size, size // count))
    elif key == "indices_or_sections":
        cuts = list(call.numbers(key))
    else:
        parts = call.numbers(key)
        cuts = list(accumulate(size - sum(parts) - 1 if part == -1 else part for part in parts))[:-1]
    return _parts(call, place, [slice(start, stop) for start, stop in pairwise([0, *cuts, size])])


def unstack(call: Call) -> list[Output]:
    place, size = _along(call)
    _check_count(call, size)
    return _parts(call, place, range(size))
