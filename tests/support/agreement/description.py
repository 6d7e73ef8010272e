"""Describes a small network in terms that belong to no format. Shapes and axes are channels first, with no batch."""

from typing import NamedTuple

INPUT = "input"


class StatedLayer:
    """A layer, with its true figures. `type` and `options` are in the words of a spec.

    `reads` names its inputs, by default the layer before it. `field` is its receptive field and `stride` its effective
    stride, along both axes. `shares` names the layer whose weights it uses.
    """

    def __init__(
        self, name, type, options, shape, *, reads=(), params=0, buffers=0, macs=0, field=None, stride=1, frozen=False, shares=None
    ):  # fmt: skip
        self.name = name
        self.type = type
        self.options = options
        self.shape = shape
        self.reads = reads
        self.params = params
        self.buffers = buffers
        self.macs = macs
        self.field = field
        self.stride = stride
        self.frozen = frozen
        self.shares = shares


class SmallNetwork:
    """Layers in running order, of which the last is the output.

    `peak_values` is the most activations that are alive at once. `not_in` names the formats that cannot express it.
    `ultralytics_rows` stands in for the layers, where that format has them only as one of its modules.
    """

    def __init__(self, name, input_shape, layers, *, peak_values=None, not_in=(), ultralytics_rows=()):
        self.name = name
        self.input_shape = input_shape
        self.layers = layers
        self.peak_values = peak_values
        self.not_in = not_in
        self.ultralytics_rows = ultralytics_rows
        self._shapes = {INPUT: input_shape}
        previous = INPUT
        for layer in layers:
            layer.reads = layer.reads or (previous,)
            self._shapes[layer.name] = layer.shape
            previous = layer.name

    def shape_entering(self, layer):
        """Gives the shape of a layer's first input."""
        return self._shapes[layer.reads[0]]


class BrokenCase(NamedTuple):
    """A network, an input that it cannot take, and the code of the one error that every reader must report."""

    name: str
    network: SmallNetwork
    input_shape: tuple[int, ...]
    code: str

    @property
    def not_in(self):
        return self.network.not_in


def conv(filters, kernel, *, stride=1, padding=0, dilation=1, groups=1, bias=True):
    """Gives all the options of a convolution."""
    window = {"kernel": kernel, "stride": stride, "padding": padding, "dilation": dilation}
    return {"filters": filters, **window, "groups": groups, "bias": bias}


def with_batch_axis(order):
    """Converts an order of one sample's axes to the order of a batch's."""
    return [0, *(axis + 1 for axis in order)]
