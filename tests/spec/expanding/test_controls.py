"""`from`, `repeat`, `first` and `if`."""

import pytest
from support import errors_of, flow, good, output_of


def names(report):
    return [layer.name for layer in report.layers]


def test_from_applies_to_the_first_repeat_only():
    report = good(flow(4, "dense: {name: a, units: 2}", "dense: {from: input, units: 3, repeat: 2}", "concat: a"))
    assert [layer.params for layer in report.layers] == [10, 15, 12, 0]


@pytest.mark.parametrize("control", ["if: false", "if: no", "repeat: 0", "if: channels > 4"])
def test_a_step_left_out_passes_on_the_previous_output_whatever_from_says(control):
    assert output_of(flow(4, "dense: 7", f"dense: {{name: b, units: 1, from: input, {control}}}", "concat: b")) == (14,)


def test_a_step_left_out_needs_no_valid_from():
    text = flow(4, "b", top="blocks:\n  b(skip=none): [add: {from: missing, with: skip, if: skip != none}]")
    assert good(text).layers == []


def test_index_is_the_nearest_repeat_through_calls():
    blocks = "blocks:\n  inner: [dense: index + 1]\n  outer: [inner, dense: {units: 10 + index, repeat: 2}]"
    report = good(flow(4, "outer: {repeat: 2}", top=blocks))
    assert [layer.shape[0] for layer in report.layers] == [1, 10, 11, 2, 10, 11]


def test_first_replaces_options_once():
    step = "conv: {filters: 4, kernel: 1, repeat: 3, first: {stride: 2, out_channels: 8, activation: relu}}"
    assert [layer.shape for layer in good(flow("3x8x8", step)).layers] == [(8, 4, 4), (8, 4, 4), (4, 4, 4), (4, 4, 4)]


def test_if_is_asked_at_each_repeat():
    assert names(good(flow(4, "relu: {name: r, repeat: 4, if: index % 2}"))) == ["r.1", "r.3"]


def test_every_repeats_output_can_be_joined():
    assert output_of(flow(4, "dense: {name: m, units: index + 1, repeat: 3}", "concat: {from: input, with: m.*}")) == (
        10,
    )


@pytest.mark.parametrize(
    ("joined", "channels"), [("stack.*.skip", 1 + 2 + 3), ("stack.0.skip", 1), ("stack.skip", 3), ("stack.1", 20)]
)
def test_steps_inside_repeats(joined, channels):
    blocks = "blocks: {unit: [dense: {name: skip, units: index + 1}, dense: 10 * (index + 1)]}"
    assert output_of(flow(4, "unit: {name: stack, repeat: 3}", f"concat: {joined}", top=blocks)) == (30 + channels,)
    assert errors_of(flow(4, "unit: {name: stack, repeat: 3}", "concat: stack.*.skp", top=blocks))[0].hint.endswith(
        "'skip'?"
    )
