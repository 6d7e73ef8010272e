"""Stand-ins for the layers of other formats that the spec language lacks. They can be counted, but not converted."""

from functools import cache
from types import new_class

from ..core.layer import POINTWISE, Layer, Outcome, Role
from ..core.options import option
from ..core.shapes import Shape, with_axis
from ..core.weights import WeightShape


class ForeignLayer(Layer):
    """A layer that works position by position, on inputs of one shape."""

    channels: int | None = option("count", "of its output, where they change", default=None, internal=True)
    weights: tuple[WeightShape, ...] = option("object", "those that it holds", default=(), internal=True)

    def infer(self, *shapes: Shape) -> Outcome:
        shape = shapes[0]
        if self.channels:
            shape = with_axis(shape, 0, self.channels)
        return Outcome(shape, self.weights, axis_maps=POINTWISE)


@cache
def foreign_layer_type(name: str, role: Role = "other") -> type[Layer]:
    """Declares a `ForeignLayer` that tables show under this name."""
    members = {"role": role, "storage": "in place"}
    keywords = {"type": name, "internal": True}
    return new_class("ForeignLayer", (ForeignLayer,), keywords, lambda body: body.update(members))
