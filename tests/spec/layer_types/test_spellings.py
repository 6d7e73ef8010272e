"""A framework's spelling gives that framework's result, or an error. The figures follow the frameworks' manuals."""

import pytest
from support import errors_of, flow, good

from cnncalc.spec.layer_types.spellings import FRAMEWORK_NAMES, find_spelling

LAST = "layout: channels_last"


@pytest.mark.parametrize(
    ("input", "top", "step", "shape", "params"),
    [
        ("3x8x8", "", "nn.Conv2d: {in_channels: 3, out_channels: 4, kernel_size: (3, 3), padding_mode: reflect}", (4, 6, 6), 112),
        ("3x8x8", "", "BatchNorm2d: 3", (3, 8, 8), 6),
        ("3", "", "BatchNorm1d: {num_features: 3, eps: 1e-5}", (3,), 6),
        ("3x8x9", "", "LayerNorm: [8, 9]", (3, 8, 9), 144),
        ("3x8x9", "", "ZeroPad2d: (1, 2, 3, 4)", (3, 15, 12), 0),
        ("3x8x9", "", "Flatten: {start_dim: 2}", (3, 72), 0),
        ("3x8x9", "", "Upsample: {scale_factor: 2, mode: bilinear, align_corners: false}", (3, 16, 18), 0),
        ("3x8x9", "", "MaxPool2d: {kernel_size: 2, stride: None, ceil_mode: True}", (3, 4, 5), 0),
        ("8x9x3", LAST, "Conv2D: {filters: 2, kernel_size: 1, strides: 2, activation: linear, kernel_initializer: he}", (2, 4, 5), 8),
        ("8x9x3", LAST, "DepthwiseConv2D: {kernel_size: 3, depth_multiplier: 2}", (6, 6, 7), 60),
        ("8x9x3", LAST, "SeparableConv2D: {filters: 5, kernel_size: 3}", (5, 6, 7), 47),
        ("5x5x1", LAST, "Conv2DTranspose: {filters: 1, kernel_size: 2, strides: 3}", (1, 15, 15), 5),
        ("5x5x1", LAST, "Conv2DTranspose: {filters: 1, kernel_size: 3, strides: 2, padding: same, output_padding: 0}", (1, 9, 9), 10),
        ("8x9x3", LAST, "UpSampling2D: {size: (2, 3)}", (3, 16, 27), 0),
        ("8x9x3", LAST, "MaxPooling2D", (3, 4, 4), 0),
        ("8x9x3", LAST, "Cropping2D: [[1, 2], [0, 3]]", (3, 5, 6), 0),
        ("8x9x3", LAST, "PReLU: {shared_axes: [1, 2]}", (3, 8, 9), 3),
        ("8x9x3", LAST, "BatchNormalization: {scale: false}", (3, 8, 9), 3),
        ("8x9x3", LAST, "Activation: swish", (3, 8, 9), 0),
        ("9x3", LAST, "ZeroPadding1D: (1, 2)", (3, 12), 0),
        ("9x3", LAST, "Dense: 4", (4, 9), 16),
        ("9x3", LAST, "dense: 4", (4,), 112),
        ("9x3", LAST, "LSTM: 4", (4,), 16 * 8),
        ("9x3", LAST, "LSTM: {input_size: 3, hidden_size: 4}", (4, 9), 16 * 9),
        ("9x3", LAST, "GRU: {units: 4, return_sequences: true}", (4, 9), 12 * 9),
        ("9x3", LAST, "GRU: {units: 4, reset_after: false}", (4,), 12 * 8),
        ("9x3", LAST, "MultiHeadAttention: {num_heads: 2, key_dim: 4}", (3, 9), 3 * 32 + 27),
    ],
)  # fmt: skip
def test_spelling(input, top, step, shape, params):
    report = good(flow(input, step, top=top))
    assert (report.outputs[0].shape, report.totals.params) == (shape, params)


@pytest.mark.parametrize(
    ("input", "top", "step", "code"),
    [
        ("8x1x1", "", "Linear: 10", "ambiguous"),
        ("8x9", "layout: CL", "Linear: 10", "ambiguous"),
        ("6x6x8", LAST, "Dense: 10", "ambiguous"),
        ("6x6x8", LAST, "PReLU", "ambiguous"),
        ("6x6x8", LAST, "Conv2D: {filters: 1, kernel_size: 1, data_format: channels_first}", "ambiguous"),
        ("3x8x8", "", "ZeroPad2d: (1, 2)", "ambiguous"),
        ("3x8x8", "", "Conv1d: {out_channels: 1, kernel_size: 1}", "rank"),
        ("3x8x8", "", "MaxPool2d: {kernel_size: 2, padding: 2}", "bad-value"),
        ("3x8x8", "", "BatchNorm2d: 4", "input-mismatch"),
        ("3x8x8", "", "LayerNorm: 5", "input-mismatch"),
    ],
)
def test_a_spelling_that_could_mislead_is_an_error(input, top, step, code):
    assert [error.code for error in errors_of(flow(input, step, top=top))] == [code]


def test_keras_trainable():
    assert good(flow(3, "Dense: {units: 2, trainable: false}")).totals[:2] == (8, 0)


def test_every_listed_name_is_known():
    assert [name for name in FRAMEWORK_NAMES if not find_spelling(name)] == []
