"""The join without broadcasting, which only importers make."""

import pytest

from cnncalc.core.errors import ShapeError
from cnncalc.layers.joins import Add


def test_equal_shapes_need_no_broadcasting():
    assert Add(broadcast=False).infer((4, 6, 6), (4, 6, 6)).shape == (4, 6, 6)


@pytest.mark.parametrize(("other", "reason"), [((4, 1, 6), "height 6 against 1"), ((4,), "3 axes against 1")])
def test_other_shapes_are_an_error_without_broadcasting(other, reason):
    assert Add().infer((4, 6, 6), other).shape == (4, 6, 6)
    with pytest.raises(ShapeError, match=reason):
        Add(broadcast=False).infer((4, 6, 6), other)
