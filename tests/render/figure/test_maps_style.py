"""Tensors drawn to their shapes."""

import pytest
from support import report_of
from support.figures import svg_labels
from support.specimens import SOUND, VOLUME

from cnncalc.render.figure import figure
from cnncalc.render.figure.icons import icons_for


@pytest.mark.parametrize(
    ("spec", "expected"),
    [(SOUND, {"kernel 80", "32×996", "dilation 2"}), (VOLUME, {"conv 1×3×3", "32×15×31×31"})],
)
def test_other_ranks(spec, expected):
    assert expected <= set(svg_labels(figure(report_of(spec), "maps")))


def test_maps_are_to_scale():
    icons = icons_for([(6, 28, 28), (16, 14, 7)])
    large = icons[6, 28, 28]
    small = icons[16, 14, 7]
    assert (large.sheets, small.sheets) == (6, 16)
    assert large.front_map.height / small.front_map.height == pytest.approx(2)
    small_width, _ = small.front_map.top_edge
    assert small.front_map.height / small_width == pytest.approx(2)
