"""Recurrent layers, which run along a sequence."""

from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import Layer, Outcome, SavedForBackward, check_stated
from ..core.options import Real, option
from ..core.shapes import Shape
from ..core.weights import WeightShape
from .attention import sequence_axes

# Keras's word hard_sigmoid is not among these, because its slope is 0.2 in Keras 2 and 1/6 in Keras 3.
_ACTIVATIONS = "sigmoid tanh relu hardsigmoid keras2_hardsigmoid linear"


class Recurrent(Layer):
    role: ClassVar = "weighted"
    ignored: ClassVar = ("batch_first", "unroll")
    gates: ClassVar[int]

    units: int = option("count", "size of the state", aliases="hidden_size")
    layers: int = option("count", "how many are stacked", default=1, aliases="num_layers")
    bidirectional: bool = option("flag", "run both ways and concatenate", default=False)
    bias: bool = option("flag", "biases in the gates", default=True, aliases="use_bias")
    biases: int = option("count", "for each gate of a unit: 2 as in PyTorch, or 1 as in Keras's LSTM", default=2)
    sequences: bool = option(
        "flag", "false gives the last state, as a vector", default=True, aliases="return_sequences"
    )
    in_channels: int | None = option("count", "checked against the input", default=None, aliases="input_size")
    dropout: Real = option(
        "rate", "between stacked layers; with Keras's spelling it is `input_dropout`", default=0, value_only=True
    )
    input_dropout: Real = option("rate", "of the input", default=0, value_only=True)
    recurrent_dropout: Real = option("rate", "of the state", default=0, value_only=True)
    recurrent_activation: str = option(
        "choice", "of the gates", default="sigmoid", choices=_ACTIVATIONS, synonyms={"none": "linear"}, value_only=True
    )
    state_activation: str = option(
        "choice", "of the new state", default="tanh", choices=_ACTIVATIONS, synonyms={"none": "linear"}, value_only=True
    )
    reverse: bool = option("flag", "run from the last step to the first", default=False, value_only=True, internal=True)

    def apply(self, shape: Shape) -> Outcome:
        channels, length = sequence_axes(shape)
        check_stated("in_channels", self.in_channels, channels, "channels")
        if self.biases > 2:
            message = f"{{layer}} has {self.biases} biases for each gate"
            raise ShapeError(Code.BAD_VALUE, message, "write 2 for PyTorch's figure, or 1 for Keras's LSTM", "biases")
        both = (2,) if self.bidirectional else ()
        width = 2 * self.units if self.bidirectional else self.units
        biases = self.biases if self.bias else 0
        weights = [WeightShape("first layer", (*both, self.gates, self.units), (channels + self.units,), biases)]
        each_step = (channels + self.units) * self.gates * width
        if self.layers > 1:
            units = (self.layers - 1, *both, self.gates, self.units)
            weights.append(WeightShape("later layers", units, (width + self.units,), biases))
            each_step += (width + self.units) * self.gates * width * (self.layers - 1)
        macs = each_step * length
        connections = macs + self.gates * width * self.layers * length if self.bias else macs
        return Outcome((width, length) if self.sequences else (width,), tuple(weights), macs, connections)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        # At every step: each gate, the state, and the state's candidate.
        return SavedForBackward(inputs=True, values=(self.gates + 2) * outcome.shape[0] * self.layers * shape[1])


class Lstm(Recurrent, type="lstm"):
    """Long short-term memory. Its MACs are the matrix products of its four gates at every step."""

    gates: ClassVar = 4


class Gru(Recurrent, type="gru"):
    """Gated recurrent unit. Its MACs are the matrix products of its three gates at every step."""

    gates: ClassVar = 3

    reset_after: bool = option(
        "flag", "apply the reset gate after the state's matrix product", default=True, value_only=True, internal=True
    )
