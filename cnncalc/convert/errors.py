"""How a conversion is refused."""

from collections.abc import Iterable, Sequence

from ..core.diagnostics import Diagnostic

_MOST_ERRORS = 10


class ConversionError(Exception):
    """The target cannot express some of the network, so nothing is written."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.diagnostics = diagnostics


def raise_if_any(errors: Iterable[Diagnostic]) -> None:
    """Raises a `ConversionError` with the first error of each kind. Errors with the same hint are of one kind."""
    first_by_hint: dict[str | None, Diagnostic] = {}
    for error in errors:
        first_by_hint.setdefault(error.hint, error)
    if first_by_hint:
        raise ConversionError(list(first_by_hint.values())[:_MOST_ERRORS])
