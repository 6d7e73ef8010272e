"""The forms of a step, its name, its defaults, and its norm and activation."""

import pytest
from support import flow, good, output_of


def names(report):
    return [layer.name for layer in report.layers]


def test_the_forms_of_a_step_agree():
    forms = ["dense: 4", "Dense: {Units: 4}", "{type: dense, units: 4}", "{units: '4', TYPE: FC}"]
    assert {good(flow(9, form)).totals.params for form in forms} == {40}


def test_norm_and_activation_are_rows_and_the_name_means_the_last():
    report = good(flow("3x8x8", "conv: {name: a, filters: 3, kernel: 1, activation: relu, norm: layer}", "add: a"))
    assert names(report) == ["a", "a.norm", "a.activation", "add1"]
    assert report.layers[-1].inputs == ("a.activation", "a.activation")
    assert report.layers[0].params == 12


def test_numbered_names_avoid_given_ones():
    report = good(flow(4, "relu", "relu: {name: relu1}", "relu6", "relu: {repeat: 2}"))
    assert names(report) == ["relu2", "relu1", "relu6_1", "relu4.0", "relu4.1"]


def test_row_names_stay_unique():
    report = good(flow(4, "b: {name: x}", "relu: {name: x.y}", top="blocks: {b: [relu: {name: y}]}"))
    assert names(report) == ["x.y", "x.y#2"]


@pytest.mark.parametrize("name", ["3a", "C1", "enc-1", "my layer", "1", "a.b", "卷积", "in", "4e", "relu"])
def test_any_text_names_a_step(name):
    blocks = "blocks: {join(other): [concat: other]}"
    steps = [
        f"dense: {{name: {name}, units: 3}}",
        "dense: 5",
        f"concat: {name}",
        f"join: {name}",
        f"concat: {{from: {name}, with: concat1_}}",
    ]
    steps[3] = f"join: {{name: concat1_, other: {name}}}"
    assert output_of(flow(4, *steps, top=blocks)) == (14,)


def test_pytorch_puts_the_size_first():
    assert output_of(flow("3x8x8", "UpsamplingNearest2d: 3")) == (3, 3, 3)


def test_a_step_named_like_a_decimal_can_be_an_argument():
    assert output_of(flow(3, "relu: {name: 1.10}", "join: 1.10", top="blocks: {join(skip): [concat: skip]}")) == (6,)
