"""A prefix such as `nn.` says which framework's layer is meant, and what a value without a name is for."""

from fractions import Fraction

import pytest
from support.specs import errors_of, flow, good, output_of


def layers_of(input, step, layout):
    return [node.layer for node in good(flow(input, step, top=f"layout: {layout}")).network.nodes]


@pytest.mark.parametrize(
    ("step", "params", "output"),
    [
        ("nn.LSTM: 32", 4 * 32 * (64 + 32 + 2), (32, 50)),
        ("torch.nn.GRU: 32", 3 * 32 * (64 + 32 + 2), (32, 50)),
        ("keras.layers.LSTM: 32", 4 * 32 * (64 + 32 + 1), (32,)),
        ("layers.lstm: 32", 4 * 32 * (64 + 32 + 1), (32,)),
        ("nn.PReLU", 1, (64, 50)),
        ("keras.PReLU", 50 * 64, (64, 50)),
        ("keras.PReLU: {shared_axes: [1]}", 64, (64, 50)),
        ("layers.dense: 8", 8 * (64 + 1), (8, 50)),
    ],
)
def test_a_prefix_gives_its_frameworks_figures(step, params, output):
    report = good(flow("50x64", step, top="layout: LC"))
    assert (report.totals.params, report.outputs[0].shape) == (params, output)


def test_the_activation_of_a_keras_lstm_is_inside_the_cell():
    [lstm] = layers_of("50x64", "LSTM: {units: 8, activation: relu}", "LC")
    assert lstm.state_activation == "relu"
    layers = layers_of("50x64", "lstm: {units: 8, activation: relu}", "LC")
    assert [layer.type for layer in layers] == ["lstm", "relu"]


def test_defaults_and_first_arguments():
    assert layers_of("8", "keras.layers.LeakyReLU", "CHW")[0].slope == Fraction("0.3")
    assert layers_of("3x8x8", "nn.Softmax: 2", "CHW")[0].axis == "height"


@pytest.mark.parametrize(
    ("step", "output"),
    [
        ("nn.Upsample: (64, 48)", (3, 64, 48)),
        ("nn.Upsample: [64, 64]", (3, 64, 64)),
        ("nn.Upsample: {scale_factor: 2}", (3, 24, 24)),
        ("Upsample: 2", (3, 24, 24)),
        ("Upsample: 32", (3, 384, 384)),
        ("MaxPool2d: [2, 1]", (3, 6, 12)),
        ("MaxPool2d: ((2, 1))", (3, 6, 12)),
        ("MaxPool2d: 3x2", (3, 4, 6)),
        ("MaxPooling2D: (3, 2)", (3, 4, 6)),
        ("reshape: (6, 6, 12)", (6, 6, 12)),
        ("Reshape: (12, 6, 6)", (12, 6, 6)),
    ],
)
def test_a_value_with_one_reading(step, output):
    assert output_of(flow("3x12x12", step)) == output


@pytest.mark.parametrize(
    ("step", "hint"),
    [
        ("nn.Upsample: 2", "{size: 2} or {scale_factor: 2}"),
        ("Upsample: (64, 64)", "{size: (64, 64)}"),
        ("Upsample: 64", "{size: 64}"),
        ("nn.Linear: [784, 128]", "{in_features: 784, out_features: 128}"),
        ("Linear: 784,128", "{in_features: 784, out_features: 128}"),
        ("nn.Conv2d: (3, 16, (3, 3))", "{in_channels: 3, out_channels: 16, kernel_size: (3, 3)}"),
        ("nn.LSTM: 64,128", "{input_size: 64, hidden_size: 128}"),
        ("nn.MaxPool2d: (3, 2)", "{kernel_size: 3x2} or {kernel_size: 3, stride: 2}"),
        ("nn.AvgPool2d: (2, 1)", "{kernel_size: 2x1} or {kernel_size: 2, stride: 1}"),
        ("Reshape: (6, 6, 12)", "layout: channels_last"),
    ],
)
def test_a_value_with_two_readings(step, hint):
    [error] = errors_of(flow("3x12x12", step))
    assert error.code == "ambiguous"
    assert hint in error.hint
