"""The constructor of layers, and the one form that it keeps options in."""

import math
import struct
from fractions import Fraction

import pytest

from cnncalc.core.options import exact_number, one_or_per_axis, padding_from_pairs
from cnncalc.layers.convolution import Conv
from cnncalc.layers.joins import Add, Concat
from cnncalc.layers.norm import BatchNorm
from cnncalc.layers.pooling import AvgPool
from cnncalc.layers.resampling import Upsample
from cnncalc.layers.reshaping import Pad


def as_float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="fliters"):
        Conv(fliters=3, kernel=3)


def test_a_missing_option_is_refused():
    with pytest.raises(TypeError, match="kernel"):
        Conv(filters=3)


@pytest.mark.parametrize(
    ("layer", "settings"),
    [
        (Conv(filters=1, kernel=[3, 3], bias=1), {"filters": 1, "kernel": (3, 3)}),
        (Pad(padding=[[1, 1], [0, 1]], mode="EDGE"), {"padding": (1, (0, 1)), "mode": "replicate"}),
        (Concat(axis=0), {}),
        (BatchNorm(eps=as_float32(1e-5), momentum=0.1), {}),
        (BatchNorm(momentum=None), {"momentum": None}),
        (Upsample(scale=[2.0, 0.5], align_corners=None), {"scale": (2, Fraction(1, 2))}),
        (AvgPool(kernel=2, count_include_pad=False), {"kernel": 2}),
        (AvgPool(kernel=3, padding=1, count_include_pad=True), {"kernel": 3, "padding": 1}),
    ],
)
def test_options_are_normalised(layer, settings):
    assert layer.settings() == settings
    assert layer.replace().settings() == settings


def test_internal_options_are_not_in_the_language():
    assert "broadcast" not in Add.options
    assert Add(broadcast=False).settings() == {"broadcast": False}


@pytest.mark.parametrize("typed", ["0.1", "1e-5", "1.001e-5", "1e-12", "1/6", "1/255", "-3"])
def test_a_float_becomes_the_number_that_was_typed(typed):
    number = Fraction(typed)
    assert exact_number(float(number)) == number
    assert exact_number(as_float32(float(number))) == number


@pytest.mark.parametrize("number", [math.pi, -math.inf, 1e300, 1e-300])
def test_any_other_float_keeps_its_value(number):
    assert float(exact_number(number)) == number


def test_one_value_stands_for_axes_that_agree():
    assert one_or_per_axis([3, 3]) == 3
    assert one_or_per_axis([3, 5]) == (3, 5)


@pytest.mark.parametrize(
    ("pairs", "padding"),
    [([(1, 1), (1, 1)], 1), ([(1, 1), (2, 2)], (1, 2)), ([(0, 1), (0, 1)], ((0, 1), (0, 1))), ([(0, 1)], ((0, 1),))],
)
def test_padding_from_pairs(pairs, padding):
    assert padding_from_pairs(pairs) == padding
