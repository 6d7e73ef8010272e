"""Hints and fixes in Keras's words."""

from ....core.codes import Code
from ....core.errors import ShapeError
from ....core.fixes import Change, ProjectShortcut, SetOption
from ....core.layer import Layer
from ....core.node import Node
from ....core.wording import Wording

_SMALL_INPUT_HINT = 'use padding="same", a smaller window, fewer strides or poolings before it, or a larger input'
_HINTS = {
    Code.KERNEL_TOO_LARGE: _SMALL_INPUT_HINT,
    Code.RANK: "an Input's shape leaves out the batch axis, and has an axis for the channels even if there is one",
    Code.RESHAPE_MISMATCH: "the target_shape must hold as many values as arrive; one of its sizes may be -1",
    Code.JOIN_MISMATCH: 'make the shapes agree, with padding="same", a Cropping or ZeroPadding layer, or a 1×1 Conv',
}
_ARGUMENTS = {
    "kernel": "kernel_size",
    "stride": "strides",
    "dilation": "dilation_rate",
    "filters": "filters",
    "units": "units",
    "groups": "groups",
    "output_padding": "output_padding",
}


class KerasWording(Wording):
    """Speaks of the arguments of Keras's layers, and offers no change that they cannot make."""

    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        return _HINTS.get(error.code)

    def describe(self, change: Change) -> str | None:
        match change:
            case SetOption(layer, "padding", "same" | "valid" as padding):
                return f'give {layer} padding="{padding}"'
            case SetOption(layer, "kernel", value) if "pool" in layer:
                return f"give {layer} pool_size={value}"
            case SetOption(layer, option, value):
                return f"give {layer} {_ARGUMENTS[option]}={value}" if option in _ARGUMENTS else None
            case ProjectShortcut(shortcut, filters, stride):
                return f"pass {shortcut} through a convolution with filters={filters}, kernel_size=1, strides={stride}"
        return super().describe(change)
