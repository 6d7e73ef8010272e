"""Tensors that come from no input: constants, random numbers and a custom layer's weights."""

from collections.abc import Sequence

from ....core import limits
from ....core.errors import AlreadyReported, SourceError
from ....core.open_sizes import is_whole_number
from ....core.shapes import Shape
from ....core.weights import WeightKind, WeightTensor
from ....layers.reductions import reduced_shape
from ...keras.document import HALF_PRECISION
from ...keras.rules.activations import is_activation
from ...keras.rules.arithmetic import ELEMENTWISE_NAMES, REDUCTION_NAMES, keras_function
from ...keras.rules.operands import as_operand
from ...operators import index_ops, shape_ops, stated_ops
from ...operators.math_ops import elementwise
from ...operators.tensors import Tensor, constant_tensor, derived_tensor, weight_tensor
from ..evaluator.library.arrays import NumPyArray
from ..evaluator.values import Instance, Keywords, Value, known
from .graph import LayerState, SymbolicTensor, layer_state, leaves_of
from .options import as_shape
from .recorder import Recorder
from .tensors import is_batch_size, static_shape

_WEIGHT_OPTIONS = set("name shape dtype initializer trainable regularizer constraint autocast aggregation".split())


def _static(recorder: Recorder, tensor: Tensor) -> SymbolicTensor:
    return SymbolicTensor(recorder.tensor_class, static=tensor)


def _checked_sizes(recorder: Recorder, shape: Value) -> Shape:
    """Reads a shape. One that begins with the batch size is taken for one sample, and spreads over the others."""
    sizes = [int(size.state) if is_batch_size(size) else size for size in known(as_shape(recorder.snapshot(shape)))]
    if not all(is_whole_number(size) and 1 <= size <= limits.NUMBER for size in sizes):
        raise recorder.runtime.cannot_follow("a tensor's shape is not made of whole numbers from 1")
    return tuple(sizes)


def filled(recorder: Recorder, /, shape: Value, *args: Value, **kwargs: Value) -> Value:
    """Stands for the functions that make a tensor of some shape, such as `zeros` and `random.normal`."""
    return _static(recorder, constant_tensor(_checked_sizes(recorder, shape)))


def filled_variable(recorder: Recorder, /, shape: Value, *args: Value, **kwargs: Value) -> Value:
    """Stands for the backend's `zeros` and `ones`, which make a variable where TensorFlow's make a constant."""
    tensor = filled(recorder, shape)
    tensor.is_variable = True
    return tensor


def keep_as_weights(recorder: Recorder, value: Value) -> None:
    """Turns the variables from `filled_variable` into weights, since a layer keeps them in an attribute."""
    for tensor in leaves_of(value):
        if isinstance(tensor, SymbolicTensor) and tensor.is_variable:
            tensor.static = _new_weight(recorder, _operand(recorder, tensor).shape, True, None).static
            tensor.is_variable = False


def constant(recorder: Recorder, /, value: Value, dtype: Value = None, *, name: Value = None) -> Value:
    if isinstance(known(value), SymbolicTensor) or isinstance(value, int | float):
        return value
    numbers = recorder.snapshot(value)
    tensor = _static(recorder, _operand(recorder, numbers))
    tensor.numbers = numbers
    return tensor


def arange(recorder: Recorder, /, start: Value = 0, limit: Value = None, delta: Value = 1, **options: Value) -> Value:
    limit = options.pop("stop", limit)
    delta = options.pop("step", delta)
    if options.keys() - {"dtype", "name"}:
        raise recorder.runtime.cannot_follow("cnncalc does not know an argument of this range")
    numbers = range(start) if limit is None else range(start, limit, delta)
    return filled(recorder, len(numbers))


