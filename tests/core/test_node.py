"""Reading a size during a build records it."""

import pytest
from support.builders import new_builder

from cnncalc.layers.convolution import Conv


@pytest.mark.parametrize(
    ("read", "axes"),
    [
        (lambda node: node.shape, {0, 1, 2}),
        (lambda node: node.size(0), {0}),
        (lambda node: node.size(-1), {2}),
        (lambda node: (node.rank, node.shape_text()), set()),
    ],
)
def test_size_dependencies(read, axes):
    builder = new_builder()
    image = builder.input("input", (3, 8, 8))
    conv = builder.add("conv", Conv(filters=2, kernel=3), [image])
    read(image)
    network = builder.finish({"output": conv})
    assert conv.shape == (2, 6, 6)  # after the build, so it is not recorded
    assert network.size_dependencies == {(image, axis) for axis in axes}
