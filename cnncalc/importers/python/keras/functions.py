"""Records the calls of Keras's and TensorFlow's functions, and the operators of tensors."""

from collections.abc import Sequence
from functools import partial

from ....core.codes import Code
from ....core.messages import quoted
from ...keras.call import KerasRule
from ...keras.rules import activations as activation_rules
from ...keras.rules import shapes as shape_rules
from ...keras.rules import spatial as spatial_rules
from ..evaluator.values import MISSING, Keywords, Value, known
from . import constants, rules
from .dtypes import make_dtype
from .function_signatures import KERAS_ACTIVATIONS, KERAS_OPS, OTHER_KEYWORDS
from .graph import SymbolicTensor, first_unknown, leaves_of, tensors_of
from .recorder import Recorder
from .signatures import WrongArguments, bind, defaults_of
from .tensors import ShapeTensor, dynamic_shape, is_batch_size, rank_of, static_shape

_OPERANDS = ("x", "y", "z")
_OWN_RULES: dict[str, KerasRule] = {
    "batch_dot": rules.batch_dot,
    "batch_flatten": shape_rules.LAYERS["Flatten"],
    "conv": rules.convolve_with_kernel,
    "ctc_batch_cost": rules.ctc_cost,
    "depthwise_conv": partial(rules.convolve_with_kernel, is_depthwise=True),
    "one_hot": rules.one_hot,
    "lrn": rules.normalize_locally,
    "repeat_vector": shape_rules.LAYERS["RepeatVector"],
    "resize_images": spatial_rules.LAYERS["UpSampling2D"],
    "top_k": rules.top_k,
}
# The operations that are given a whole shape, with their rules for one that starts with the batch size.
_TO_A_SHAPE = {"reshape": rules.reshape_with_batch, "broadcast_to": rules.broadcast_with_batch}
# The reductions that can be given a list of tensors, with the operation that joins two of those.
_ACROSS_A_LIST = {"sum": "add", "mean": "add", "max": "maximum", "min": "minimum"}
_IN_KERAS_DATA_FORMAT = ("max_pool", "average_pool", "resize")  # where the code states none
_OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "true_divide",
    "floordiv": "floor_divide",
    "mod": "mod",
    "pow": "power",
    "matmul": "matmul",
    "and": "logical_and",
    "or": "logical_or",
}
_COMPARISONS = {
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
}


def find_function(recorder: Recorder, table: dict[str, str], name: str) -> Value:
    """Makes the function of this name in one of the tables, or gives MISSING."""
    if name not in table:
        return MISSING
    operation, _, signature = table[name].partition(": ")
    is_listed = table is not KERAS_OPS and table is not KERAS_ACTIVATIONS
    function = recorder.function(partial(_call_function, operation, signature, is_listed), name)
    function = recorder.functions.setdefault((name, signature, is_listed), function)
    if name in KERAS_ACTIVATIONS and table[name] != KERAS_OPS["gelu"]:
        function.attributes["activation_name"] = name
    function.attributes["__name__"] = name
    return function


def _call_function(
    operation: str, signature: str, is_listed: bool, recorder: Recorder, /, *args: Value, **kwargs: Value
) -> Value:
    parameters = defaults_of(signature)
    kwargs.pop("name", None)
    keywords = {key if key in parameters else OTHER_KEYWORDS.get(key, key): value for key, value in kwargs.items()}
    try:
        config = bind(signature, *recorder.snapshot([args, keywords]))
    except WrongArguments as problem:
        if not tensors_of([args, kwargs]):
            return recorder.data(f"{operation} of data")
        raise recorder.runtime.cannot_follow(f"{operation} {problem}") from None
    operands = [config.pop(name) for name in _OPERANDS if name in config]
    config = {key: _written_value(value) for key, value in config.items()}
    if "ksize" in config:
        config = _pooling_options(recorder, config)
    if operation in _IN_KERAS_DATA_FORMAT and config.get("data_format", MISSING) is None:
        config["data_format"] = recorder.data_format
    if operation == "dot":
        operation = _dot_as_matmul(recorder, *operands)
    return apply(recorder, operation, operands, config, is_listed)


def _written_value(option: Value) -> Value:
    """Gives the numbers of an option that is a `tf.constant`."""
    return option.numbers if isinstance(option, SymbolicTensor) and option.numbers is not None else option


