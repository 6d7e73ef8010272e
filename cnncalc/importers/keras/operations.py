"""The operations between a model's layers: `keras.ops`, and TensorFlow's functions in Keras 2."""

import re
from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from ...layers.activations import Identity
from ...layers.imported.arithmetic import Reduce
from ...layers.imported.functions import function_named
from ...layers.imported.stated import BatchReshape as Refold
from ...layers.imported.stated import Constant
from ...layers.pooling import GlobalAvgPool, GlobalMaxPool
from ...layers.resampling import PixelShuffle, PixelUnshuffle
from ...layers.reshaping import Pad
from . import indexing, products
from .call import Call, Handler
from .document import TENSORFLOW_WRAPPERS, Entry
from .layers import activation, concatenate_nodes, is_activation, join, resize

_SYNONYMS = {
    **dict.fromkeys(("truediv", "true_divide", "real_div"), "divide"),
    "add_v2": "add",
    "mul": "multiply",
    "sub": "subtract",
    "pow": "power",
    "absolute": "abs",
    "negative": "neg",
    "concat": "concatenate",
    "getitem": "get_item",
    "amax": "max",
    "amin": "min",
    "clip_by_value": "clip",
}
_VALUE_BY_VALUE = """add subtract multiply divide divide_no_nan floor_divide mod power maximum minimum neg square sqrt
    rsqrt reciprocal log log1p log2 log10 expm1 sin cos tan sinh cosh arctan erf sign floor ceil round clip where
    greater greater_equal less less_equal equal not_equal logical_and logical_or logical_not squared_difference
    normalize l2_normalize nan_to_num ones_like zeros_like bias_add arcsin arccos arctan2 arcsinh arccosh arctanh
    erfc exp2 logaddexp logical_xor trunc isnan isinf isfinite"""
_REDUCTIONS = "mean sum max min prod std var variance any all argmax argmin logsumexp norm median"


def name_of(entry: Entry) -> str:
    """As `keras.ops` has it."""
    definition = entry.config.get("node_def")
    name = definition.get("op") if isinstance(definition, dict) else entry.config.get("function")
    name = str(name if entry.kind in TENSORFLOW_WRAPPERS else entry.kind).rpartition(".")[2].removeprefix("reduce_")
    name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    return _SYNONYMS.get(name, name)


def handler_of(entry: Entry) -> Handler | None:
    name = name_of(entry)
    if is_activation(name):
        return lambda call: activation(call, name, call.input)
    if name in _VALUE_BY_VALUE.split():
        return partial(_value_by_value, name)
    # The options of TensorFlow's graph nodes are tensors, which are not read.
    if entry.kind == "TensorFlowOpLayer":
        return None
    return partial(_reduce, name) if name in _REDUCTIONS.split() else _HANDLERS.get(name)


def _operands(call: Call) -> list[Node | Shape]:
    """Tensors, and the shapes of constants."""
    named = [call.keywords[key] for key in ("condition", "x", "x1", "y", "x2", "a", "b") if key in call.keywords]
    given = [each for value in (*call.arguments, *named) for each in (value if _has_tensors(value) else [value])]
    return [each if isinstance(each, Node) else _shape_of(each) for each in given]


def _has_tensors(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(each, Node) for each in value)


def _shape_of(constant: object) -> Shape:
    return (len(constant), *_shape_of(constant[0])) if isinstance(constant, list) and constant else ()


def _value_by_value(function: str, call: Call) -> Node:
    operands = _operands(call)
    tensors = [each for each in operands if isinstance(each, Node)] or [call.input]
    if function == "where" and sum(each is not None for each in (*call.arguments, *call.keywords.values())) < 3:
        raise call.unsupported("lists positions")
    rank = len(tensors[0].shape)
    for each in operands:
        if isinstance(each, Node):
            call.check_rank(each, rank)  # or else one's batch axis would meet another axis of the other
        elif prod(each[: max(len(each) - rank, 0)]) > 1:
            raise call.unsupported("has a constant for each sample of the batch")
        elif prod(each) > 1:
            shape = call.stored(((1,) * rank + each)[-rank:])
            tensors.append(
                call.add(Constant(shape=shape, batch_multiplier=tensors[0].batch_multiplier), part="constant")
            )
    return join(call, function, tensors)


