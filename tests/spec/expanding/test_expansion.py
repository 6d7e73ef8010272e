"""Blocks, arguments, variables, joins, and several inputs and outputs."""

from support import flow, good, output_of

import cnncalc


def test_arguments_may_use_earlier_ones_and_the_tensor():
    text = flow(6, "b: 4", top="blocks:\n  b(wide, mid=max(1, wide // 2), out=channels): [dense: mid, dense: out]")
    assert [layer.shape for layer in good(text).layers] == [(2,), (6,)]


def test_an_argument_may_hold_a_type_a_block_a_keyword_or_an_axis():
    blocks = """blocks:
  twice: [relu, relu]
  b(kind, act, pad, along):
    - {type: kind, kernel: 3, stride: 1, padding: pad}
    - concat: {with: input, axis: along, activation: act}
"""
    report = good(flow("2x4x4", "b: {kind: maxpool, act: twice, pad: same, along: width}", top=blocks))
    assert [layer.type for layer in report.layers] == ["maxpool", "concat", "relu", "relu"]
    assert report.outputs[0].shape == (2, 4, 8)


def test_a_keyword_wins_over_a_variable_and_a_variable_over_a_step():
    steps = ["conv: {name: k, filters: 1, kernel: 1}", "conv: {filters: 1, kernel: k, padding: same}"]
    assert good(flow("1x8x8", *steps, top="vars: {same: 5, k: 3}")).layers[1][3:5] == ((1, 8, 8), 10)


def test_a_word_is_looked_up_where_it_was_written():
    blocks = "blocks:\n  b(skip): [dense: {name: a, units: 1}, concat: skip]"
    assert output_of(flow(4, "dense: {name: a, units: 7}", "b: a", top=blocks)) == (8,)


def test_via_starts_from_the_joined_tensors_own_axes():
    assert output_of(flow(4, "dense: 9", "concat: {with: input, via: [dense: 2 * channels]}")) == (17,)


def test_several_inputs_and_outputs():
    text = "inputs: {image: 3x4x4, extra: 5}\nlayers: [flatten: {name: f}, concat: {name: c, with: extra}]\noutputs: [c, f]"
    assert good(text + "\nexpect: {output: [53, 48]}").outputs == [("c", (53,)), ("f", (48,))]
    assert cnncalc.analyze({"inputs": {"a": 2, "b": 3}, "layers": [{"concat": "b"}]}, input={"b": 9}).outputs[
        0
    ].shape == (11,)


def test_variables_follow_an_override():
    text = flow("[3, size, size]", "conv: {filters: wide, kernel: 1}", top="vars: {size: 8, base: 2, wide: 2 * base}")
    assert good(text, base="5", size=6).outputs[0].shape == (10, 6, 6)
