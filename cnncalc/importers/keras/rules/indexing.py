"""Rules for taking parts of a tensor: `x[...]`, split and unstack."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.options import option
from ...operators.index_ops import WHOLE_AXIS, Index, index, slice_axis, split_slices, without_ellipsis
from ...operators.shape_ops import THE_REST
from ...operators.tensors import Tensor
from ..builder import MOST_AXES
from ..call import CallOutput, KerasRule, LayerCall

_MOST_PARTS = 10_000


def _get_item(call: LayerCall) -> Tensor:
    if len(call.arguments) > 1:
        saved = call.arguments[1]
    else:
        saved = call.config.get(call.config.first_key("slice_spec", "key"))
    if not isinstance(saved, list):
        saved = [saved]
    if len(saved) > 2 * MOST_AXES:
        raise SourceError(Code.RANK, f"{call.name} has more than {2 * MOST_AXES} indices")
    key = without_ellipsis(call.builder, call.input, [_read_index(call, item) for item in saved])
    if key[0] != WHOLE_AXIS:
        raise call.unsupported("works along the batch axis")
    return index(call.builder, call.input, key)


def _read_index(call: LayerCall, saved: object) -> Index:
    if saved is None or saved is ...:
        return saved
    if isinstance(saved, dict) and "start" in saved:
        saved = slice(saved["start"], saved.get("stop"), saved.get("step"))  # as Keras 2 saves one
    if not isinstance(saved, slice):
        return _read_position(call, saved)
    start, stop, step = [_read_position(call, end) for end in (saved.start, saved.stop, saved.step)]
    if step == 0:
        raise SourceError(Code.BAD_VALUE, f"{call.name} has a step of 0")
    return slice(start, stop, step)


def _read_position(call: LayerCall, saved: object) -> int | None:
    if saved is None:
        return None
    position: int = call.config.check("index", option("position", ""), saved)
    return position


def _split(call: LayerCall) -> list[CallOutput]:
    """The option is a number of equal parts, or else Keras's list of where to cut, or TensorFlow's of their sizes."""
    tensor = call.input
    axis = call.read_axis(tensor)
    key = call.config.first_key("indices_or_sections", "num_or_size_splits")
    if not isinstance(call.config.get(key), list):
        parts = _equal_parts(call, axis, call.config.read(key, "count"))
    elif key == "indices_or_sections":
        cuts = call.config.read_integers(key)
        parts = [slice(start, stop) for start, stop in pairwise([None, *cuts, None])]
    else:
        sizes = call.config.read_integers(key)
        rest = tensor.size(axis) - sum(size for size in sizes if size != THE_REST)
        parts = split_slices(call.builder, tensor, axis, [rest if size == THE_REST else size for size in sizes])
    return _outputs(call, axis, parts)


def _equal_parts(call: LayerCall, axis: int, count: int) -> list[slice]:
    _check_count(call, count)
    size = call.input.size(axis)
    if size % count:
        raise SourceError(Code.NOT_DIVISIBLE, f"{call.name} cannot split an axis of {size} into {count} equal parts")
    return split_slices(call.builder, call.input, axis, size // count)


def _unstack(call: LayerCall) -> list[CallOutput]:
    axis = call.read_axis(call.input)
    count = call.input.size(axis)
    _check_count(call, count)
    return _outputs(call, axis, range(count))


def _check_count(call: LayerCall, count: int) -> None:
    if count > _MOST_PARTS:
        raise SourceError(Code.LIMIT, f"{call.name} makes more than {_MOST_PARTS:,} tensors")


def _outputs(call: LayerCall, axis: int, parts: Sequence[int | slice]) -> list[CallOutput]:
    take = partial(slice_axis, call.builder, call.input, axis)
    return [call.when_read(str(number), partial(take, part)) for number, part in enumerate(parts)]


OPERATIONS: dict[str, KerasRule] = {"get_item": _get_item, "split": _split, "unstack": _unstack}
