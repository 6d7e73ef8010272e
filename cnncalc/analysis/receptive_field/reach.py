"""What is known of the input pixels that reach one node, and the field that is reported for it."""

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from .patterns import FieldPattern

if TYPE_CHECKING:
    from .parts import Part

AxisPatterns = tuple[FieldPattern, ...]


class ReceptiveField(NamedTuple):
    """The receptive field of one layer's units, for each spatial axis of the network's input."""

    size: tuple[int, ...] | None = None  # None if it is unknown, or if only global layers feed the units
    stride: tuple[int | Fraction, ...] | None = None  # input pixels from one unit to the next
    has_global_path: bool = False  # a global layer feeds the units too, which `size` leaves out
    is_unknown: bool = False  # a path cannot be followed


class Reach:
    """The paths from the input to one node's units, for each spatial axis of the input.

    A feature map whose axes are those of the input has `patterns`. Any other tensor has `parts`. Both are empty where
    no path is left, and where the paths are unknown.
    """

    __slots__ = ("has_global_path", "is_unknown", "parts", "patterns")

    def __init__(
        self,
        patterns: tuple[AxisPatterns, ...] = (),
        parts: tuple[tuple["Part", ...], ...] = (),
        has_global_path: bool = False,
        is_unknown: bool = False,
    ) -> None:
        self.patterns = patterns
        self.parts = parts
        self.has_global_path = has_global_path
        self.is_unknown = is_unknown

    @property
    def has_local_path(self) -> bool:
        """Whether the input reaches the node other than through a global layer, or may do so."""
        return bool(self.patterns or self.parts or self.is_unknown)


ONLY_GLOBAL = Reach(has_global_path=True)
