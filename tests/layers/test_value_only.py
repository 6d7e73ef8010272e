"""Options that change a layer's values but none of its figures, as a spec gives them."""

import math
from fractions import Fraction

import pytest
from support import errors_of, flow, good

INPUT = "4x6x6"


def layer_of(step, input=INPUT):
    return good(flow(input, step)).network.nodes[0].layer


@pytest.mark.parametrize(
    ("step", "settings"),
    [
        ("batchnorm: {epsilon: 1e-3, momentum: None}", {"eps": Fraction("1e-3"), "momentum": None}),
        ("batchnorm: {eps: 1e-5, epsilon: 1e-5}", {}),
        ("BatchNormalization", {"eps": Fraction("1e-3"), "momentum": Fraction("0.01")}),
        ("BatchNormalization: {momentum: 0.9, epsilon: 1e-5}", {}),
        ("LayerNormalization", {"eps": Fraction("1e-3")}),
        ("pad: {padding: 1, value: -inf}", {"padding": 1, "value": -math.inf}),
        ("pad: {padding: 1, mode: Reflect}", {"padding": 1, "mode": "reflect"}),
        ("ReplicationPad2d: 1", {"padding": 1, "mode": "replicate"}),
        ("gelu: {approximate: true}", {"approximate": "tanh"}),
        ("gelu: {approximate: 'none'}", {}),
        ("relu: {max_value: 6, inplace: true}", {"max_value": 6}),
        ("hardtanh: {min_val: 0, max_value: 2}", {"min_val": 0, "max_val": 2}),
        ("Rescaling: {scale: 1/255, offset: [0, 1, 2, 3]}", {"scale": Fraction(1, 255), "offset": (0, 1, 2, 3)}),
        ("softmax: {dim: 1}", {}),
        ("softmax: {dim: -1}", {"axis": "width"}),
        ("softmax: {dim: height}", {"axis": "height"}),
        ("Dropout2d", {"variant": "channels"}),
        ("UpsamplingBilinear2d: 9", {"size": 9, "mode": "bilinear", "align_corners": True}),
        ("upsample: {scale: 2, mode: nearest-exact}", {"scale": 2, "mode": "nearest_exact"}),
    ],
)
def test_a_value_that_is_understood_is_kept(step, settings):
    assert layer_of(step).settings() == settings


@pytest.mark.parametrize(
    ("type", "options", "name"),
    [
        ("batchnorm", "eps: tiny", "eps"),
        ("batchnorm", "eps: [1, 2]", "eps"),
        ("batchnorm", "eps: {a: b}", "eps"),
        ("batchnorm", "eps: 1 / 0", "eps"),
        ("batchnorm", "eps: $$", "eps"),
        ("batchnorm", "eps: 1e-3, epsilon: 1e-5", "eps"),
        ("batchnorm", "momentum: 7", "momentum"),
        ("layernorm", "momentum: 0.1", "momentum"),
        ("relu", "alpha: 0.1", "alpha"),
        ("gelu", "approximate: roughly", "approximate"),
        ("softmax", "dim: 0", "dim"),
        ("softmax", "dim: 9", "dim"),
        ("softmax", "dim: length", "dim"),
        ("softmax", "dim: 2, axis: channels", "dim"),
    ],
)
def test_any_other_value_is_listed_and_changes_no_figure(type, options, name):
    report = good(flow(INPUT, f"{type}: {{{options}}}"))
    assert list(dict(report.network.nodes[0].layer.not_understood)) == [name]
    assert report.totals == good(flow(INPUT, type)).totals


def test_dropout_of_a_keras_lstm_is_that_of_its_input():
    assert layer_of("LSTM: {units: 3, dropout: 0.5}", "{channels: 4, length: 6}").input_dropout == Fraction(1, 2)
    assert layer_of("lstm: {units: 3, dropout: 0.5}", "{channels: 4, length: 6}").dropout == Fraction(1, 2)


@pytest.mark.parametrize(
    ("options", "counts"),
    [("padding: 1", True), ("padding: same", False), ("padding: same, count_include_pad: true", True)],
)
def test_whether_a_mean_counts_the_padding(options, counts):
    assert layer_of(f"avgpool: {{kernel: 3, {options}}}").counts_padding == counts


@pytest.mark.parametrize("step", ["elu: 2", "add: {with: input, broadcast: false}", "relu: {not_understood: 1}"])
def test_neither_a_main_option_nor_an_internal_one_is_accepted(step):
    (error,) = errors_of(flow(INPUT, step))
    assert error.code == "unknown-option"
