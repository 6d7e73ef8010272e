"""Members of layers, models and shapes. The expected values are those that Keras 2 gives."""

import pytest

from cnncalc import SourceText, SpecError, analyze

HEADER = """
from tensorflow import keras
from tensorflow.keras import layers
x = keras.Input((8, 8, 1))
conv = layers.Conv2D(4, 3)
base = keras.Model(x, conv(x))
"""


def value_of(expression, before=""):
    """Gives a number that the code works out, by making it the size of a model's output."""
    code = f"{HEADER}{before}\nmodel = keras.Sequential([keras.Input((1,)), layers.Dense({expression})])\nmodel.fit()"
    return analyze(SourceText(code, "net.py")).outputs[0].shape[0]


def message_for(expression, before=""):
    with pytest.raises(SpecError) as caught:
        value_of(expression, before)
    return caught.value.diagnostics[0].message


@pytest.mark.parametrize(
    ("expression", "before", "value"),
    [
        ("base.get_output_shape_at(0)[-1]", "", 4),
        ("base.get_input_shape_at(0)[1]", "", 8),
        ("base.get_output_shape_at(0)[1]", "base(keras.Input((8, 8, 1)))", 6),
        ("base.get_output_at(-1).shape[1]", "base(keras.Input((8, 8, 1)))", 6),
        ("conv.get_output_shape_at(1)[1]", "conv(keras.Input((5, 5, 1)))", 3),
        ("conv.get_input_at(1).shape[1]", "conv(keras.Input((5, 5, 1)))", 5),
        ("x.shape[1].value", "", 8),
        ("x.shape[0].value or 7", "", 7),
        ("x.shape.dims[2].value", "", 8),
        ("base.output.shape[1:].num_elements()", "", 144),
        ("sum(hasattr(layer, 'kernel_regularizer') for layer in base.layers)", "", 1),
        ("1 + hasattr(layers.ReLU(), 'filters') + hasattr(conv, 'layers')", "", 1),
    ],
)
def test_values(expression, before, value):
    assert value_of(expression, before) == value


def test_a_call_that_the_versions_number_differently_is_refused():
    assert "versions" in message_for("base.get_output_shape_at(0)[1]", "base(keras.Input((5, 5, 1)))")


@pytest.mark.parametrize(
    "expression",
    [
        "conv.rank",
        "base._is_graph_network",
        "base.steps_per_execution",
        "base.layers[0].batch_size",
        "x.shape.with_rank(4)[1]",
        "layers.Normalization().variance ** 2",
    ],
)
def test_a_member_that_the_table_lacks_is_no_error_of_the_user(expression):
    assert "not known" in message_for(expression)


def test_a_member_that_keras_lacks_is_one():
    assert "AttributeError" in message_for("conv.filter")


def test_a_list_of_layers_has_layers():
    assert value_of("len([conv, 3, layers.ReLU()].layers)") == 2


@pytest.mark.parametrize(
    "expression",
    [
        "x.dtype.name == 'float32'",
        "x.dtype.base_dtype == tf.float32 == 'float32'",
        "x.dtype.is_floating and not tf.int32.is_floating",
        "x.dtype.startswith('float') and isinstance(x.dtype, str)",
        "x.dtype in ('float16', 'float32') and {tf.float32: True}[x.dtype]",
    ],
)
def test_data_types(expression):
    assert value_of(f"2 if {expression} else 1", "import tensorflow as tf") == 2


@pytest.mark.parametrize(
    "statement",
    ["conv.kernel.numpy()", "conv.bias.assign(0)", "base.compute_output_shape((None, 8, 8, 1))", "x.dtype.max"],
)
def test_a_use_that_changes_no_layer(statement):
    assert analyze(SourceText(HEADER + statement, "net.py")).totals.params == 40


def test_an_activation_and_a_momentum_can_be_changed():
    code = """
from keras import Input, Sequential, layers
model = Sequential([Input((4,)), layers.BatchNormalization(), layers.Dense(2, activation="softmax")])
model.layers[0].momentum = 0.5
model.layers[1].activation = None
"""
    norm, dense = analyze(SourceText(code, "net.py")).network.nodes
    assert (norm.layer.momentum, dense.name) == (0.5, "dense")
