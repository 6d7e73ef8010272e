"""Layers that only Keras has."""

from math import prod
from typing import ClassVar

from ...core.codes import Code
from ...core.errors import ShapeError
from ...core.layer import Layer, Outcome, SavedForBackward, check_divides
from ...core.options import option
from ...core.shapes import Shape
from ...core.weights import WeightShape
from ...layers.imported.stated import StatedOperation as Operation
from ...layers.norm import BatchNorm
from ...layers.resampling import Upsample


class BatchRenorm(BatchNorm, type="batch_renorm", internal=True):
    """Batch renormalisation, which keeps three more statistics."""

    def buffers(self, units: Shape) -> tuple[WeightShape, ...]:
        return (*super().buffers(units), WeightShape("corrections", (3, *units), buffer=True))


class Resample(Upsample, type="resample", internal=True):
    """Interpolates by a filter, such as Lanczos's, whose receptive field is left unstated."""

    def apply(self, shape: Shape) -> Outcome:
        return super().apply(shape)._replace(axis_maps=None)


class ConvLstm(Layer, type="conv_lstm", internal=True):
    """An LSTM whose four gates are convolutions of the frame and of the state."""

    role: ClassVar = "weighted"

    gates: Layer = option("choice", "the convolution of one frame, with four filters for each channel of the state")
    time: int = option("position", "a position in the input's shape")
    sequences: bool = option("flag", "false gives the last state", default=True)

    def apply(self, shape: Shape) -> Outcome:
        frame = self.gates.apply(shape[: self.time] + shape[self.time + 1 :])
        state = (frame.shape[0] // 4, *frame.shape[1:])
        fed_back = self.gates.replace(stride=1, dilation=1, padding="same", bias=False).apply(state)
        weights = (*frame.weight_shapes, fed_back.weight_shapes[0]._replace(name="recurrent"))
        output = (*state[: self.time], shape[self.time], *state[self.time :]) if self.sequences else state
        macs, connections = frame.macs + fed_back.macs, frame.connections + fed_back.connections
        return Outcome(output, weights, macs * shape[self.time], connections * shape[self.time])


class EinsumDense(Operation, type="einsum_dense", internal=True):
    """A product of the input and a kernel, by an equation."""

    role: ClassVar = "weighted"

    kernel: Shape = option("dimensions", "the kernel's shape")
    biases: Shape | None = option("dimensions", "the bias's shape", default=None)

    def infer(self, *shapes: Shape) -> Outcome:
        weights = [WeightShape("weight", self.kernel)]
        if self.biases is None:
            return super().infer(*shapes)._replace(weight_shapes=tuple(weights))
        weights.append(WeightShape("bias", self.biases))
        return super().infer(*shapes)._replace(weight_shapes=tuple(weights), connections=self.macs + prod(self.shape))


def _check_keys(value: Shape, key: Shape) -> None:
    if value[1:] != key[1:]:
        raise ShapeError(Code.JOIN_MISMATCH, "{layer}'s value {1} and key {2} have different positions")


class CrossAttention(Layer, type="cross_attention", internal=True):
    """Multi-head attention with its projections, of a query to a value and a key, over all their positions."""

    role: ClassVar = "weighted"

    heads: int = option("count", "of the query")
    key_heads: int = option("count", "of the key and value, which groups of query heads may share")
    key_size: int = option("count", "channels of a head of the query and key")
    value_size: int = option("count", "channels of a head of the value")
    units: int | None = option("count", "output channels; by default the query's", default=None)
    bias: bool = option("flag", "biases in the projections", default=True)

    def infer(self, *shapes: Shape) -> Outcome:
        query, value, key = shapes
        _check_keys(value, key)
        check_divides("key heads", self.key_heads, self.heads, "query heads")
        queries, keys, units, biases = prod(query[1:]), prod(key[1:]), self.units or query[0], int(self.bias)
        applied = (
            (WeightShape("query", (self.heads, self.key_size), query[:1], biases), queries),
            (WeightShape("key", (self.key_heads, self.key_size), key[:1], biases), keys),
            (WeightShape("value", (self.key_heads, self.value_size), value[:1], biases), keys),
            (WeightShape("output", (units,), (self.heads, self.value_size), biases), queries),
        )
        products = self.heads * queries * keys * (self.key_size + self.value_size)
        macs = sum([prod(bank.units) * prod(bank.fan_in) * positions for bank, positions in applied]) + products
        connections = sum([bank.size * positions for bank, positions in applied]) + products
        return Outcome((units, *query[1:]), tuple(bank for bank, _ in applied), macs, connections)


class PlainAttention(Layer, type="plain_attention", internal=True):
    """Attention without projections. Luong's scores are products, and Bahdanau's are sums."""

    additive: bool = option("flag", "score by sums, which are no MACs", default=False)
    scalars: int = option("position", "single weights on the scores", default=0)
    scaled: bool = option("flag", "a weight for each channel of the sums", default=False)

    def infer(self, *shapes: Shape) -> Outcome:
        query, value, key = shapes
        _check_keys(value, key)
        if query[0] != key[0]:
            raise ShapeError(Code.JOIN_MISMATCH, "{layer}'s query {0} and key {2} have different channels")
        macs = query[1] * key[1] * (value[0] if self.additive else key[0] + value[0])
        scales = key[0] if self.scaled else self.scalars
        return Outcome((value[0], query[1]), (WeightShape("scale", (scales,)),) if scales else (), macs, macs)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=True)
