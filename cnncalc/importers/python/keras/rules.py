"""Rules for what only source code does, and no saved model."""

from collections.abc import Sequence
from functools import partial

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.shapes import with_axis
from ....layers.imported.functions import function_named
from ....layers.norm import Lrn
from ...keras.call import CallOutput, LayerCall, tensors_in
from ...keras.rules import products
from ...keras.rules.shapes import check_new_sizes
from ...operators.shape_ops import reshape
from ...operators.spatial_ops import apply_to_maps
from ...operators.stated_ops import expand, operation
from ...operators.tensors import Tensor, derived_tensor
from ...operators.weighted_ops import convolve
from ..evaluator.values import Value

_SPATIAL_RANK = 2
_MOST_BATCH_DOT_AXES = 3  # with the batch axis


def reshape_with_batch(call: LayerCall) -> Tensor:
    """Reshapes to sizes of which the first is the batch size that the code has read, or a multiple of it."""
    sizes = call.config.read_integers("shape")
    check_new_sizes(call, sizes)
    return reshape(call.builder, call.input, sizes)


def broadcast_with_batch(call: LayerCall) -> Tensor:
    """Spreads a tensor over sizes of which the first is the batch size."""
    sizes = call.config.read_integers("shape")
    if len(sizes) != call.input.rank or sizes[0] != call.input.size(0):
        raise call.unsupported("works along the batch axis")
    return expand(call.builder, call.input, sizes)


def join_time_to_batch(call: LayerCall) -> Tensor:
    """The first step of a TimeDistributed."""
    call.check_rank(call.input, 2, call.input.rank)
    batch_size, steps, *frame_shape = call.input.shape
    return reshape(call.builder, call.input, (batch_size * steps, *frame_shape))


def split_time_from_batch(call: LayerCall) -> Tensor:
    """The last step of a TimeDistributed. The second argument is the sequence that it began with."""
    sequence = call.tensor_argument(1, "sequence")
    return reshape(call.builder, call.input, (sequence.size(0), sequence.size(1), *call.input.shape[1:]))


def batch_dot(call: LayerCall) -> Tensor | Sequence[CallOutput]:
    """The rule for the backend's `batch_dot`, which is what a Dot layer calls."""
    left = call.tensor_argument(0, "x")
    right = call.tensor_argument(1, "y")
    if left.node is None or right.node is None:
        raise call.unsupported("is a batch_dot with weights or a constant")
    if max(left.rank, right.rank) > _MOST_BATCH_DOT_AXES:
        raise call.unsupported("is a batch_dot of more than matrices, on whose result Keras's versions differ")
    if call.config["axes"] is None:
        call.config["axes"] = [left.rank - 1, 1]
    call.arguments = [[left, right]]
    return products.LAYERS["Dot"](call)


def top_k(call: LayerCall) -> list[CallOutput]:
    """Gives the largest values along the last axis, and their positions."""
    tensor = call.input
    axis = call.axis(tensor, -1)
    count = call.config.read("k", "count")
    if count > tensor.size(axis):
        raise SourceError(Code.BAD_VALUE, f"{call.name} takes {count} values from an axis of {tensor.size(axis)}")
    arguments = {"k": count}
    if not call.config["sorted"]:
        arguments["sorted"] = False
    shape = with_axis(tensor.shape, axis, count)
    add = partial(operation, call.builder, function_named("topk"), [tensor], shape, axes=[axis], **arguments)
    return [call.when_read("values", add), call.when_read("indices", partial(add, dtype="int32"))]


def normalize_locally(call: LayerCall) -> Tensor:
    """The rule for TensorFlow's `lrn`, whose alpha multiplies a sum where AlexNet's layer has a mean."""
    call.check_rank(call.input, _SPATIAL_RANK + 1)
    config = call.config
    size = 2 * config.read("depth_radius", "position") + 1
    if size < 1:
        raise SourceError(Code.BAD_VALUE, f"the depth_radius of {call.name} is negative")
    options = config.value_options(Lrn, alpha="alpha", beta="beta", k="bias")
    if "alpha" in options:
        options["alpha"] *= size
    return apply_to_maps(call.builder, Lrn(size=size, **options), call.input, channels_last=True)


def one_hot(call: LayerCall) -> Tensor:
    shape = (*call.input.shape, call.config.read("num_classes", "count"))
    return operation(call.builder, function_named("one_hot"), [call.input], shape, dtype=call.builder.dtype)


def ctc_cost(call: LayerCall) -> Tensor:
    """The rule for `ctc_batch_cost`, which gives one loss for each sample."""
    tensors = tensors_in(call.arguments)
    predictions = call.tensor_argument(0, "y_pred")
    return operation(call.builder, function_named("ctc_loss"), tensors, (predictions.size(0), 1))


def convolve_with_kernel(call: LayerCall, is_depthwise: bool = False) -> Tensor:
    """The rule for `conv2d`, whose kernel is height, width, channels and filters.

    The last axis of a depthwise kernel has the filters for each channel.
    """
    tensor = call.input
    kernel = call.tensor_argument(1, "kernel")
    config = call.config
    is_channels_last = config.get("data_format") in (None, "NHWC", "channels_last") and tensor.order.channels_last
    if not is_channels_last or kernel.node or kernel.rank != _SPATIAL_RANK + 2:
        raise call.unsupported("is no 2D convolution with fixed weights and the channels last")
    call.check_rank(tensor, _SPATIAL_RANK + 1)
    *window, channels, filters = kernel.shape
    if is_depthwise:
        if channels != tensor.size(-1):
            raise SourceError(
                Code.BAD_VALUE, f"the kernel of {call.name} is for {channels} channels, not {tensor.size(-1)}"
            )
        filters *= channels
        channels = 1
    config["padding"] = str(config["padding"]).lower()
    options = {
        "padding": config.read("padding", "choice", choices="same valid"),
        "stride": _per_spatial_axis(call, "strides"),
        "dilation": _per_spatial_axis(call, "dilation_rate"),
    }
    reordered = derived_tensor((filters, channels, *window), [kernel])
    return convolve(call.builder, tensor, reordered, None, max(tensor.size(-1) // channels, 1), False, **options)


def _per_spatial_axis(call: LayerCall, key: str) -> Value:
    return spatial_sizes(call.config.read(key, "sizes", 1))


def spatial_sizes(sizes: Value) -> Value:
    """Reads an option that TensorFlow also takes with a 1 for the batch and a 1 for the channels."""
    if isinstance(sizes, list | tuple) and len(sizes) == _SPATIAL_RANK + 2 and sizes[0] == sizes[-1] == 1:
        return sizes[1:-1]
    return sizes
