"""A layer keeps all that defines the function of its operator."""

from fractions import Fraction
from math import inf

import pytest
import torch
import torch.nn.functional as F
from support.torch_modules import IMAGE, TOKENS, Lambda, read_module
from torch import nn

from cnncalc.layers.imported.functions import Function

pytestmark = pytest.mark.filterwarnings("ignore")


MEANS = (Fraction("0.485"), Fraction("0.456"), Fraction("0.406"))


def last_node(forward):
    """Gives the last node of a function of an image, or of a module."""
    return read_module(Lambda(lambda self, x: self.inner(x), inner=forward), IMAGE).network.nodes[-1]


def constants_of(node):
    return {constant.position: constant.values for constant in node.layer.constants}


@pytest.mark.parametrize(
    ("forward", "function", "constants", "arguments"),
    [
        (lambda x: x * 0.2, Function.MULTIPLY, {1: (Fraction(1, 5),)}, {}),
        (lambda x: 1 - x, Function.SUBTRACT, {0: (1,)}, {}),
        (lambda x: 2**x, Function.POW, {0: (2,)}, {}),
        (lambda x: torch.add(x, x, alpha=2), Function.ADD, {}, {"alpha": 2}),
        (lambda x: x.div(2, rounding_mode="floor"), Function.DIVIDE, {1: (2,)}, {"rounding_mode": "floor"}),
        (lambda x: x.clamp(max=6), Function.CLAMP, {1: (-inf,), 2: (6,)}, {}),
        (lambda x: x.clamp_min(1), Function.CLAMP, {1: (1,), 2: (inf,)}, {}),
        (lambda x: torch.where(x > 0, x, 3.0), Function.WHERE, {2: (3,)}, {}),
        (lambda x: x.masked_fill(x > 0, -inf), Function.MASKED_FILL, {2: (-inf,)}, {}),
        (lambda x: ~(x > 0), Function.LOGICAL_NOT, {}, {}),
        (lambda x: x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), Function.SUBTRACT, {1: MEANS}, {}),
        (lambda x: x / torch.tensor(4.0).sqrt(), Function.DIVIDE, {1: (2,)}, {}),
        (lambda x: (x * 255).long().float(), Function.TRUNC, {}, {}),
        (lambda x: x.norm(1, dim=1), Function.NORM, {}, {"order": 1}),
        (lambda x: x.var(1, unbiased=False), Function.VAR, {}, {"correction": 0}),
        (lambda x: x.std(1), Function.STD, {}, {"correction": 1}),
        (lambda x: x.max(1).indices, Function.ARGMAX, {}, {}),
        (lambda x: x.roll((1, -2), (2, 3)), Function.ROLL, {}, {"shifts": (1, -2)}),
        (lambda x: x.repeat(1, 1, 2, 1), Function.TILE, {}, {"repeats": (2,)}),
        (lambda x: x.repeat_interleave(2, 2), Function.REPEAT, {}, {"repeats": (2,)}),
        (lambda x: x.tril(1), "tril", {}, {"diagonal": 1}),
    ],
)
def test_a_function_keeps_its_constants_and_arguments(forward, function, constants, arguments):
    node = last_node(forward)
    assert (node.layer.function, constants_of(node), dict(node.layer.arguments)) == (function, constants, arguments)


@pytest.mark.parametrize(
    ("module", "options"),
    [
        (nn.ELU(0.5), {"alpha": Fraction(1, 2)}),
        (nn.GELU("tanh"), {"approximate": "tanh"}),
        (nn.Hardtanh(-2, 3), {"min_val": -2, "max_val": 3}),
        (nn.ReLU6(), {"type": "relu6"}),
        (nn.Softplus(2, 10), {"beta": 2, "threshold": 10}),
        (nn.Dropout2d(0.25), {"rate": Fraction(1, 4), "variant": "channels"}),
        (nn.BatchNorm2d(3, eps=1e-3, momentum=None), {"eps": Fraction(1, 1000), "momentum": None}),
        (nn.GroupNorm(1, 3, eps=1e-3), {"eps": Fraction(1, 1000)}),
        (nn.LayerNorm(8, eps=1e-3), {"eps": Fraction(1, 1000)}),
        (nn.LocalResponseNorm(3, 0.5, 2, 4), {"alpha": Fraction(1, 2), "beta": 2, "k": 4}),
        (nn.AvgPool2d(3, 1, 1, False, False, 2), {"count_include_pad": False, "divisor_override": 2}),
        (nn.ConstantPad2d(1, 7), {"mode": "constant", "value": 7}),
        (nn.ReplicationPad2d(1), {"mode": "replicate"}),
        (nn.Upsample(scale_factor=2, mode="bicubic", align_corners=True), {"mode": "bicubic", "align_corners": True}),
        (nn.Upsample(size=4, mode="nearest-exact"), {"mode": "nearest_exact"}),
        (lambda x: F.interpolate(x, 4, mode="bilinear", antialias=True), {"antialias": True}),
        (lambda x: F.scaled_dot_product_attention(x, x, x, is_causal=True, scale=2), {"causal": True, "scale": 2}),
    ],
)
def test_a_layer_keeps_its_options(module, options):
    layer = last_node(module).layer
    assert {name: getattr(layer, name) for name in options} == options


def test_a_recurrent_layer_keeps_its_activation():
    nodes = read_module(nn.RNN(8, 4, nonlinearity="relu", batch_first=True), TOKENS).network.nodes
    assert [node.layer.state_activation for node in nodes if node.macs] == ["relu"]


NORMALISING_MODEL = """\
import torch


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]))

    def forward(self, x):
        return x - self.mean[:, None, None]
"""


def test_a_small_buffer_keeps_its_values(write, tmp_path):
    write("model.py", NORMALISING_MODEL)
    report = read_module(f"{tmp_path / 'model.py'}:Net", IMAGE)
    assert constants_of(report.network.nodes[-1]) == {1: MEANS}


def changed_through_a_view(x):
    factors = torch.ones(8)
    factors[0] = 2
    return x * factors


@pytest.mark.parametrize("forward", [lambda x: x + torch.randn(8) * 2, changed_through_a_view])
def test_values_that_may_be_others_are_not_known(forward):
    assert constants_of(last_node(forward)) == {1: None}


@pytest.mark.parametrize(
    ("forward", "dtype"),
    [
        (lambda x: x.half().relu(), "float16"),
        (lambda x: x > 0, "bool"),
        (lambda x: (x > 0).float() * 2, "float32"),
        (lambda x: x.argmax(1), "int64"),
        (lambda x: torch.fft.rfft2(x), "complex64"),
    ],
)
def test_a_node_has_the_real_dtype(forward, dtype):
    assert last_node(forward).dtype == dtype