def _reduce(function: str, call: Call) -> Node:
    node, keepdims = call.input, call.get("keepdims", "flag", False)
    rank = len(node.shape)
    axes = sorted({call.axis(number, rank) for number in call.numbers("axis", 0)})
    if function in ("mean", "max") and axes and axes == list(range(1, rank)):
        return call.add((GlobalAvgPool if function == "mean" else GlobalMaxPool)(keepdims=keepdims), node)
    if keepdims or not call.channels_last or axes[:1] != [0]:
        return call.add(Reduce(function=function_named(function), axes=tuple(axes), keepdims=keepdims), node)
    # Another axis becomes the last, and so the channels.
    places = {call.place(number, rank) for number in call.numbers("axis")}
    return call.stated(function, [size for place, size in enumerate(call.sizes(node)) if place not in places], node)


def _running_sum(call: Call) -> Node:
    """Without an axis, it would flatten the whole batch."""
    call.place(call.get("axis", "position", 0), len(call.input.shape))
    return call.stated("cumsum", call.sizes(call.input), call.input)


def _reshape(call: Call) -> Node:
    node, key = call.input, "newshape" if "newshape" in call.config else "shape"
    if isinstance(stated := call.config.get(key), list) and stated[:1] == [None]:
        call.config[key] = [-1, *stated[1:]]
    batch, *sizes = call.numbers(key) or (0,)
    if batch == (call.run.batch or 0) * node.batch_multiplier > 0:
        return call.reshape(node, sizes)
    if batch == 0 or min(sizes, default=1) < 1:
        raise call.unsupported("reshapes across the batch axis")
    fold, rest = divmod(prod(call.sizes(node)) * node.batch_multiplier, prod(sizes))
    if rest or fold == node.batch_multiplier:
        return call.reshape(node, sizes)
    return call.add(Refold(shape=call.stored(sizes), batch_multiplier=fold), node)


def _reordered(call: Call, order: Sequence[int]) -> Node:
    if not order or order[0] not in (0, -len(order)):
        raise call.unsupported("moves the batch axis")
    return call.permute(call.input, order[1:])


def _transpose(call: Call) -> Node:
    return _reordered(call, call.numbers("perm" if "perm" in call.config else "axes", ()))


def _swap_axes(call: Call) -> Node:
    order = list(range(len(call.input.shape) + 1))
    first, second = (call.place(call.get(key, "position"), len(order) - 1) + 1 for key in ("axis1", "axis2"))
    order[first], order[second] = second, first
    return _reordered(call, order)


def _move_axes(call: Call) -> Node:
    rank = len(call.input.shape)
    sources, targets = ([call.place(each, rank) + 1 for each in call.numbers(key)] for key in ("source", "destination"))
    order = [axis for axis in range(rank + 1) if axis not in sources]
    for target, source in sorted(zip(targets, sources)):
        order.insert(target, source)
    return _reordered(call, order)


def _expand_dims(call: Call) -> Node:
    sizes, numbers = list(call.sizes(call.input)), call.numbers("axis")
    for place in sorted([call.place(number, len(sizes) + len(numbers)) for number in numbers]):
        sizes.insert(place, 1)
    return call.reshape(call.input, sizes)


def _squeeze(call: Call) -> Node:
    sizes = call.sizes(call.input)
    ones = tuple(number for number, size in enumerate(sizes, 1) if size == 1)
    places = {call.place(number, len(sizes)) for number in call.numbers("axis", ones)}
    return call.reshape(call.input, [size for place, size in enumerate(sizes) if place not in places])


