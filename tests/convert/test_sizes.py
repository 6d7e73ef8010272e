"""A size that the source works out from its input stays worked out, or the result refuses other sizes."""

import pytest
from support import flow, good

from cnncalc.convert.targets import convert_network

DOWN = "conv: {filters: 3, kernel: 3, stride: 2}"


def converted(target, *steps, top=""):
    return convert_network(good(flow("3x16x20", *steps, top=top)), target)


@pytest.mark.parametrize(
    ("step", "in_spec", "in_code"),
    [
        ("upsample: {size: [input.height, input.width]}", "{size: [input.height, input.width]}", "F.interpolate(y, x.shape[2:])"),
        ("upsample: {size: [2 * height, width + 1]}", "{size: [height * 2, width + 1]}", "[x.size(2) * 2, x.size(3) + 1]"),
        ("adaptive_avgpool: {size: [height // 2, 3]}", "{size: [height // 2, 3]}", "[x.size(2) // 2, 3]"),
        ("reshape: {shape: [3, height * width]}", "reshape: [3, -1]", "x.reshape(x.size(0), 3, -1)"),
        ("slice: {stop: height - 1, axis: height}", "{stop: -1, axis: height}", "x[:, :, :-1]"),
        ("slice: {stop: height // 2, axis: height}", "stop: height // 2}", "x[:, :, : x.size(2) // 2]"),
        ("maxpool: {kernel: [height, width]}", "global_maxpool: {keepdims: true}", "nn.AdaptiveMaxPool2d(1)"),
    ],
)  # fmt: skip
def test_a_derived_size_stays_derived(step, in_spec, in_code):
    spec = converted("spec", DOWN, step)
    code = converted("pytorch", DOWN, step)
    assert in_spec in spec
    assert in_code in code
    assert "fixed_size" not in spec
    assert "check_size" not in code


@pytest.mark.parametrize("step", ["relu: {if: height < 20}", "divide: {by: height}", "pad: height % 2"])
def test_without_a_formula_the_size_is_fixed(step):
    assert "\nfixed_size: true" in converted("spec", step)
    assert "check_size(x, (3, 16, 20))" in converted("pytorch", step)


def test_a_fixed_size_is_kept():
    assert "check_size(x, (3, 16, 20))" in converted("pytorch", "relu", top="fixed_size: true")


def test_a_block_is_passed_the_tensor_that_it_measures():
    top = "blocks: {up(like): [upsample: {size: [like.height, like.width]}, conv: {filters: 3, kernel: 1}]}"
    steps = ["relu: {name: first}", DOWN, "up: first", DOWN, "up: input"]
    assert "upsample: {size: [skip.height, skip.width]}" in converted("spec", *steps, top=top)
    assert "F.interpolate(x, skip.shape[2:])" in converted("pytorch", *steps, top=top)


def test_a_measured_step_gets_a_name_that_an_expression_can_hold():
    top = "blocks: {stem: [conv: {filters: 3, kernel: 1, name: out}]}"
    steps = ["stem: {name: a}", DOWN, "upsample: {size: [a.out.height, a.out.width]}"]
    assert "[a.height, a.width]" in converted("spec", *steps, top=top)
