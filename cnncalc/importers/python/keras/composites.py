"""The functions of the backend and TensorFlow that are made of other operations."""

from collections.abc import Callable
from functools import partial

from ..evaluator.values import Builtin, Class, Instance, Keywords, PythonFunction, Unknown, Value, known
from .functions import apply
from .recorder import Recorder, TableFunction
from .tensors import rank_of, static_shape

_WHOLE_AXIS = slice(None)
_TO_THE_END = -1  # as a size of `tf.slice`


def backend_composites(recorder: Recorder) -> Keywords:
    table: dict[str, TableFunction] = {
        "ctc_batch_cost": _ctc_batch_cost,
        "in_train_phase": _in_train_phase,
        "pool2d": _pool_2d,
        "repeat": _repeat_vector,
        "resize_images": _resize_images,
        "spatial_2d_padding": _pad_2d,
        "temporal_padding": _pad_steps,
    }
    return _as_builtins(recorder, table)


def tensorflow_composites(recorder: Recorder, module: str) -> Keywords:
    """Gives those of one of TensorFlow's modules, such as `nn`."""
    tables: dict[str, dict[str, TableFunction]] = {
        "": {"gather": _gather, "slice": _slice, "tensordot": _tensordot},
        "nn": {"moments": _moments, "top_k": _top_k},
        "math": {"top_k": _top_k},
        "linalg": {"matrix_transpose": _transpose_matrices},
        "image": {"extract_patches": _extract_patches, "grayscale_to_rgb": _grayscale_to_rgb},
    }
    return _as_builtins(recorder, tables.get(module, {}))


def _as_builtins(recorder: Recorder, table: dict[str, TableFunction]) -> Keywords:
    return {name: recorder.function(partial(_call, function), name) for name, function in table.items()}


def _call(function: Callable[..., Value], recorder: Recorder, /, *args: Value, **kwargs: Value) -> Value:
    """Passes an unknown operand on as it is, since these functions also work on data."""
    kwargs.pop("name", None)
    args, kwargs = recorder.snapshot([args, kwargs])
    operand = args[0] if args else next(iter(kwargs.values()))
    if isinstance(operand, Unknown) and operand.is_data:
        return operand
    return function(recorder, *args, **kwargs)


def _ctc_batch_cost(
    recorder: Recorder, y_true: Value, y_pred: Value, input_length: Value, label_length: Value
) -> Value:
    return apply(recorder, "ctc_batch_cost", [y_pred, y_true, input_length, label_length], {}, is_listed=True)


def _in_train_phase(recorder: Recorder, x: Value, alt: Value, training: Value = None) -> Value:
    is_training = recorder.is_training if training is None else training
    chosen = x if is_training else alt
    if isinstance(chosen, PythonFunction | Builtin):
        return recorder.runtime.call(chosen)
    return chosen


def _pool_2d(
    recorder: Recorder,
    x: Value,
    pool_size: Value,
    strides: Value = (1, 1),
    padding: Value = "valid",
    data_format: Value = None,
    pool_mode: Value = "max",
) -> Value:
    operation = {"max": "max_pool", "avg": "average_pool"}[pool_mode]
    config = {
        "pool_size": pool_size,
        "strides": strides,
        "padding": padding,
        "data_format": data_format or recorder.data_format,
    }
    return apply(recorder, operation, [x], config, is_listed=True)


def _repeat_vector(recorder: Recorder, x: Value, n: Value) -> Value:
    return apply(recorder, "repeat_vector", [x], {"n": n}, is_listed=True)


def _resize_images(
    recorder: Recorder,
    x: Value,
    height_factor: Value,
    width_factor: Value,
    data_format: Value,
    interpolation: Value = "nearest",
) -> Value:
    config = {"size": (height_factor, width_factor), "data_format": data_format, "interpolation": interpolation}
    return apply(recorder, "resize_images", [x], config, is_listed=True)


def _pad_2d(recorder: Recorder, x: Value, padding: Value = ((1, 1), (1, 1)), data_format: Value = None) -> Value:
    if (data_format or recorder.data_format) == "channels_first":
        widths = [(0, 0), (0, 0), *padding]
    else:
        widths = [(0, 0), *padding, (0, 0)]
    return apply(recorder, "pad", [x], {"pad_width": widths}, is_listed=True)


