"""The inputs of an ONNX graph: which axes are the batch and the channels, and what shape one sample has."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.shapes import Shape
from .model import UNNAMED_AXIS, DeclaredShape, DeclaredTensor, OnnxGraph
from .tensor_data import data_type

IMAGE_BATCH_RANK = 4
_SEQUENCE_RANK = 3
_BATCH_NAME = re.compile(r"batch|^(n|b|bs)$", re.IGNORECASE)
_RECURRENT_OPERATORS = ("LSTM", "GRU", "RNN")
_CONVOLUTIONS = ("Conv", "ConvTranspose", "QLinearConv", "ConvInteger", "FusedConv")
_KEEP_AXIS_ORDER = "Add Sub Mul Div Cast Identity Pad Resize Clip QuantizeLinear DequantizeLinear".split()


class OnnxInput(NamedTuple):
    """An input that takes data."""

    name: str
    dtype: str
    shape: DeclaredShape | None  # as the file declares it; None if even the number of axes is open
    batch_axis: int | None
    channels_last: bool | None  # None if the graph does not show where the channels are

    @property
    def sample_shape(self) -> DeclaredShape | None:
        """The shape without the batch axis."""
        if self.shape is None or self.batch_axis is None:
            return self.shape
        return self.shape[: self.batch_axis] + self.shape[self.batch_axis + 1 :]

    @property
    def may_lack_batch_axis(self) -> bool:
        """Whether the supposed batch axis could as well be the steps of a sequence, or the channels of an image."""
        if self.shape is None or self.batch_axis != 0 or not 1 < len(self.shape) < IMAGE_BATCH_RANK:
            return False
        return isinstance(self.shape[0], str) and not _BATCH_NAME.search(self.shape[0])

    def given(self, shape: Shape | None) -> "OnnxInput":
        """The input as a requested shape has it, which is without a batch axis if that has a size for every axis."""
        if shape and self.may_lack_batch_axis and len(shape) == len(self.shape or ()):
            return self._replace(batch_axis=None)
        return self

    def settled_shape(self, axis_sizes: Mapping[str, int]) -> Shape | None:
        """Gives a sample's shape with the sizes of named axes filled in. None if an axis is still open."""
        if self.sample_shape is None:
            return None
        shape = []
        for size in self.sample_shape:
            if isinstance(size, int):
                shape.append(size)
            elif size in axis_sizes:
                shape.append(axis_sizes[size])
            else:
                return None
        return tuple(shape)

    def shape_text(self) -> str:
        if self.sample_shape is None:
            return UNNAMED_AXIS
        return "×".join(map(str, self.sample_shape))


def fixed_batch_size(graph: OnnxGraph, declared: Sequence[DeclaredTensor]) -> int:
    """Finds the batch size that a file is written for. It is above 1 only if all inputs and an output agree."""
    sizes = set(_likely_batch_sizes(graph, declared))
    if len(sizes) != 1:
        return 1
    (size,) = sizes
    if isinstance(size, int) and any(_may_have_batch(output, size) for output in graph.outputs):
        return size
    return 1


def _likely_batch_sizes(graph: OnnxGraph, declared: Sequence[DeclaredTensor]) -> list[int | str]:
    """Gives the size or name of the likely batch axis of each input that has other axes too."""
    sizes = []
    for tensor in declared:
        if tensor.shape and len(tensor.shape) > 1:
            sizes.append(tensor.shape[_likely_batch_axis(graph, tensor)])
    return sizes


def _may_have_batch(output: DeclaredTensor, batch_size: int) -> bool:
    return not output.shape or batch_size in output.shape[:2] or isinstance(output.shape[0], str)


def _likely_batch_axis(graph: OnnxGraph, tensor: DeclaredTensor) -> int:
    """Gives the first axis, or the second of a sequence that has time first."""
    shape = tensor.shape or ()
    if len(shape) != _SEQUENCE_RANK or (shape[0] == 1 and isinstance(shape[1], int)):
        return 0
    if "batch" in str(shape[1]).lower():
        return 1
    for node in graph.nodes:
        if node.op_type in _RECURRENT_OPERATORS and tensor.name in node.inputs and not node.attributes.get("layout"):
            return 1
    return 0


def describe_inputs(graph: OnnxGraph, declared: Sequence[DeclaredTensor], batch_size: int) -> list[OnnxInput]:
    """Works out what the axes of each input are."""
    likely_sizes = _likely_batch_sizes(graph, declared)
    batch_name = next((size for size in likely_sizes if isinstance(size, str) and size != UNNAMED_AXIS), None)
    inputs = []
    for tensor in declared:
        batch_axis = _batch_axis(graph, tensor, batch_size, batch_name)
        channels_last = _has_channels_last(graph, tensor)
        inputs.append(OnnxInput(tensor.name, _dtype_for_layers(graph, tensor), tensor.shape, batch_axis, channels_last))
    return inputs


def _batch_axis(graph: OnnxGraph, tensor: DeclaredTensor, batch_size: int, batch_name: str | None) -> int | None:
    """Finds an input's batch axis. `batch_name` is what the first input with a named one calls it."""
    shape = tensor.shape
    if shape is None:
        return 0
    if batch_name in shape:
        return shape.index(batch_name)
    if len(shape) == 1:  # a vector, or one value for each sample
        is_batch = "batch" in str(shape[0]).lower() or shape[0] == batch_size > 1
        return 0 if is_batch else None
    axis = _likely_batch_axis(graph, tensor)
    if shape and (shape[axis] == batch_size or isinstance(shape[axis], str)):
        return axis
    return None


def _has_channels_last(graph: OnnxGraph, tensor: DeclaredTensor) -> bool | None:
    """Follows an input to the first convolution, or to a transpose that moves its last axis to the channels' place."""
    names = {tensor.name}
    last_axis = len(tensor.shape or ()) - 1
    for node in graph.nodes:
        if names.isdisjoint(node.inputs[:1]):
            continue
        if node.op_type in _CONVOLUTIONS:
            return False
        if node.op_type == "Transpose" and node.attributes.get("perm") == [0, last_axis, *range(1, last_axis)]:
            return True
        if node.op_type in _KEEP_AXIS_ORDER:
            names.update(node.outputs)
    return None


def _dtype_for_layers(graph: OnnxGraph, tensor: DeclaredTensor) -> str:
    """Gives the dtype in which layers read an input, which is int8 if the graph only quantises it."""
    readers = {node.op_type for node in graph.nodes if tensor.name in node.inputs}
    if readers == {"QuantizeLinear"}:
        return "int8"
    return data_type(tensor.data_type).dtype


def named_axis_sizes(inputs: Sequence[OnnxInput], shapes: Sequence[Shape | None]) -> dict[str, int]:
    """Finds the size that the requested shapes give to each named axis, which other inputs may have too."""
    axis_sizes = {}
    for input, shape in zip(inputs, shapes):
        for axis, size in zip(input.sample_shape or (), shape or ()):
            if isinstance(axis, str) and axis != UNNAMED_AXIS:
                axis_sizes[axis] = size
    return axis_sizes
