"""The receptive field of specs: against brute force on seeded random networks, and on cases worked out by hand."""

import random
import subprocess
import sys
from fractions import Fraction
from math import ceil, floor

import pytest
from support import flow, good, keras_models

from cnncalc.analysis.explain.field_formulas import field_statements
from cnncalc.analysis.report import Report
from cnncalc.core.request import Request
from cnncalc.render.documents.columns import column_cells

SIZE = 480
AT_BORDER = None  # in place of the set of pixels of a unit that touches a border


# Brute force. Each function takes the set of input pixels that each unit sees, and gives those of the next layer.


def union(pixel_sets):
    pixel_sets = list(pixel_sets)
    if AT_BORDER in pixel_sets:
        return AT_BORDER
    return frozenset().union(*pixel_sets)


def after_window(units, kernel, stride, dilation, padding):
    padded = [AT_BORDER] * padding + units + [AT_BORDER] * padding
    extent = dilation * (kernel - 1) + 1
    starts = range(0, len(padded) - extent + 1, stride)
    return [union(padded[start : start + extent : dilation]) for start in starts]


def after_transposed_window(units, kernel, stride, dilation, padding):
    edge = dilation * (kernel - 1)  # where inputs beyond the border would write too
    length = (len(units) - 1) * stride + edge + 1
    written = [[] for _ in range(length)]
    for position, pixels in enumerate(units):
        for tap in range(kernel):
            written[position * stride + tap * dilation].append(pixels)
    inner_units = [union(pixel_sets) for pixel_sets in written[edge : length - edge]]
    outputs = [AT_BORDER] * edge + inner_units + [AT_BORDER] * edge
    return outputs[padding : length - padding]


def after_upsampling(units, scale, mode):
    outputs = []
    for position in range(floor(len(units) * scale)):
        centre = (position + Fraction(1, 2)) / scale - Fraction(1, 2)
        taps = [floor(position / scale)] if mode == "nearest" else [floor(centre), ceil(centre)]
        outputs.append(union(units[tap] if 0 <= tap < len(units) else AT_BORDER for tap in taps))
    return outputs


def random_upsampling(rng, units):
    scale = rng.choice([Fraction(2), Fraction(3), Fraction(3, 2)])
    mode = rng.choice(["nearest", "bilinear"])
    return f"upsample: {{scale: {scale}, mode: {mode}}}", after_upsampling(units, scale, mode)


def random_padding(rng, units):
    before = rng.randint(0, 3)
    return f"pad: [[{before}, 0]]", [AT_BORDER] * before + units


