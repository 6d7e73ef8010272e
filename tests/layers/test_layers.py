"""Every layer type, against arithmetic written out in support/layer_cases.py."""

import pytest
from support import errors_of, flow, good
from support.layer_cases import CASES, SEQUENCE

from cnncalc.layers import LAYER_TYPES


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
    for word in mentions.split():
        assert word in f"{error.message} {error.hint}"
