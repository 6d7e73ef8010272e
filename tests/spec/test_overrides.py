"""What reaches a step from elsewhere: variables through includes, defaults, `first` and the network's layout."""

from itertools import permutations

import pytest
from support import errors_of, flow, good, output_of

from cnncalc import SpecError, analyze


@pytest.mark.parametrize("order", list(permutations("abc")))
def test_a_file_that_two_include_has_the_variables_of_each(write, order):
    write("a.yaml", "{vars: {w: 4, twice: 2 * w}, blocks: {A: [dense: twice]}}")
    write("b.yaml", "{include: a.yaml, vars: {w: 5}, blocks: {B: [A]}}")
    write("c.yaml", "{include: a.yaml, blocks: {C: [A]}}")
    path = write("net.yaml", flow(3, "A", "B", "C", top=f"include: [{', '.join(f'{name}.yaml' for name in order)}]"))
    assert [layer.shape for layer in analyze(path).layers] == [(8,), (10,), (8,)]
    assert [layer.shape for layer in analyze(path, variables={"w": 1}).layers] == [(2,)] * 3


def test_a_spelling_in_an_included_file_follows_the_network(write):
    write("lib.yaml", "blocks: {mix: [Dense: 4], bend: [PReLU]}")
    top = "layout: LC\ninclude: lib.yaml"
    assert analyze(write("net.yaml", flow("10x6", "mix", top=top))).totals.params == (6 + 1) * 4
    with pytest.raises(SpecError, match="60 in Keras"):
        analyze(write("net.yaml", flow("10x6", "bend", top=top)))


def test_depthwise_and_plain_convolutions_have_their_own_defaults():
    top = "defaults: {DepthwiseConv2D: {use_bias: false}, Conv2D: {strides: 2}}"
    layers = good(flow("3x9x9", "DepthwiseConv2D: 3", "Conv2D: {filters: 4, kernel_size: 1}", top=top)).layers
    assert [(each.shape, each.params) for each in layers] == [((3, 7, 7), 27), ((4, 4, 4), 16)]


def test_a_size_replaces_a_default_scale():
    assert output_of(flow("3x8x8", "upsample: {size: 5}", top="defaults: {upsample: {scale: 2}}")) == (3, 5, 5)
    assert output_of(flow("3x8x8", "upsample: {scale: 2, repeat: 2, first: {size: 5}}")) == (3, 10, 10)


def test_pytorch_puts_the_size_first():
    assert output_of(flow("3x8x8", "UpsamplingNearest2d: 3")) == (3, 3, 3)


def test_expect_sees_the_last_of_its_own_repeats():
    assert output_of(flow(3, "dense: {units: index + 1, repeat: 2, expect: {output: index + 1}}")) == (2,)


def test_a_step_named_like_a_decimal_can_be_an_argument():
    assert output_of(flow(3, "relu: {name: 1.10}", "join: 1.10", top="blocks: {join(skip): [concat: skip]}")) == (6,)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (flow(3, "theirs", top="include: nowhere.yaml"), "bad-include"),
        (flow(3, "b", top="blocks: {'b(n': [relu]}"), "structure"),
        (flow(3, "b", top="block: {b: [relu]}"), "unknown-key"),
        (flow(3, "dense: {nam: a, units: 2}", "add: a"), "unknown-option"),
        (flow(3, "dense: 1 + ceil(0.5**200)"), "limit"),
    ],
)
def test_one_fault_gives_one_error(text, code):
    assert [each.code for each in errors_of(text)] == [code]