def random_join(rng, units):
    factor = rng.choice([2, 3])
    kernel = rng.choice([1, 3, 5])
    shrunk = after_window(units, kernel, factor, 1, kernel // 2)
    restored = after_upsampling(shrunk, Fraction(factor), "nearest")
    offset = (len(restored) - len(units)) // 2
    branch = f"conv: {{filters: 1, kernel: {kernel}, stride: {factor}, padding: {kernel // 2}}}, upsample: {factor}"
    return f"add: {{branches: [[], [{branch}]], crop: true}}", list(map(union, zip(units, restored[offset:])))


def random_window(rng, units):
    layer_type = rng.choice(["conv", "maxpool", "conv_transpose"])
    options = {
        "kernel": rng.randint(1, 4),
        "stride": rng.randint(1, 3),
        "dilation": rng.randint(1, 3),
        "padding": rng.randint(0, 2),
    }
    apply = after_transposed_window if layer_type == "conv_transpose" else after_window
    outputs = apply(units, **options)
    if layer_type != "maxpool":
        options["filters"] = 1
    return f"{layer_type}: {options}", outputs


@pytest.mark.parametrize("seed", range(150))
def test_against_brute_force(seed):
    rng = random.Random(seed)
    units = [frozenset([pixel]) for pixel in range(SIZE)]
    steps = []
    while len(steps) < 5 and 150 < len(units) < 3000:
        (random_step,) = rng.choices([random_window, random_upsampling, random_padding, random_join], [3, 1, 1, 1])
        step, units = random_step(rng, units)
        steps.append(step)
        widest = max([max(pixels) - min(pixels) + 1 for pixels in units if pixels], default=0)
        report = good(flow(f"1x{SIZE}", *steps, top="layout: CL"))
        assert report.layers[-1].receptive_field == (widest,), steps


# Cases worked out by hand

SQUEEZE_AND_EXCITE = "multiply: {branches: [[], [global_avgpool, dense: 4]]}"
SWAP = "permute: [channels, width, height]"
PAIRS_TO_CHANNELS = "permute: [channels, width, depth, height]"
SCRAMBLED_BRANCH = "add: {branches: [[], [reshape: 4x4x6, relu, reshape: 4x6x4]]}"


def last_layer(*steps, input="4x32x32"):
    return good(flow(input, *steps)).layers[-1]


def test_each_axis_has_its_own_field_and_stride():
    layer = last_layer("maxpool: {kernel: 3x1, stride: 2x1}", "avgpool: {kernel: 3, stride: 1}", "batchnorm")
    assert layer.receptive_field == (7, 3)
    assert layer.effective_stride == (2, 1)


def test_upsampling_gives_a_fractional_stride():
    layer = last_layer("pixel_shuffle: 2")
    assert layer.receptive_field == (1, 1)
    assert layer.effective_stride == (Fraction(1, 2), Fraction(1, 2))


def test_shifted_paths_widen_the_field():
    step = "add: {branches: [[slice: {axis: width, stop: -3}], [slice: {axis: width, start: 3}]]}"
    assert last_layer(step).receptive_field == (1, 4)


def test_pieces_laid_side_by_side_do_not():
    step = "concat: {axis: width, branches: [[], [maxpool: 1x2]]}"
    assert last_layer(step).receptive_field == (1, 2)
    assert last_layer(step, "maxpool: {kernel: 3, stride: 1}").receptive_field == (3, 6)


def test_a_slice_of_one_piece_has_that_pieces_field():
    step = "concat: {axis: width, branches: [[], [maxpool: 1x2]]}"
    assert last_layer(step, "slice: {axis: width, stop: 32}").receptive_field == (1, 1)


def test_one_position_keeps_its_field():
    conv = "conv: {filters: 2, kernel: 3, dilation: 4, padding: causal}"
    assert last_layer(conv, "select: -1", input="{channels: 1, length: 99}").receptive_field == (9,)


@pytest.mark.parametrize(
    ("steps", "field", "stride"),
    [
        ([SWAP, "maxpool: 1x3"], (6, 2), (6, 2)),
        (["tokens", "linear: 8", "reshape: 8x16x16", "maxpool: 2"], (4, 4), (4, 4)),
        (["flatten", "relu", "reshape: 4x16x16"], (2, 2), (2, 2)),
        (
            ["reshape: 4x16x8x2", PAIRS_TO_CHANNELS, "reshape: 8x16x8", "linear: {units: 1, axis: channels}"],
            (2, 4),
            (2, 4),
        ),
        (["adaptive_maxpool: 4"], (8, 8), (8, 8)),
        (["upsample: {size: 8, mode: area}"], (4, 4), (4, 4)),
        (["upsample: {scale: 1/2, mode: bilinear, antialias: true}"], (8, 8), (4, 4)),
        (["upsample: {size: 6, mode: bilinear, align_corners: true}"], (2, 2), (6, 6)),
    ],
)
def test_paths_are_followed(steps, field, stride):
    layer = last_layer("maxpool: 2", *steps)
    assert layer.receptive_field == field
    assert layer.effective_stride == stride
    assert not layer.global_context


@pytest.mark.parametrize(
    "step", ["dense: 4", "global_avgpool", "adaptive_maxpool: 1", "linear: {units: 2, axis: width}"]
)
def test_no_field_remains_after_a_global_layer(step):
    layer = last_layer("maxpool: 2", "upsample: 2", step, "relu")
    assert layer.receptive_field is None
    assert layer.effective_stride is None
    assert layer.global_context


def test_a_flattened_vector_has_no_field():
    assert last_layer("maxpool: 2", "flatten", "relu").receptive_field is None


@pytest.mark.parametrize(
    "steps",
    [
        [SQUEEZE_AND_EXCITE],
        ["groupnorm: 2"],
        ["instancenorm"],
        ["softmax: {axis: width}"],
        ["tokens", "class_token", "add: {branches: [[], [attention: 2]]}"],
    ],
)
def test_a_path_through_a_global_layer_is_left_out_and_marked(steps):
    layer = last_layer("maxpool: 2", *steps, "relu")
    assert layer.receptive_field == (2, 2)
    assert layer.global_context


@pytest.mark.parametrize("step", ["batchnorm", "layernorm", "softmax"])
def test_norms_at_one_position_are_not_global(step):
    assert not last_layer(step).global_context


def test_an_expectation_is_about_the_local_paths():
    good(flow("4x32x32", SQUEEZE_AND_EXCITE, "maxpool: {kernel: 2, expect: {receptive_field: 2}}"))


def test_a_path_that_cannot_be_followed_makes_the_field_unknown():
    layer = last_layer(SCRAMBLED_BRANCH, "maxpool: 2", input="4x6x4")
    assert layer.receptive_field is None
    assert not layer.global_context


def test_a_field_too_intricate_to_follow_is_unknown():
    layer = last_layer("upsample: 5000", "upsample: 5000", "maxpool: 2", "add: {branches: [[], []]}")
    assert layer.receptive_field is None
    assert layer.effective_stride is None


def test_a_huge_axis_costs_no_more_than_a_small_one():
    steps = [SWAP, "maxpool: 2x3", "tokens", "reshape: 4x500_000_000x100_000_000", SWAP]
    assert last_layer(*steps, input="4x300_000_000x1_000_000_000").receptive_field == (3, 2)


def test_a_reshape_with_the_channels_last():
    # Two neighbouring pixels of a row become the channels of one.
    model = keras_models.sequential(
        (8, 8, 4), keras_models.layer("Reshape", target_shape=[8, 4, 8]), keras_models.layer("Dense", units=2)
    )
    last = Report(keras_models.blueprint_of(model), Request()).layers[-1]
    assert last.receptive_field == (1, 2)
    assert last.effective_stride == (1, 2)


def test_a_reduction_of_channels_that_are_last():
    model = keras_models.one_call((8, 8, 4), keras_models.operation("Max", axis=-1, keepdims=False), "x")
    assert Report(keras_models.blueprint_of(model), Request()).layers[-1].receptive_field == (1, 1)


# How it is shown


def test_the_table_and_the_json_mark_a_global_path():
    report = good(flow("4x32x32", "maxpool: 2", "groupnorm: {groups: 2, name: norm}", "dense: 2"))
    assert column_cells("receptive_field", report.outline.table_rows(None, False), report) == ["2×2", "2×2+global", ""]
    assert [layer.get("global_context") for layer in report.to_dict()["layers"]] == [None, True, True]


def test_the_table_says_that_a_field_is_unknown():
    report = good(flow("4x6x4", "reshape: 4x4x6"))
    assert column_cells("receptive_field", report.outline.table_rows(None, False), report) == ["unknown"]


@pytest.mark.parametrize(
    ("step", "note"),
    [
        ("reshape: 4x4x6", "unknown: a path into this layer cannot be followed"),
        ("global_avgpool", "none from here on: this layer is global"),
        ("flatten", "none: a flattened vector has no positions"),
        (SQUEEZE_AND_EXCITE, "1×1 leaves out a path through a global layer, which also feeds each unit"),
    ],
)
def test_explain_says_what_became_of_the_field(step, note):
    report = good(flow("4x6x4", step))
    assert [statement.note for statement in field_statements(report, report.network.nodes[-1])] == [note]


@pytest.mark.parametrize("name", ["resnet50", "alexnet", "lenet5"])
def test_ordinary_networks_do_not_import_the_rules_for_rearranged_axes(name):
    program = f"import sys, cnncalc; cnncalc.analyze({name!r}).to_dict(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "receptive_field.propagation" in modules
    assert "receptive_field.parts" not in modules
