"""Says how to give a Keras layer the number of axes that it takes."""

from ...core.node import Node
from ...core.shapes import Shape, format_shape, to_channels_last
from ..operators.builder import WITHOUT_BATCH_HINT
from .builder import KerasBuilder

_RECURRENT_TYPES = ("lstm", "gru", "rnn")
_SEQUENCE_RANK = 2


def rank_hint(builder: KerasBuilder, node: Node, wanted_rank: int) -> str:
    """Gives the hint for a layer that reads `node`, and takes `wanted_rank` axes besides the batch."""
    for key, written in builder.request.written.items():
        if len(written.sizes) == node.rank == wanted_rank + 1 and written.sizes[0] == 1:
            prefix = f"{key}=" if isinstance(key, str) else ""
            return f"{WITHOUT_BATCH_HINT}: write {prefix}{format_shape(written.sizes[1:], times='x')}"
    origin = _origin_of_shape(node)
    sizes = to_channels_last(node.shape) if builder.channels_last else node.shape
    if origin.layer.type == "input" and node.rank == wanted_rank - 1:
        shape = (*sizes, 1) if builder.channels_last else (1, *sizes)
        return f"give the input and the data an axis for the channels: write shape={shape}"
    if origin.layer.type == "input" and node.rank == wanted_rank + 1:
        if wanted_rank == _SEQUENCE_RANK and sizes[-1] == 1:
            return f"leave the last axis out of the input and the data: write shape={sizes[:-1]}"
        return f"an input's shape leaves out the number of samples: if that is {sizes[0]}, write shape={sizes[1:]}"
    if origin.layer.type in _RECURRENT_TYPES and node.rank < wanted_rank:
        return f"give {origin.name} return_sequences=True"
    if origin.layer.type == "flatten":
        return f"remove {origin.name}, or move it after this layer"
    if wanted_rank == _SEQUENCE_RANK < node.rank:
        return f"put Reshape(({sizes[0]}, -1)) before it, which makes a step of each row"
    if wanted_rank == _SEQUENCE_RANK:
        return "put Reshape((1, -1)) before it for a sequence of one step, or Reshape((-1, 1)) for one of single values"
    return "put a Reshape before it"


def broadcast_hint(name: str, shorter: Shape, longer: Shape, channels_last: bool) -> str:
    """Gives the hint for the operand `name`, which has fewer axes than the other. The shapes have no batch axis."""
    missing = len(longer) - len(shorter)
    ones = (1,) * missing
    fits_last_axes = shorter == longer[missing:]
    fits_first_axes = shorter == longer[: len(shorter)]
    if fits_last_axes and fits_first_axes:
        # A vector is taken for the channels, and anything longer for a map without them.
        is_vector = len(shorter) == 1
        fits_last_axes = is_vector if channels_last else not is_vector
    if fits_last_axes:
        return f"put Reshape({ones + shorter}) after {name}"
    if fits_first_axes:
        return f"put Reshape({shorter + ones}) after {name}"
    return f"put a Reshape after {name}, so that both have the same number of axes"


def _origin_of_shape(node: Node) -> Node:
    """Looks back past the layers that keep the shape, such as dropout."""
    while len(node.inputs) == 1 and node.inputs[0].shape == node.shape and node.layer.role != "weighted":
        node = node.inputs[0]
    return node
