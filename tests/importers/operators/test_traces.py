"""What a trace's builder makes of modules and weights, and the passes that follow a build."""

from contextlib import contextmanager

import pytest
from support.operators import OperatorModel, names_of, only_error, parameter, trace, types_of

from cnncalc.importers.operators.fusions import fuse_biases, fuse_gates
from cnncalc.importers.operators.index_ops import split
from cnncalc.importers.operators.join_ops import concat
from cnncalc.importers.operators.math_ops import elementwise, unary
from cnncalc.importers.operators.passes import mixes_samples, to_one_sample
from cnncalc.importers.operators.product_ops import matmul
from cnncalc.importers.operators.shape_ops import transpose
from cnncalc.importers.operators.tensors import constant_tensor
from cnncalc.importers.operators.traces import TraceBuilder
from cnncalc.importers.operators.weighted_ops import linear
from cnncalc.layers.activations import Hardsigmoid, Relu, Sigmoid
from cnncalc.layers.imported.functions import Function


class FusingBuilder(TraceBuilder):
    fusions = (fuse_biases, fuse_gates)


def fused(forward, sample):
    return OperatorModel(forward, sample, FusingBuilder).build()


@contextmanager
def module(builder, name, is_leaf=True):
    call = builder.enter_module(name, "Module", is_leaf)
    yield
    builder.leave_module(call)


def test_nodes_are_named_after_modules_and_weights():
    def forward(builder, x):
        with module(builder, "block", is_leaf=False):
            with module(builder, "block.fc"):
                x = linear(builder, unary(builder, Relu(), x), parameter("block.fc.weight", 4, 4), None)
            for _ in range(2):
                with module(builder, "block.act"):
                    x = unary(builder, Relu(), x)
            x = linear(builder, x, parameter("block.head.weight", 4, 4), None)
        return unary(builder, Relu(), x)

    network = trace(forward, (4,))
    assert names_of(network) == ["block.fc.relu", "block.fc", "block.act", "block.act#2", "block.head", "relu"]
    assert network.nodes[2].group.name == "block"


def test_a_shared_matrix_counts_once_and_an_untouched_one_last():
    shared = parameter("fc.weight", 4, 4)
    spare = parameter("aux.fc.weight", 2, 4)

    def forward(builder, x):
        builder.model_weights += [*shared.weights, *spare.weights]
        output = linear(builder, linear(builder, x, shared, None), shared, None)
        builder.add_unused_weights()
        return output

    network = trace(forward, (4,))
    assert [network.counts[node].params for node in network.nodes] == [16, 0, 8]
    assert "8 parameters, in aux;" in only_error(network).message


def test_the_unread_parts_of_a_split_are_dropped():
    assert types_of(trace(lambda b, x: split(b, x, 1, 2)[1], (6,))) == ["slice"]


def biased(builder, x, bias):
    return elementwise(builder, Function.ADD, [bias, matmul(builder, x, parameter("matrix", 5, 3))])


@pytest.mark.parametrize("sample", [(5,), (7, 5), (1, 5)])
@pytest.mark.parametrize("bias", [parameter("bias", 3), constant_tensor((3,))], ids=["learnt", "constant"])
def test_a_bias_that_is_added_apart_joins_its_layer(sample, bias):
    network = fused(lambda b, x: biased(b, x, bias), sample)
    (node,) = network.nodes
    assert (node.layer.bias, network.total().params) == (True, (5 + 1) * 3)


def test_what_is_no_bias_stays_apart():
    assert types_of(fused(lambda b, x: biased(b, x, parameter("rows", 3, 1)), (3, 5))) == ["linear", "parameter", "add"]


def test_a_product_that_something_else_reads_keeps_its_bias_apart():
    def forward(builder, x):
        product = matmul(builder, x, parameter("matrix", 5, 3))
        return concat(builder, [product, elementwise(builder, Function.ADD, [product, parameter("bias", 3)])], 1)

    assert types_of(fused(forward, (5,))) == ["dense", "parameter", "add", "concat"]


def gated(builder, x, gate):
    return elementwise(builder, Function.MULTIPLY, [x, unary(builder, gate, x)])


@pytest.mark.parametrize(
    ("gate", "types"),
    [(Sigmoid(), ["silu"]), (Hardsigmoid(), ["hardswish"]), (Hardsigmoid(alpha=0.2), ["hardsigmoid", "multiply"])],
)
def test_a_gate_becomes_the_activation_that_it_equals(gate, types):
    assert types_of(fused(lambda b, x: gated(b, x, gate), (5,))) == types


def test_an_error_calls_a_node_what_the_table_will():
    def forward(builder, x):
        with module(builder, "act"):
            x = gated(builder, x, Sigmoid())
        return linear(builder, x, parameter("weight", 2, 4), None)

    network = fused(forward, (5,))
    assert names_of(network) == ["act"]
    assert "act gives 5" in only_error(network).message


def test_a_batch_is_cut_down_to_one_sample():
    network = OperatorModel(lambda b, x: linear(b, x, parameter("w", 3, 5), None), (5,), batch_size=8).build()
    assert not mixes_samples(network, 8)
    assert (network.total().macs, to_one_sample(network, 8).total().macs) == (8 * 15, 15)


def test_a_product_across_samples_shows_that_there_was_no_batch():
    network = OperatorModel(lambda b, x: matmul(b, x, transpose(b, x)), (5,), batch_size=8).build()
    assert mixes_samples(network, 8)
