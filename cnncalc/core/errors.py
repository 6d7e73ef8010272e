"""The exceptions that readers and layers raise. Inner code says what is wrong, and the builder adds where."""

from .codes import Code
from .diagnostics import Diagnostic
from .fixes import Fix
from .shapes import Shape
from .spans import Span


class SourceError(Exception):
    """Something is wrong with the user's spec or model."""

    suggestion: Fix | None = None  # a change that the reader has in mind, which the search for repairs checks

    def __init__(self, code: Code, message: str, hint: str | None = None, at: Span | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.at = at

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, self.message, self.hint, self.at)

    def diagnostic(self, at: Span | None = None) -> Diagnostic:
        """Converts the error to a diagnostic. `at` is used if the error has no span of its own."""
        fixes = (self.suggestion,) if self.suggestion else ()
        return Diagnostic(self.code, self.message, self.hint, self.at or at, fixes=fixes)


class UsageError(SourceError):
    """Something is wrong with the command or the arguments, and not with the source. The exit status is 2."""


class NoSuchNameError(UsageError):
    """Python code does not define the name that the user gave for its model."""


class ShapeError(Exception):
    """A layer cannot take the shapes of its inputs.

    The texts are templates, since a layer knows neither names nor the axis order: `{layer}` is the layer, `{0}` and
    `{1}` are its inputs' shapes, and `{names[0]}` is the first input's name. `{shapes[0]}` is the first of `shapes`.
    """

    def __init__(
        self,
        code: Code,
        message: str,
        hint: str | None = None,
        option: str | None = None,
        shapes: tuple[Shape, ...] = (),
        right_value: int | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.option = option  # that the error is about
        self.shapes = shapes
        self.right_value = right_value  # of that option, where the input settles it


class LimitError(Exception):
    """The source is past one of the stated limits.

    It is not a `SourceError`, so that code which reports an error and carries on lets it end the build.
    """

    def __init__(self, message: str, at: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.at = at


class TooManyErrors(Exception):
    """There are more errors than will be shown, so the build ends."""


class AlreadyReported(BaseException):
    """The work at hand depends on something whose error has been reported, and is abandoned without another.

    It is not an `Exception`, so that it passes through the `except Exception` of a model that is being run.
    """
