"""Against brute force: the input pixels that reach each unit, along one axis of a seeded random network."""

import random
from fractions import Fraction
from math import floor

import pytest
from support import flow, good

SIZE = 480


def sliding(pixels, kernel, stride, dilation, padding):
    padded = [None] * padding + pixels + [None] * padding
    starts = range(0, len(padded) - dilation * (kernel - 1), stride)
    return [union(padded[start + tap * dilation] for tap in range(kernel)) for start in starts]


def transposed(pixels, kernel, stride, dilation, padding):
    written = [[] for _ in range((len(pixels) - 1) * stride + dilation * (kernel - 1) + 1)]
    for position, seen in enumerate(pixels):
        for tap in range(kernel):
            written[position * stride + tap * dilation].append(seen)
    edge = dilation * (kernel - 1)  # where inputs beyond the border would write too
    units = [union(each) if edge <= position < len(written) - edge else None for position, each in enumerate(written)]
    return units[padding : len(units) - padding]


def upsampled(pixels, scale, mode):
    units = []
    for position in range(floor(len(pixels) * scale)):
        centre = (position + Fraction(1, 2)) / scale - Fraction(1, 2)
        taps = [floor(position / scale)] if mode == "nearest" else {floor(centre), -floor(-centre)}
        units.append(union(pixels[tap] if 0 <= tap < len(pixels) else None for tap in taps))
    return units


def union(sets):
    """None marks a unit that touches a border."""
    sets = list(sets)
    return None if None in sets else frozenset().union(*sets)


def random_step(rng, pixels):
    kind = rng.choice(["conv", "maxpool", "conv_transpose", "upsample", "pad", "add"])
    if kind == "upsample":
        scale, mode = rng.choice([2, 3, Fraction(3, 2)]), rng.choice(["nearest", "bilinear"])
        return f"upsample: {{scale: {scale}, mode: {mode}}}", upsampled(pixels, Fraction(scale), mode)
    if kind == "pad":
        before = rng.randint(0, 3)
        return f"pad: [[{before}, 0]]", [None] * before + pixels
    if kind == "add":
        factor, kernel = rng.choice([2, 3]), rng.choice([1, 3, 5])
        down = sliding(pixels, kernel, factor, 1, kernel // 2)
        other = upsampled(down, Fraction(factor), "nearest")
        offset = (len(other) - len(pixels)) // 2
        via = f"conv: {{filters: 1, kernel: {kernel}, stride: {factor}, padding: {kernel // 2}}}, upsample: {factor}"
        return f"add: {{branches: [[], [{via}]], crop: true}}", list(map(union, zip(pixels, other[offset:])))
    options = {
        "kernel": rng.randint(1, 4),
        "stride": rng.randint(1, 3),
        "dilation": rng.randint(1, 3),
        "padding": rng.randint(0, 2),
    }
    pixels = (transposed if kind == "conv_transpose" else sliding)(pixels, **options)
    return f"{kind}: {options | ({} if kind == 'maxpool' else {'filters': 1})}", pixels


@pytest.mark.parametrize("seed", range(150))
def test_against_brute_force(seed):
    rng = random.Random(seed)
    pixels, steps, expected = [frozenset([pixel]) for pixel in range(SIZE)], [], []
    while len(steps) < 5 and 150 < len(pixels) < 3000:
        step, pixels = random_step(rng, pixels)
        steps.append(step)
        expected.append(max((max(seen) - min(seen) + 1 for seen in pixels if seen), default=0))
    for count, field in enumerate(expected, 1):
        report = good(flow(f"1x{SIZE}", *steps[:count], top="layout: CL"))
        assert report.layers[-1].receptive_field == (field,), steps[:count]


def last(*steps, input="4x32x32"):
    layer = good(flow(input, *steps)).layers[-1]
    return layer.receptive_field, layer.effective_stride


def test_each_axis_has_its_own_field_and_stride():
    assert last("maxpool: {kernel: 3x1, stride: 2x1}", "avgpool: {kernel: 3, stride: 1}", "batchnorm") == (
        (7, 3),
        (2, 1),
    )


def test_upsampling_gives_a_fractional_stride():
    assert last("pixel_shuffle: 2") == ((1, 1), (Fraction(1, 2), Fraction(1, 2)))


@pytest.mark.parametrize(
    "step", ["dense: 4", "global_avgpool", "adaptive_maxpool: 4", "flatten", "tokens", "reshape: 4x32x32"]
)
def test_no_field_remains_after_a_global_layer(step):
    assert last("maxpool: 2", "upsample: 2", step, "relu") == (None, None)


def test_a_path_through_a_global_layer_is_left_out():
    assert last("maxpool: 2", "multiply: {branches: [[], [global_avgpool, dense: 4]]}")[0] == (2, 2)


def test_shifted_paths_widen_the_field():
    assert last("add: {branches: [[slice: {axis: width, stop: -3}], [slice: {axis: width, start: 3}]]}")[0] == (1, 4)


def test_pieces_laid_side_by_side_do_not():
    assert last("concat: {axis: width, branches: [[], [maxpool: 1x2]]}")[0] == (1, 2)


def test_one_position_keeps_its_field():
    assert last(
        "conv: {filters: 2, kernel: 3, dilation: 4, padding: causal}", "select: -1", input="{channels: 1, length: 99}"
    )[0] == (9,)


def test_a_field_too_intricate_to_trace_is_left_unstated():
    assert last("upsample: 5000", "upsample: 5000", "maxpool: 2", "add: {branches: [[], []]}") == (None, None)
