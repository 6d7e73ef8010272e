"""Products that may have been meant as sizes, since people write `3*3` for 3×3.

`*` always multiplies. But such a product remembers its factors, through variables and arguments too, so that an option
that takes a size for each axis can refuse it.
"""

from collections.abc import Sequence
from itertools import pairwise

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import Shape

FACTORS_OF_AN_IMAGE = 3
# What tells apart the names of two axes, as in kh and kw.
_AXIS_MARKS = (
    ("h", "w"),
    ("height", "width"),
    ("rows", "cols"),
    ("rows", "columns"),
    ("y", "x"),
    ("0", "1"),
    ("1", "2"),
)


class Product(int):
    """The value of an expression that only multiplies whole numbers."""

    factors: Shape
    terms: Sequence[str]  # each factor as it was written

    @property
    def is_like_sizes(self) -> bool:
        return are_like_sizes(self.terms)

    @property
    def text(self) -> str:
        return "*".join(self.terms)

    @property
    def as_sizes(self) -> str:
        """Writes the factors as a spec writes sizes."""
        if all(term.isdigit() for term in self.terms):
            return "x".join(self.terms)
        return f"[{', '.join(self.terms)}]"

    def ambiguity(self, what: str, as_product: str, how_to_multiply: str) -> SourceError:
        """Makes the error that shows both readings. `as_product` says what the product would mean here."""
        sizes = "×".join(map(str, self.factors))
        message = f"{what} {self.text} could be the sizes {sizes}, or their product: {as_product}"
        hint = f"write {self.as_sizes} for the sizes, or {how_to_multiply} for the product"
        return SourceError(Code.AMBIGUOUS, message, hint)


def may_be_sizes(terms: Sequence[str]) -> bool:
    """Whether any option could take a product with these factors for sizes."""
    return len(terms) >= FACTORS_OF_AN_IMAGE or are_like_sizes(terms)


def are_like_sizes(terms: Sequence[str]) -> bool:
    """Whether factors read like the sizes of axes. `3*3`, `1*k`, `k*k` and `kh*kw` do, and `2*k` does not."""
    if all(term.isdigit() for term in terms) or "1" in terms:
        return True
    names = [term.lower() for term in terms if not term.isdigit()]
    return any(_name_two_axes(first, second) for first, second in pairwise(names))


def _name_two_axes(first: str, second: str) -> bool:
    if first == second:
        return True
    return any(first.replace(one, other) == second.replace(one, other) for one, other in _AXIS_MARKS)