def _pad_steps(recorder: Recorder, x: Value, padding: Value = (1, 1)) -> Value:
    return apply(recorder, "pad", [x], {"pad_width": [(0, 0), padding, (0, 0)]}, is_listed=True)


def _slice(recorder: Recorder, input_: Value, begin: Value, size: Value) -> Value:
    key = []
    for start, length, axis_size in zip(begin, size, static_shape(recorder, input_), strict=True):
        if length == _TO_THE_END:
            key.append(slice(start or None, None))
        elif start < 0 or length < 0 or start + length > axis_size:
            raise recorder.runtime.cannot_follow("this slice does not lie within its tensor")
        else:
            key.append(slice(start, start + length))
    return apply(recorder, "get_item", [input_], {"key": tuple(key)}, is_listed=True)


def _gather(recorder: Recorder, params: Value, indices: Value, *, axis: Value = 0) -> Value:
    if type(known(indices)) is not int:
        raise recorder.runtime.cannot_follow("cnncalc follows gather only of one fixed position")
    axes_before = range(rank_of(recorder, params))[axis]
    key = (*[_WHOLE_AXIS] * axes_before, indices)
    return apply(recorder, "get_item", [params], {"key": key}, is_listed=True)


def _tensordot(recorder: Recorder, a: Value, b: Value, axes: Value) -> Value:
    rank = rank_of(recorder, b)
    if axes != 1 or rank > 2:
        raise recorder.runtime.cannot_follow("cnncalc follows tensordot only with axes=1 and a matrix or a vector")
    if rank == 2:
        return apply(recorder, "matmul", [a, b], {}, is_listed=True)
    column = apply(recorder, "expand_dims", [b], {"axis": 1})
    product = apply(recorder, "matmul", [a, column], {}, is_listed=True)
    return apply(recorder, "squeeze", [product], {"axis": -1})


def _moments(
    recorder: Recorder, x: Value, axes: Value, shift: Value = None, keepdims: Value = False, *, keep_dims: Value = False
) -> Value:
    config = {"axis": axes, "keepdims": keepdims or keep_dims}
    return tuple(apply(recorder, name, [x], dict(config), is_listed=True) for name in ("mean", "var"))


def _top_k(recorder: Recorder, input: Value, k: Value = 1, sorted: Value = True) -> Value:
    """Gives a named tuple of the largest values and their positions."""
    values, indices = apply(recorder, "top_k", [input], {"k": k, "sorted": sorted}, is_listed=True)
    members = {
        "values": values,
        "indices": indices,
        "__getitem__": recorder.method(lambda _, pair, key: (values, indices)[known(key)]),
        "__iter__": recorder.method(lambda _, pair: [values, indices]),
    }
    return Instance(Class("TopKV2", attributes=members, unlisted=None))


def _transpose_matrices(recorder: Recorder, a: Value) -> Value:
    *others, rows, columns = range(rank_of(recorder, a))
    return apply(recorder, "transpose", [a], {"axes": [*others, columns, rows]}, is_listed=True)


def _grayscale_to_rgb(recorder: Recorder, images: Value) -> Value:
    if static_shape(recorder, images)[-1] != 1:
        raise recorder.runtime.cannot_follow("grayscale_to_rgb is given images that do not have 1 channel")
    return apply(recorder, "repeat", [images], {"repeats": 3, "axis": -1}, is_listed=True)


def _extract_patches(
    recorder: Recorder, images: Value, sizes: Value, strides: Value, rates: Value, padding: Value
) -> Value:
    """Patches that tile an image are a `space_to_depth` of as much of it as they cover."""
    side = sizes[1]
    are_tiles = list(sizes) == list(strides) == [1, side, side, 1] and set(rates) == {1}
    if not are_tiles or padding != "VALID":
        raise recorder.runtime.cannot_follow("cnncalc follows extract_patches only for square tiles without padding")
    _, height, width, _ = static_shape(recorder, images)
    if height % side or width % side:
        key = (_WHOLE_AXIS, slice(height - height % side), slice(width - width % side))
        images = apply(recorder, "get_item", [images], {"key": key})
    return apply(recorder, "space_to_depth", [images], {"block_size": side}, is_listed=True)
