"""Fixes for the formats whose options differ from those of the spec language."""

from ..core.fixes import Change, UseInput
from ..core.wording import Wording


class InputOnlyWording(Wording):
    """Offers another input size, and no other fix.

    The other changes set options of the spec language, such as `crop: true`, which these formats do not have.
    """

    def describe(self, change: Change) -> str | None:
        if isinstance(change, UseInput):
            return super().describe(change)
        return None
