"""A request keeps each shape as the user wrote it, for the readers that settle the axes themselves."""

import pytest

from cnncalc.core.blueprint import Blueprint
from cnncalc.core.request import WrittenShape
from cnncalc.sources.broken import BrokenBlueprint
from cnncalc.sources.inputs import with_overrides


def source(layout=None, settles_axes=False):
    blueprint = Blueprint()
    blueprint.source = "model"
    blueprint.layout = layout
    blueprint.settles_axes = settles_axes
    return blueprint


@pytest.mark.parametrize(
    ("text", "layout", "source_layout", "written"),
    [
        ("3x8x9", None, None, WrittenShape((3, 8, 9), order_is_stated=False)),
        ("8x9x3", None, "HWC", WrittenShape((8, 9, 3), order_is_stated=False)),
        ("4x8x9x3", "NHWC", None, WrittenShape((8, 9, 3), order_is_stated=True, has_batch_size=True)),
        ("{height: 8, width: 9, channels: 3}", None, None, WrittenShape((3, 8, 9), order_is_stated=True)),
    ],
)
def test_a_shape_is_kept_both_ways(text, layout, source_layout, written):
    _, request = with_overrides(source(source_layout), {0: text}, {}, layout)
    assert request.input_shape("x", 0) == (3, 8, 9)
    assert request.written_shape("x", 0) == written
    assert request.with_inputs({0: (3, 4, 4)}).written_shape("x", 0) is None


def test_only_a_source_that_settles_axes_gets_an_ambiguous_shape():
    blueprint, _ = with_overrides(source(), {0: "1x3x8x9"}, {})
    assert isinstance(blueprint, BrokenBlueprint)
    _, request = with_overrides(source(settles_axes=True), {0: "1x3x8x9"}, {})
    assert request.inputs == {0: (1, 3, 8, 9)}
    assert "a batch of 1" in request.written[0].ambiguity.message
