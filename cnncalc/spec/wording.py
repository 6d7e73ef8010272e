"""Fixes in the words of the spec language."""

from ..core.fixes import Change, ProjectShortcut
from ..core.shapes import format_per_axis
from ..core.wording import Wording


class SpecWording(Wording):
    def describe(self, change: Change) -> str | None:
        if not isinstance(change, ProjectShortcut):
            return super().describe(change)
        options = f"filters: {change.filters}, kernel: 1"
        if max(change.stride) > 1:
            options += f", stride: {format_per_axis(change.stride)}"
        return f"project {change.shortcut} with a 1×1 convolution: via: [conv: {{{options}}}]"