def add_weight(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Keras 2 takes the name first, and Keras 3 the shape."""
    has_name_first = bool(args) and isinstance(args[0], str)
    order = ("name", "shape", "dtype", "initializer") if has_name_first else ("shape", "initializer", "dtype")
    options = dict(zip(order, args, strict=len(args) > len(order))) | kwargs
    unknown_keys = options.keys() - _WEIGHT_OPTIONS
    if unknown_keys:
        raise recorder.runtime.cannot_follow(f"add_weight has no argument '{min(unknown_keys)}' that cnncalc knows")
    recorder.runtime.changes.changing(instance)
    layer = layer_state(instance)
    shape = options.get("shape")
    weight = _new_weight(recorder, () if shape is None else shape, options.get("trainable", True), layer.dtype)
    layer.weights.append(weight)
    return weight


def variable(recorder: Recorder, /, initial_value: Value, trainable: Value = True, **options: Value) -> Value:
    """Stands for `tf.Variable`, which is a weight of the layer that holds it."""
    if "shape" in options:
        raise recorder.runtime.cannot_follow("cnncalc does not follow the shape argument of a Variable")
    return _new_weight(recorder, _operand(recorder, initial_value).shape, trainable, None)


def _new_weight(recorder: Recorder, shape: Value, trainable: Value, dtype: Value) -> SymbolicTensor:
    kind: WeightKind = "parameter" if trainable or trainable is None else "buffer"
    dtype = dtype if dtype in HALF_PRECISION else "float32"
    weight = WeightTensor("weight", _checked_sizes(recorder, shape), kind, dtype)
    recorder.weights.append(weight)
    return _static(recorder, weight_tensor(weight))


def look_up_constant(recorder: Recorder, layer: LayerState, indices: Value) -> Value:
    """Stands for an Embedding of fixed indices, such as the positions of a sequence."""
    if not layer.weights:
        shape = (layer.config["input_dim"], layer.config["output_dim"])
        layer.weights.append(_new_weight(recorder, shape, True, layer.dtype))
    table = _operand(recorder, layer.weights[0])
    return _static(recorder, derived_tensor((*static_shape(recorder, indices), table.size(1)), [table]))


def apply_to_constants(recorder: Recorder, name: str, operands: Sequence[Value], config: Keywords) -> Value:
    """Works out a function of static tensors at once, since it adds no row."""
    tensors = [_operand(recorder, operand) for operand in operands]
    for value in leaves_of(config):
        known(value)
    try:
        return _static(recorder, _apply(recorder, name, tensors, config))
    except (SourceError, AlreadyReported):
        raise recorder.runtime.cannot_follow(f"{name} does not fit the shapes of these constants") from None


def _apply(recorder: Recorder, name: str, tensors: list[Tensor], config: Keywords) -> Tensor:
    builder = recorder.shapes.replay().builder
    tensor = tensors[0]
    if name in ELEMENTWISE_NAMES:
        return elementwise(builder, keras_function(name), tensors)
    if name in ("cast", "identity", "stop_gradient") or is_activation(name):
        return derived_tensor(tensor.shape, [tensor])
    if name == "reshape" and all(is_whole_number(size) for size in config["shape"]):
        return shape_ops.reshape(builder, tensor, config["shape"])
    if name in REDUCTION_NAMES:
        numbers = range(tensor.rank) if config["axis"] is None else as_shape(config["axis"])
        axes = tuple(builder.axis(tensor, number) for number in numbers)
        return derived_tensor(reduced_shape(tensor.shape, axes, bool(config.get("keepdims"))), [tensor])
    if name == "tile":
        return stated_ops.tile(builder, tensor, _checked_sizes(recorder, config["repeats"]))
    if name == "broadcast_to":
        return stated_ops.expand(builder, tensor, _checked_sizes(recorder, config["shape"]))
    if name == "expand_dims":
        return shape_ops.unsqueeze(builder, tensor, [config["axis"]])
    if name == "transpose":
        return shape_ops.permute(builder, tensor, config["axes"] or range(tensor.rank)[::-1])
    if name == "get_item":
        return index_ops.index(builder, tensor, as_shape(config["key"]))
    raise recorder.runtime.cannot_follow(f"cnncalc does not follow {name} of weights and constants alone")


def _operand(recorder: Recorder, value: Value) -> Tensor:
    if isinstance(value, SymbolicTensor) and value.static is not None:
        return value.static
    if isinstance(value, NumPyArray):
        return constant_tensor(value.shape)
    if not all(isinstance(known(number), int | float) for number in leaves_of(value)):
        raise recorder.runtime.cannot_follow("a constant is made of something other than numbers")
    return as_operand(recorder.shapes.replay().saved_value(value))
