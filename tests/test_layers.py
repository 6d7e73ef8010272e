"""Every layer type, against arithmetic written out here."""

import pytest
from support import errors_of, flow, good

from cnncalc.layers import LAYER_TYPES

SEQUENCE = "{channels: 8, length: 10}"
VOLUME = "{channels: 2, depth: 4, height: 6, width: 8}"
ACTIVATIONS = [name for name, layer in LAYER_TYPES.items() if layer.role == "activation" and name != "prelu"]

# input, step, output, params, buffers, MACs, connections
CASES = [
    ("3x8x8", "conv: {filters: 4, kernel: 3}", (4, 6, 6), 28 * 4, 0, 27 * 4 * 36, 28 * 4 * 36),
    ("4x9x9", "conv: {filters: 6, kernel: 3, dilation: 2, groups: 2, bias: no}", (6, 5, 5), 108, 0, 108 * 25, 108 * 25),
    ("1x7x9", "conv: {filters: 1, kernel: 1x3, stride: [2, 3], padding: 0x3}", (1, 4, 5), 4, 0, 60, 80),
    ("1x5x5", "conv: {filters: 1, kernel: 3, padding: full}", (1, 7, 7), 10, 0, 441, 490),
    (SEQUENCE, "conv: {filters: 2, kernel: 3, dilation: 4, padding: causal}", (2, 10), 50, 0, 480, 500),
    (VOLUME, "conv: {filters: 3, kernel: 3}", (3, 2, 4, 6), 165, 0, 162 * 48, 165 * 48),
    ("3x4x4", "conv: {filters: 2, kernel: 2, table: [[0], [0, 2]]}", (2, 3, 3), 5 + 9, 0, 12 * 9, 14 * 9),
    ("2x7x7", "local: {filters: 3, kernel: 3}", (3, 5, 5), 57 * 25, 0, 54 * 25, 57 * 25),
    ("2x7x7", "local: {filters: 3, kernel: 3, region: 2x5}", (3, 5, 5), 57 * 3, 0, 54 * 25, 57 * 25),
    ("4x5x5", "conv_transpose: {filters: 6, kernel: 3, stride: 2, padding: 1, output_padding: 1, groups: 2}", (6, 10, 10), 114, 0, 2700, 3300),
    ("1x5x5", "conv_transpose: {filters: 1, kernel: 1, stride: 3, padding: same}", (1, 15, 15), 2, 0, 25, 250),
    ("1x5x5", "conv_transpose: {filters: 1, kernel: 5, stride: 2, padding: same}", (1, 10, 10), 26, 0, 625, 725),
    ("3x5x5", "separable_conv: {filters: 4, kernel: 3, depth_multiplier: 2}", (4, 3, 3), 54 + 28, 0, 78 * 9, 82 * 9),
    ("2x3x3", "dense: 5", (5,), 95, 0, 90, 95),
    (SEQUENCE, "linear: 3", (3, 10), 27, 0, 240, 270),
    ("2x3x5", "linear: {units: 7, axis: width, bias: false}", (2, 3, 7), 35, 0, 210, 210),
    ("84", "rbf: 10", (10,), 0, 840, 840, 840),
    ("2x7x7", "maxpool: 2", (2, 3, 3), 0, 0, 0, 72),
    ("2x7x7", "avgpool: {kernel: 2, ceil: true}", (2, 4, 4), 0, 0, 0, 128),
    ("1x2x2", "maxpool: {kernel: 3, stride: 2, ceil: true}", (1, 1, 1), 0, 0, 0, 9),
    ("2x4x4", "subsample: 2", (2, 2, 2), 4, 0, 0, 40),
    ("2x4x5", "global_avgpool", (2,), 0, 0, 0, 40),
    ("2x4x5", "global_maxpool: true", (2, 1, 1), 0, 0, 0, 40),
    ("2x5x6", "adaptive_avgpool: 3", (2, 3, 3), 0, 0, 0, 2 * (2 + 3 + 2) * 6),
    ("1x2x3", "adaptive_maxpool: 4x3", (1, 4, 3), 0, 0, 0, 4 * 3),
    ("6x4x4", "batchnorm", (6, 4, 4), 12, 12, 0, 0),
    ("6x4x4", "batchnorm: false", (6, 4, 4), 0, 12, 0, 0),
    ("6x4x4", "layernorm", (6, 4, 4), 12, 0, 0, 0),
    ("6x4x4", "instancenorm", (6, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "instancenorm: true", (6, 4, 4), 12, 0, 0, 0),
    ("6x4x4", "groupnorm: 3", (6, 4, 4), 12, 0, 0, 0),
    ("6x4x4", "lrn", (6, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "scale", (6, 4, 4), 6, 0, 0, 0),
    ("6x4x4", "scale: {bias: true}", (6, 4, 4), 12, 0, 0, 0),
    ("6x4x4", "prelu", (6, 4, 4), 1, 0, 0, 0),
    ("6x4x4", "prelu: channels", (6, 4, 4), 6, 0, 0, 0),
    *(("6x4x4", name, (6, 4, 4), 0, 0, 0, 0) for name in (*ACTIVATIONS, "dropout: 0.5", "identity", "channel_shuffle: 2")),
    ("6x4x4", "unused_weights: 16", (6, 4, 4), 16, 0, 0, 0),
    ("6x4x4", "add: input", (6, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "subtract: {with: input, via: [slice: {stop: 1}]}", (6, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "multiply: {branches: [[global_avgpool], []]}", (6, 4, 4), 0, 0, 0, 96),
    ("6x4x4", "add: {with: input, via: [pad: 2], crop: true}", (6, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "concat: [input, input]", (18, 4, 4), 0, 0, 0, 0),
    ("6x4x4", "concat: {with: input, via: [pad: 1], crop: true, axis: width}", (6, 4, 10), 0, 0, 0, 0),
    ("2x3x5", "matmul: {with: input, via: [permute: [channels, width, height]]}", (2, 3, 3), 0, 0, 90, 90),
    (SEQUENCE, "matmul: {with: input, via: [permute: [length, channels]]}", (8, 8), 0, 0, 640, 640),
    ("2x3x5", "flatten", (30,), 0, 0, 0, 0),
    ("2x3x5", "reshape: -1x6", (5, 6), 0, 0, 0, 0),
    ("2x3x5", "permute: [width, channels, height]", (5, 2, 3), 0, 0, 0, 0),
    ("8x3x5", "slice: {start: 1, stop: -2}", (5, 3, 5), 0, 0, 0, 0),
    ("8x3x5", "slice: {start: -2, axis: width}", (8, 3, 2), 0, 0, 0, 0),
    ("8x3x5", "pad: [[1, 2], [0, -1]]", (8, 6, 4), 0, 0, 0, 0),
    ("8x3x5", "crop: 2", (8, 2, 2), 0, 0, 0, 0),
    ("8x3x5", "upsample: 2", (8, 6, 10), 0, 0, 0, 0),
    ("8x3x5", "upsample: {scale: 1.5, mode: bilinear}", (8, 4, 7), 0, 0, 0, 0),
    ("8x3x5", "upsample: {size: 7x9}", (8, 7, 9), 0, 0, 0, 0),
    ("8x3x5", "pixel_shuffle: 2", (2, 6, 10), 0, 0, 0, 0),
    ("1x4x6", "pixel_unshuffle: 2", (4, 2, 3), 0, 0, 0, 0),
    ("8x3x5", "tokens", (8, 15), 0, 0, 0, 0),
    (SEQUENCE, "class_token", (8, 11), 8, 0, 0, 0),
    (SEQUENCE, "position_embedding", (8, 10), 80, 0, 0, 0),
    (SEQUENCE, "attention: 2", (8, 10), 4 * 72, 0, 4 * 640 + 2 * 800, 4 * 720 + 2 * 800),
    (SEQUENCE, "select: -1", (8,), 0, 0, 0, 0),
    (SEQUENCE, "lstm: 5", (5, 10), 20 * 15, 0, 20 * 13 * 10, 20 * 14 * 10),
    (SEQUENCE, "gru: {units: 5, layers: 2, bidirectional: true, sequences: false}", (10,), 30 * (15 + 17), 0, 300 * (13 + 15), 300 * 30),
]  # fmt: skip


@pytest.mark.parametrize(("input", "step", "shape", "params", "buffers", "macs", "connections"), CASES)
def test_layer(input, step, shape, params, buffers, macs, connections):
    report = good(flow(input, step))
    assert report.outputs[0].shape == shape
    assert report.totals == (params, params, buffers, macs, connections)


def test_every_type_has_a_case():
    assert {step.partition(":")[0] for _, step, *_ in CASES} == set(LAYER_TYPES)


@pytest.mark.parametrize(
    ("input", "step", "code", "mentions"),
    [
        ("1x4x9", "conv: {filters: 1, kernel: 3, dilation: 3, padding: 1}", "kernel-too-large", "7 4 6 height"),
        ("6x8x8", "conv: {filters: 8, kernel: 3, groups: 4}", "not-divisible", "4 6"),
        ("8x8x8", "conv: {filters: 6, kernel: 3, groups: 4}", "not-divisible", "4 6 filters"),
        ("3x8x8", "conv: {filters: 6, kernel: 3, in_channels: 1}", "input-mismatch", "1 3"),
        ("3x8x8", "conv: {filters: 6, kernel: 3x3x3}", "rank", "3 2"),
        ("3x8x8", "conv: {filters: 2, kernel: 3, table: [[0]]}", "bad-value", "1 2"),
        ("3x8x8", "conv: {filters: 1, kernel: 3, table: [[3]]}", "out-of-range", "3"),
        ("3x8x8", "conv: {filters: 1, kernel: 3, table: [[1, 1]]}", "bad-value", "different"),
        ("30", "maxpool: 2", "rank", "vector"),
        ("1x1x1", "conv_transpose: {filters: 1, kernel: 2, padding: 1}", "empty-output", "0"),
        ("1x4x4", "conv_transpose: {filters: 1, kernel: 2, stride: 2, output_padding: 2}", "bad-value", "2"),
        ("1x4x4", "conv_transpose: {filters: 1, kernel: 3, stride: 2, padding: same, output_padding: 1}", "ambiguous", "same"),
        ("2x3x5", "linear: 4", "ambiguous", "30 flatten axis"),
        ("6x4x4", "groupnorm: 4", "not-divisible", "4 6"),
        ("6x4x4", "prelu: 5", "input-mismatch", "5 6"),
        ("6x4x4", "add: {with: input, via: [slice: 2]}", "join-mismatch", "6 4 channels"),
        ("6x4x4", "add: {with: input, via: [tokens]}", "join-mismatch", "3 2 axes"),
        ("6x4x4", "concat: {with: input, via: [crop: 3], crop: true}", "join-mismatch", "4 3"),
        ("6x4x4", "concat: {with: input, via: [global_avgpool]}", "join-mismatch", "axes"),
        ("2x3x5", "matmul: input", "join-mismatch", "5 3"),
        ("2x3x5", "reshape: 7x-1", "reshape-mismatch", "7 30"),
        ("2x3x5", "reshape: [-1, -1]", "bad-value", "-1"),
        ("2x3x5", "permute: [channels, width]", "rank", "height"),
        ("2x3x5", "slice: {stop: 3}", "out-of-range", "3 2"),
        ("2x3x5", "slice: {start: 1, stop: 1}", "empty-output", "1"),
        ("2x3x5", "crop: 4", "out-of-range", "4 3"),
        ("2x3x5", "upsample: {scale: 2, size: 4}", "bad-value", "scale size"),
        ("2x3x5", "pixel_shuffle: 2", "not-divisible", "4 2"),
        ("2x3x5", "pixel_unshuffle: 2", "not-divisible", "3"),
        ("2x3x5", "attention: 2", "rank", "tokens"),
        (SEQUENCE, "attention: 3", "not-divisible", "3 8"),
        (SEQUENCE, "select: 10", "out-of-range", "10 9"),
        (SEQUENCE, "concat: {with: input, axis: height}", "rank", "length"),
    ],
)  # fmt: skip
def test_a_layer_that_does_not_suit_its_input(input, step, code, mentions):
    (error,) = errors_of(flow(input, step))
    assert (error.code, error.line) == (code, 3)
    assert [word for word in mentions.split() if word not in f"{error.message} {error.hint}"] == []
