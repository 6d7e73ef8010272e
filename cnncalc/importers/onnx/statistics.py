"""Finds the initializers that standardise a tensor, whatever they are called. Such a statistic is not learnt."""

from ...core.dtypes import is_floating_point
from .model import OnnxGraph, OnnxNode, StoredTensor
from .tensor_data import data_type

_MOST_IMAGE_CHANNELS = 4
_ARITHMETIC = ("Add", "Sub", "Mul", "Div")
# What a graph may do to its input before the first layer.
_PREPROCESSING = (
    *_ARITHMETIC,
    *"Cast Identity Transpose Reshape Squeeze Unsqueeze Slice Gather Pad Resize Clip".split(),
)


def find_statistics(graph: OnnxGraph) -> list[str]:
    """Names the stored vectors that are used as a mean or a deviation is.

    Learnt vectors are added or multiplied, so one that is only ever subtracted from the data, or divides it, is a
    statistic. So is one with a value for each colour that is applied to the input in any way, before the first layer.
    """
    vectors = {tensor.name: tensor for tensor in graph.initializers if _is_real_vector(tensor)}
    # The vectors behind each tensor that does not depend on the input's values.
    origins = {tensor.name: {tensor.name} & vectors.keys() for tensor in graph.initializers}
    preprocessed = {tensor.name for tensor in graph.inputs}
    standardising: set[str] = set()
    used_otherwise: set[str] = set()
    applied_to_input: set[str] = set()
    for node in graph.nodes:
        data = [name for name in node.inputs if name and name not in origins]
        used = set().union(*[origins.get(name, ()) for name in node.inputs])
        if node.op_type == "Shape":
            origins.update({name: set() for name in node.outputs})
            continue
        if not data:
            origins.update(dict.fromkeys(node.outputs, used))
            continue
        if _removes_constant(node, data):
            standardising |= used
        else:
            used_otherwise |= used
        if node.op_type in _PREPROCESSING and len(data) == 1 and data[0] in preprocessed:
            preprocessed.update(node.outputs)
            if node.op_type in _ARITHMETIC:
                applied_to_input |= {name for name in used if max(vectors[name].shape) <= _MOST_IMAGE_CHANNELS}
    statistics = applied_to_input | (standardising - used_otherwise)
    return [name for name in vectors if name in statistics]


def _is_real_vector(tensor: StoredTensor) -> bool:
    long_axes = [size for size in tensor.shape if size > 1]
    return len(long_axes) == 1 and is_floating_point(data_type(tensor.data_type).dtype)


def _removes_constant(node: OnnxNode, data: list[str]) -> bool:
    """Whether a node subtracts a constant from the data, or divides the data by one."""
    return node.op_type in ("Sub", "Div") and data == [node.inputs[0]]
