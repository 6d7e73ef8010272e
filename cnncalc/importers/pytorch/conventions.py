"""Decides what a PyTorch model's report counts and warns of, whether the model is run or its source is read."""

from functools import cache

from ...core.codes import Code
from ...core.node import Input, Node
from ...core.weights import WeightKind

MOST_KEPT_VALUES = 64  # of a constant: enough for the means of an image's channels, or a small kernel
STYLE_WARNINGS = (Code.CANCELLED_BIAS, Code.DOUBLE_NORM, Code.UNUSED_OUTPUT)  # users cannot act on these in a library
_COUNTED_BUFFERS = ("running_mean", "running_var", "weight", "bias")  # the last two are buffers in a frozen norm


def kind_of_buffer(name: str) -> WeightKind:
    return "buffer" if name in _COUNTED_BUFFERS else "constant"


@cache  # it is asked at every operator
def is_installed(file: str) -> bool:
    """Whether a file is a library's, and not the user's own."""
    return "site-packages" in file or "dist-packages" in file


def is_view_of_input(node: Node | None) -> bool:
    """Whether a cast leaves a node alone. A real input would be of the dtype that the model casts a made-up one to."""
    while node and node.layer.storage == "view" and node.inputs:
        node = node.inputs[0]
    return node is not None and isinstance(node.layer, Input)
