"""Rules for merging layers, functions of each value, and reductions."""

from functools import partial
from math import inf, prod

from ....core.codes import Code
from ....core.errors import SourceError
from ....layers.imported.functions import AnyFunction, Function, OtherFunction, function_named
from ....layers.joins import Add
from ...operators.math_ops import elementwise, merge, reduce
from ...operators.shape_ops import unsqueeze
from ...operators.tensors import Tensor
from ...operators.views import unchanged
from ..call import KerasRule, LayerCall
from ..rank_hints import broadcast_hint
from .operands import as_operand, read_operands

ELEMENTWISE_NAMES = """add subtract multiply divide divide_no_nan floor_divide mod power maximum minimum neg square sqrt
    rsqrt reciprocal log log1p log2 log10 expm1 sin cos tan sinh cosh arctan erf sign floor ceil round clip where
    greater greater_equal less less_equal equal not_equal logical_and logical_or logical_not squared_difference
    normalize l2_normalize nan_to_num ones_like zeros_like bias_add arcsin arccos arctan2 arcsinh arccosh arctanh
    erfc exp2 logaddexp logical_xor trunc isnan isinf isfinite""".split()
REDUCTION_NAMES = "mean sum max min prod std var variance any all argmax argmin logsumexp norm median".split()
_RENAMED = {"mod": "remainder", "power": "pow", "clip": "clamp", "variance": "var"}
_WHERE_OPERANDS = 3


def keras_function(name: str) -> AnyFunction:
    """Finds a function by its name in `keras.ops`, where `asin` is `arcsin`."""
    if name.startswith("arc"):
        return function_named("a" + name.removeprefix("arc"))
    return function_named(_RENAMED.get(name, name))


def _merge(function: Function, call: LayerCall) -> Tensor:
    rank = max(tensor.rank for tensor in call.inputs)
    return merge(call.builder, function, [_lined_up(call, tensor, rank) for tensor in call.inputs])


def _lined_up(call: LayerCall, tensor: Tensor, rank: int) -> Tensor:
    """Gives a tensor the axes that it lacks, after its batch axis. A vector of channels spreads by itself."""
    is_vector_of_channels = tensor.rank == 2 and call.builder.channels_last
    if tensor.rank == rank or is_vector_of_channels:
        return tensor
    return unsqueeze(call.builder, tensor, range(1, 1 + rank - tensor.rank), auxiliary=True)


def _scaled_sum(call: LayerCall) -> Tensor:
    """The rule for InceptionResNetV2's `x + scale * y`. It stays a sum, so that its rows read as a residual block."""
    return call.add(Add(not_understood=call.config.not_understood("scale")), *call.inputs)


def _elementwise(function: AnyFunction, call: LayerCall, further_operands: tuple[Tensor, ...] = ()) -> Tensor:
    operands = read_operands(call)
    if all(operand.is_static for operand in operands):
        operands.insert(0, call.input)
    operands += further_operands
    first = next(operand for operand in operands if operand.node)
    for operand in operands:
        if operand.node:
            _check_same_rank(call, first, operand)
        elif operand.rank >= first.rank and prod(operand.shape[: operand.rank - first.rank + 1]) > 1:
            raise call.unsupported("has a constant for each sample of the batch")
    return elementwise(call.builder, function, operands)


def _check_same_rank(call: LayerCall, first: Tensor, second: Tensor) -> None:
    """Refuses operands with different numbers of axes. Keras builds such a model, which fails on most batches."""
    if first.rank == second.rank:
        return
    shorter, longer = sorted((first, second), key=lambda tensor: tensor.rank)
    assert shorter.node
    assert longer.node
    channels_last = call.builder.channels_last
    message = (
        f"{call.name} lines up the last axes of {shorter.node.name} ({shorter.node.shape_text(channels_last)}) and "
        f"{longer.node.name} ({longer.node.shape_text(channels_last)}), so the batch axis of the first meets "
        "another axis of the second"
    )
    hint = broadcast_hint(shorter.node.name, shorter.shape[1:], longer.shape[1:], channels_last)
    raise SourceError(Code.RANK, message, hint)


def _clip(call: LayerCall) -> Tensor:
    if len(call.arguments) > 1:
        return _elementwise(Function.CLAMP, call)
    config = call.config
    lower = config.get(config.first_key("x_min", "clip_value_min"))
    upper = config.get(config.first_key("x_max", "clip_value_max"))
    bounds = (as_operand(-inf if lower is None else lower), as_operand(inf if upper is None else upper))
    return _elementwise(Function.CLAMP, call, bounds)


def _where(call: LayerCall) -> Tensor:
    given = [value for value in (*call.arguments, *call.keywords.values()) if value is not None]
    if len(given) < _WHERE_OPERANDS:
        raise call.unsupported("lists positions")
    return _elementwise(Function.WHERE, call)


def _round(call: LayerCall) -> Tensor:
    function = OtherFunction("round") if call.config.get("decimals") else Function.ROUND
    return _elementwise(function, call)


def _reduce(function: AnyFunction, call: LayerCall) -> Tensor:
    tensor = call.input
    keepdims = call.config.read("keepdims", "flag", False)
    axes = call.read_axes(tensor)
    if not axes:
        return unchanged(call.builder, tensor)
    arguments = {}
    if function in (Function.VAR, Function.STD):
        arguments["correction"] = 0
    elif function is Function.NORM:
        order = call.config.get("ord")
        if order in (None, "fro", "euclidean"):
            arguments["order"] = 2
        elif isinstance(order, int) and len(axes) == 1:
            arguments["order"] = order
        else:
            function = OtherFunction(f"norm_{order}")  # such as the spectral norm of a matrix
    return reduce(call.builder, function, tensor, axes, keepdims, **arguments)


LAYERS: dict[str, KerasRule] = {
    "Add": partial(_merge, Function.ADD),
    "Subtract": partial(_merge, Function.SUBTRACT),
    "Multiply": partial(_merge, Function.MULTIPLY),
    "Average": partial(_merge, Function.AVERAGE),
    "Maximum": partial(_merge, Function.MAXIMUM),
    "Minimum": partial(_merge, Function.MINIMUM),
    "CustomScaleLayer": _scaled_sum,
}
OPERATIONS: dict[str, KerasRule] = {
    **{name: partial(_elementwise, keras_function(name)) for name in ELEMENTWISE_NAMES},
    **{name: partial(_reduce, keras_function(name)) for name in REDUCTION_NAMES},
    "clip": _clip,
    "where": _where,
    "round": _round,
}
