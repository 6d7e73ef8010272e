"""The inputs of an ONNX graph: which axis of each is the batch, and what shape one sample has."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.shapes import Shape
from .model import UNNAMED_AXIS, DeclaredShape, DeclaredTensor, OnnxGraph
from .tensor_data import data_type

_RECURRENT_OPERATORS = ("LSTM", "GRU", "RNN")
_SEQUENCE_RANK = 3


class OnnxInput(NamedTuple):
    """An input that takes data."""

    name: str
    dtype: str
    batch_axis: int | None
    sample_shape: DeclaredShape | None  # without the batch axis; None if even the number of axes is open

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
        return "×".join(map(str, self.sample_shape or (UNNAMED_AXIS,)))


def fixed_batch_size(graph: OnnxGraph, declared: Sequence[DeclaredTensor]) -> int:
    """Finds the batch size that a file is written for. It is above 1 only if all inputs and an output agree."""
    sizes = set()
    for tensor in declared:
        if tensor.shape and len(tensor.shape) > 1:
            sizes.add(tensor.shape[_likely_batch_axis(graph, tensor)])
    if len(sizes) != 1:
        return 1
    (size,) = sizes
    if isinstance(size, int) and any(_may_have_batch(output, size) for output in graph.outputs):
        return size
    return 1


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
    """Splits the shape of each input into a batch axis, if it has one, and a sample."""
    inputs = []
    for tensor in declared:
        dtype = _dtype_for_layers(graph, tensor)
        axis = _likely_batch_axis(graph, tensor)
        shape = tensor.shape
        if shape is None:
            inputs.append(OnnxInput(tensor.name, dtype, axis, None))
        elif len(shape) > 1 and (shape[axis] == batch_size or isinstance(shape[axis], str)):
            inputs.append(OnnxInput(tensor.name, dtype, axis, shape[:axis] + shape[axis + 1 :]))
        else:
            inputs.append(OnnxInput(tensor.name, dtype, None, shape))
    return inputs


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
