"""Weights count once, wherever they are used."""

import pytest
from support.builders import new_builder

from cnncalc.core.weights import WeightTensor
from cnncalc.layers.dense import Dense


def chain(*weights):
    """A network of dense layers that hold these tensors."""
    builder = new_builder()
    node = builder.input("input", (4,))
    for tensors in weights:
        node = builder.add("dense", Dense(units=4), [node], weights=tensors)
    return builder.finish({"output": node})


def params(network):
    return [network.counts[node].params for node in network.nodes]


def test_a_layer_gets_tensors_of_its_own_by_default():
    network = chain(None, None)
    assert [(tensor.name, tensor.shape) for tensor in network.nodes[0].weights] == [("weight", (4, 4)), ("bias", (4,))]
    assert params(network) == [20, 20]
    assert network.shares_with(network.nodes[1]) is None


def test_a_shared_tensor_counts_at_its_first_user():
    matrix, bias = WeightTensor("weight", (4, 4)), WeightTensor("bias", (4,))
    network = chain((matrix,), (matrix,), (matrix, bias))
    first, second, third = network.nodes
    assert params(network) == [16, 0, 4]
    assert network.shares_with(second) is first
    assert network.shares_with(third) is None


@pytest.mark.parametrize(("kind", "counted"), [("parameter", [32, 16]), ("constant", [16, 16])])
def test_slices_count_their_part_and_the_first_user_the_rest_unless_it_is_a_constant(kind, counted):
    matrix = WeightTensor("qkv", (12, 4), kind)
    network = chain((matrix.part((4, 4)),), (matrix.part((4, 4)),))
    assert [network.counts[node].params + network.counts[node].buffers for node in network.nodes] == counted


def test_each_tensor_keeps_its_dtype():
    network = chain((WeightTensor("weight", (4, 4), dtype="int8"), WeightTensor("bias", (4,), dtype="int32")))
    assert network.weights_by_dtype() == {"int8": 16, "int32": 4}


def test_freezing_a_sharer_freezes_the_owner():
    builder = new_builder()
    owner = builder.add("owner", Dense(units=4), [builder.input("input", (4,))])
    sharer = builder.add("sharer", Dense(units=4), [owner])
    builder.replace_weight(sharer.weights[0], owner.weights[0])
    builder.freeze(sharer.weights[:1])
    total = builder.finish({"output": sharer}).total()
    assert (total.params, total.trainable) == (16 + 4 + 4, 4 + 4)
