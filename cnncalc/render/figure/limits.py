"""The error for a figure that would be too large to read."""

from ...core.codes import Code
from ...core.errors import UsageError


class TooLarge(UsageError):
    """A figure would have too many boxes, arrows or characters."""


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        message = f"the figure would have {count:,} {things}, and more than {limit:,} cannot be read"
        raise TooLarge(Code.USAGE, message, "fold it with a smaller --depth, or put its steps in blocks")