def _pooling_options(recorder: Recorder, config: Keywords) -> Keywords:
    """Puts the options of TensorFlow's pooling as Keras has them."""
    if config["data_format"] not in (None, "NHWC"):
        raise recorder.runtime.cannot_follow("cnncalc follows TensorFlow's pooling only with the channels last")
    return {
        "pool_size": rules.spatial_sizes(config["ksize"]),
        "strides": rules.spatial_sizes(config["strides"]),
        "padding": known(config["padding"]).lower(),
    }


def _dot_as_matmul(recorder: Recorder, left: Value, right: Value) -> str:
    """The backend's `dot` is a `matmul` only where its second operand is a matrix."""
    if tensors_of([left, right]) and rank_of(recorder, right) != 2:
        raise recorder.runtime.cannot_follow("cnncalc follows the backend's dot only with a matrix on the right")
    return "matmul"


def apply(recorder: Recorder, name: str, operands: Sequence[Value], config: Keywords, is_listed: bool = False) -> Value:
    """Records one use of an operation, by its name in `keras.ops`."""
    if not tensors_of(operands):
        return _apply_without_input(recorder, name, operands, config)
    if name in _ACROSS_A_LIST and isinstance(operands[0], list | tuple):
        return _reduce_list(recorder, name, operands[0], config, is_listed)
    if name in _ACROSS_A_LIST and _is_first_axis(config.get("axis")) and config.get("keepdims") is False:
        stacked = _stacked_before_batch_axis(operands[0])
        if stacked:
            return _reduce_list(recorder, name, stacked, config, is_listed)
    if name in _TO_A_SHAPE:
        config["shape"] = _reshape_sizes(recorder, operands[0], config["shape"])
    layer = recorder.new_operation(name, config)
    layer.is_listed = is_listed
    layer.rule = _OWN_RULES.get(name)
    if name == "relu" and config:
        layer.rule = activation_rules.LAYERS["ReLU"]
    if name in _TO_A_SHAPE and is_batch_size(config["shape"][0]):
        layer.rule = _TO_A_SHAPE[name]
    elif any(map(is_batch_size, leaves_of([operands, config]))):
        raise recorder.runtime.cannot_follow(f"{name} is given the batch size, which is not known")
    keywords = {"dtype": config["dtype"]} if name == "cast" else {}
    return recorder.record(layer, operands, keywords, _outputs(recorder, name, operands[0], config))


def _reduce_list(recorder: Recorder, name: str, tensors: Sequence[Value], config: Keywords, is_listed: bool) -> Value:
    """Stands for a reduction such as `tf.reduce_sum([a, b], axis=0)`, whose first axis is that of the list."""
    if config["axis"] != 0 or config["keepdims"] or not all(isinstance(item, SymbolicTensor) for item in tensors):
        raise recorder.runtime.cannot_follow(f"cnncalc follows {name} of a list only across its tensors, with axis=0")
    result, *others = tensors
    for tensor in others:
        result = apply(recorder, _ACROSS_A_LIST[name], [result, tensor], {}, is_listed)
    if name == "mean":
        result = apply(recorder, "divide", [result, len(tensors)], {}, is_listed)
    return result


def _stacked_before_batch_axis(tensor: Value) -> list[Value]:
    """Lists the tensors that were stacked along a new first axis to give this one. Empty if it was made otherwise."""
    stacked = _operand_along_first_axis(tensor, "stack")
    if isinstance(stacked, list | tuple):
        return list(stacked)
    joined = _operand_along_first_axis(tensor, "concatenate")
    if not isinstance(joined, list | tuple):
        return []
    tensors = [_operand_along_first_axis(part, "expand_dims") for part in joined]
    return tensors if all(isinstance(part, SymbolicTensor) for part in tensors) else []


def _operand_along_first_axis(tensor: Value, operation: str) -> Value:
    """Gives what a tensor was made from, if it comes of this operation with `axis=0`, and otherwise None."""
    call = tensor.call if isinstance(tensor, SymbolicTensor) else None
    if call is None or not call.layer.is_operation or call.layer.class_name != operation:
        return None
    return call.arguments[0] if _is_first_axis(call.layer.config.get("axis")) else None


def _is_first_axis(axis: Value) -> bool:
    return type(axis) is int and axis == 0


def _apply_without_input(recorder: Recorder, name: str, operands: Sequence[Value], config: Keywords) -> Value:
    unknown = first_unknown(operands)
    if unknown is not None:
        return unknown
    if name == "cast" and isinstance(operands[0], int | float):
        return int(operands[0]) if "int" in known(config["dtype"]) else float(operands[0])
    if name == "stack" and any(map(is_batch_size, leaves_of(operands))):
        return ShapeTensor(operands[0])
    return constants.apply_to_constants(recorder, name, operands, config)