def _stack(call: Call) -> Node:
    sizes, *others = map(call.sizes, call.inputs)
    if other := next((each for each in others if each != sizes), None):
        raise SourceError(
            Code.JOIN_MISMATCH, f"{call.name} cannot stack {format_shape(sizes)} and {format_shape(other)}"
        )
    place = call.place(call.get("axis", "position", 0), len(sizes) + 1)
    return call.stated("stack", (*sizes[:place], len(others) + 1, *sizes[place:]), *call.inputs)


def _tile(call: Call) -> Node:
    sizes = call.sizes(call.input)
    repeats = (1,) * (len(sizes) + 1) + call.get("multiples" if "multiples" in call.config else "repeats", "dimensions")
    if prod(repeats[: len(repeats) - len(sizes)]) > 1 or len(repeats) > 2 * len(sizes) + 2:
        raise call.unsupported("repeats the batch axis")
    return call.stated("tile", [size * times for size, times in zip(sizes, repeats[-len(sizes) :])], call.input)


def _repeat(call: Call) -> Node:
    sizes = list(call.sizes(call.input))
    sizes[call.place(call.get("axis", "position", 0), len(sizes))] *= call.get("repeats", "count")
    return call.stated("repeat", sizes, call.input)


def _pad(call: Call) -> Node:
    node, rank = call.input, len(call.input.shape)
    stated = call.config.get("pad_width", call.config.get("paddings", call.arguments[-1] if call.arguments else None))
    widths = call.read("pad_width", "margins", stated)
    if not isinstance(widths, tuple) or len(widths) != rank + 1 or widths[0] != (0, 0):
        raise call.unsupported("pads the batch axis")
    pairs = [each if isinstance(each, tuple) else (each, each) for each in widths[1:]]
    if rank > 1 and call.stored(pairs)[0] == (0, 0):
        return call.add(Pad(padding=call.stored(pairs)[1:]), node)
    return call.stated("pad", [size + sum(pair) for size, pair in zip(call.sizes(node), pairs)], node)


def _pool(kind: str, call: Call) -> Node:
    if "pool_size" not in call.config:
        raise call.unsupported("is TensorFlow's pooling")
    return call.oriented(lambda node: call.spelt(kind, node))


def _blocks(layer: Any, call: Call) -> Node:
    call.config["data_format"] = "channels_first" if "NC" in str(call.config.get("data_format")) else "channels_last"
    return call.oriented(lambda _: layer(factor=call.get("block_size", "count")))


def _product(call: Call) -> Node:
    operands = _operands(call)
    if len(operands) != 2:
        raise call.unsupported(f"is a product of {len(operands)} tensors")
    equation = call.config.get("subscripts") or call.config.get("equation")
    return products.einsum(call, equation, operands) if equation else products.matmul(call, *operands)


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("cast", "identity", "copy", "stop_gradient"), lambda call: call.add(Identity(), call.input)),
    **dict.fromkeys(
        ("flip", "roll"), lambda call: call.stated(name_of(call.entry), call.sizes(call.input), call.input)
    ),
    **dict.fromkeys(("matmul", "einsum"), _product),
    "concatenate": lambda call: concatenate_nodes(call, call.inputs, call.get("axis", "position", 0)),
    "cumsum": _running_sum,
    "stack": _stack,
    "reshape": _reshape,
    "transpose": _transpose,
    "swapaxes": _swap_axes,
    "moveaxis": _move_axes,
    "expand_dims": _expand_dims,
    "squeeze": _squeeze,
    "tile": _tile,
    "repeat": _repeat,
    "pad": _pad,
    "get_item": indexing.get_item,
    "split": indexing.split,
    "unstack": indexing.unstack,
    "resize": lambda call: resize(call, "bilinear", size=call.get("size", "sizes")),
    "max_pool": partial(_pool, "maxpool"),
    "average_pool": partial(_pool, "avgpool"),
    "depth_to_space": partial(_blocks, PixelShuffle),
    "space_to_depth": partial(_blocks, PixelUnshuffle),
}
