"""Runs tensor operators as a reader would, with no framework."""

from cnncalc.core.blueprint import Blueprint
from cnncalc.core.request import Request
from cnncalc.core.shapes import to_channels_first
from cnncalc.core.weights import WeightTensor
from cnncalc.importers.operators.builder import GraphBuilder
from cnncalc.importers.operators.tensors import peek_shape, weight_tensor
from cnncalc.importers.operators.traces import TraceBuilder


class OperatorModel(Blueprint):
    """A model that is a function of a builder and one input. `sample` is that input's shape in the model's order."""

    name = source = "model"

    def __init__(self, forward, sample, builder_type=TraceBuilder, channels_last=False, batch_size=1):
        self.forward = forward
        self.sample = to_channels_first(sample) if channels_last else sample
        self.builder_type = builder_type
        self.channels_last = channels_last
        self.batch_size = batch_size
        self.output_shape = None  # of the last build, as the framework would give it

    def build(self, request=Request()):  # noqa: B008
        builder = self.builder_type(self.name, self.source, request, self.wording)
        builder.channels_last = self.channels_last
        builder.batch_size = self.batch_size
        builder.operator_name = "layer"
        return self.run_build(builder, self.add_layers)

    def add_layers(self, builder):
        output = self.forward(builder, builder.add_input("x", self.sample))
        self.output_shape = peek_shape(output)
        return {"output": output.node}


def trace(forward, sample):
    """Builds a network as the PyTorch reader would."""
    return OperatorModel(forward, sample).build()


def channels_last_model(forward, sample):
    """Makes a model that is built as the Keras reader would."""
    return OperatorModel(forward, sample, GraphBuilder, channels_last=True)


def parameter(name, *shape):
    return weight_tensor(WeightTensor(name, shape))


def types_of(network):
    return [node.layer.type for node in network.nodes]


def names_of(network):
    return [node.name for node in network.nodes]


def only_error(network):
    (diagnostic,) = network.diagnostics
    return diagnostic