def _reshape_sizes(recorder: Recorder, tensor: Value, sizes: Value) -> list[Value]:
    """Takes a first size of None for the batch size, since it was read from a shape."""
    first, *others = sizes
    if any(map(is_batch_size, others)):
        raise recorder.runtime.cannot_follow("a reshape moves the batch axis")
    if first is None:
        first = dynamic_shape(recorder, tensor)[0]
    return [first, *others]


def _outputs(recorder: Recorder, name: str, tensor: Value, config: Keywords) -> list[None] | None:
    """Gives a place for each output of an operation that makes several."""
    if name == "top_k":
        return [None, None]
    if name == "unstack":
        count = static_shape(recorder, tensor)[config["axis"]]
    elif name != "split":
        return None
    elif isinstance(config.get("indices_or_sections"), list | tuple):
        count = len(config["indices_or_sections"]) + 1
    else:
        parts = config.get("indices_or_sections", config.get("num_or_size_splits"))
        count = len(parts) if isinstance(parts, list | tuple) else parts
    recorder.runtime.spend(abs(count))
    return [None] * count


def einsum(recorder: Recorder, /, equation: Value, *operands: Value) -> Value:
    return apply(recorder, "einsum", recorder.snapshot(operands), {"equation": equation})


def add_all(recorder: Recorder, /, inputs: Value) -> Value:
    """Stands for `tf.add_n`."""
    total, *others = recorder.snapshot(inputs)
    for tensor in others:
        total = apply(recorder, "add", [total, tensor], {}, is_listed=True)
    return total


def fill_tensor_class(recorder: Recorder) -> None:
    """Gives the class of symbolic tensors its operators and attributes."""
    members: Keywords = {
        "__neg__": recorder.method(lambda _, tensor: apply(recorder, "neg", [tensor], {})),
        "__abs__": recorder.method(lambda _, tensor: apply(recorder, "abs", [tensor], {})),
        "__getitem__": recorder.method(_get_item),
        "__bool__": recorder.method(_refuse_truth),
        "__iter__": recorder.method(_refuse_unpacking),
        "get_shape": recorder.method(static_shape),
        "set_shape": recorder.method(lambda _, tensor, shape: None),
        "shape": recorder.property(static_shape),
        "_keras_shape": recorder.property(static_shape),
        "ndim": recorder.property(rank_of),
        "dtype": make_dtype(recorder.runtime, "float32"),
        "name": recorder.property(lambda _, tensor: recorder.data("the name of a tensor")),
        "numpy": recorder.method(lambda _, tensor: recorder.data("the values of a tensor")),
    }
    for method, name in (_OPERATORS | _COMPARISONS).items():
        members[f"__{method}__"] = recorder.method(partial(_operator, name, False), name)
    for method, name in _OPERATORS.items():
        members[f"__r{method}__"] = recorder.method(partial(_operator, name, True), name)
    recorder.tensor_class.attributes.update(members)


def _operator(name: str, is_reflected: bool, recorder: Recorder, tensor: Value, other: Value) -> Value:
    if other is None and name in ("equal", "not_equal"):
        return name == "not_equal"
    operands = [other, tensor] if is_reflected else [tensor, other]
    if name == "true_divide" and not tensors_of(operands):
        name = "divide"
    return apply(recorder, name, recorder.snapshot(operands), {})


def _get_item(recorder: Recorder, tensor: Value, key: Value) -> Value:
    if isinstance(key, str):
        message = f"the code takes a tensor for a dict with the key {quoted(key)}"
        hint = "if the model takes a dict, name each of its keys, as in --input KEY=SHAPE"
        raise recorder.refusal(Code.UNSUPPORTED, message, hint)
    return apply(recorder, "get_item", [tensor], {"key": key})


def _refuse_truth(recorder: Recorder, tensor: Value) -> Value:
    raise recorder.runtime.cannot_follow("the code branches on the values of a tensor")


def _refuse_unpacking(recorder: Recorder, tensor: Value) -> Value:
    message = "the code takes one tensor for several, by unpacking it or looping over it"
    hint = "if the model takes several inputs, give --input once for each"
    raise recorder.refusal(Code.UNSUPPORTED, message, hint)
