"""Layers keep the constants that define their values. The defaults are those of caffe.proto."""

from fractions import Fraction

import pytest
from support.caffe_files import INPUT, build_prototxt, layer


@pytest.mark.parametrize(
    ("text", "type", "options"),
    [
        (layer("ReLU", "relu_param { negative_slope: 1e-1 }"), "leaky_relu", {"slope": Fraction("0.1")}),
        (layer("ELU", "elu_param { alpha: 2.f }"), "elu", {"alpha": 2}),
        (layer("Swish"), "silu", {}),
        (layer("Swish", "swish_param { beta: 2 }"), "scaled_silu", {"beta": 2}),
        (layer("Exp", "exp_param { base: -1 }"), "exp", {}),
        (layer("Exp", "exp_param { base: 2 shift: 1 }"), "scaled_exp", {"base": 2, "scale": 1, "shift": 1}),
        (layer("Log", "log_param { scale: 3 }"), "log", {"base": None, "scale": 3}),
        (layer("Power", "power_param { power: 2 shift: -1 }"), "power", {"power": 2, "scale": 1, "shift": -1}),
        (layer("Threshold", "threshold_param { threshold: 3 }"), "threshold", {"threshold": 3}),
        (layer("Clip", "clip_param { min: -1 max: 6 }"), "clip", {"minimum": -1, "maximum": 6}),
        (layer("Dropout", "dropout_param { dropout_ratio: 0.4 }"), "dropout", {"rate": Fraction("0.4")}),
        (layer("LRN"), "lrn", {"size": 5, "alpha": 1, "beta": Fraction("0.75"), "k": 1}),
        (layer("LRN", "lrn_param { local_size: 3 alpha: 0.0001 k: 2 }"), "lrn", {"alpha": Fraction("1e-4"), "k": 2}),
        (layer("LRN", "lrn_param { norm_region: WITHIN_CHANNEL }"), "lrn", {"within_channel": True}),
        (layer("MVN", "mvn_param { across_channels: true }"), "mvn", {"across_channels": True}),
        (layer("Normalize", "norm_param { across_spatial: false }"), "l2norm", {"across_spatial": False}),
        (
            layer("BatchNorm", "batch_norm_param { eps: 0.001 moving_average_fraction: 0.9 }"),
            "batchnorm",
            {"eps": Fraction("0.001"), "momentum": Fraction("0.1")},
        ),
        (layer("Eltwise", "eltwise_param { coeff: [1.0, 1] }", "x x"), "add", {}),
        (layer("Eltwise", "eltwise_param { coeff: [1, -1.0] }", "x x"), "subtract", {}),
        (layer("Eltwise", "eltwise_param { coeff: [1, 2] }", "x x"), "weighted_sum", {"coefficients": (1, 2)}),
    ],
)
def test_a_layer_keeps_its_constants(text, type, options):
    (node,) = build_prototxt(INPUT + text).nodes
    assert (node.layer.type, node.layer.not_understood) == (type, ())
    assert {name: getattr(node.layer, name) for name in options} == options


@pytest.mark.parametrize(
    ("text", "not_understood"),
    [
        (layer("ReLU", "relu_param { negativ_slope: 0.1 engine: CAFFE }"), ("negativ_slope", "0.1")),
        (layer("ELU", "elu_param { alpha: big }"), ("alpha", "big")),
        (layer("Dropout", "dropout_param { dropout_ratio: 2 }"), ("dropout_ratio", "2")),
        (layer("Pooling", "pooling_param { pool: STOCHASTIC kernel_size: 2 }"), ("pool", "STOCHASTIC")),
    ],
)
def test_a_constant_that_cannot_be_read_is_kept_and_is_no_error(text, not_understood):
    network = build_prototxt(INPUT + text)
    assert network.complete
    assert network.nodes[0].layer.not_understood == (not_understood,)
