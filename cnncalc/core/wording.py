"""How hints and fixes are put to the users of one kind of source."""

from collections.abc import Collection, Sequence

from .diagnostics import BlockCall, Diagnostic
from .errors import ShapeError
from .fixes import Change, JoinOther, ProjectShortcut, SetOption, TextEdit, UseInput
from .layer import Layer
from .messages import listed
from .node import Node
from .shapes import format_per_axis, format_shape
from .spans import Span


class Wording:
    """Words that suit any source. A reader subclasses it to speak of its own format's options."""

    # Options of our layers that the source has no way to set. Only a spec's joins can crop their inputs.
    missing_options: Collection[str] = ("crop",)

    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        """Gives a hint to use in place of the layer's own, which speaks of the spec language. None keeps that one."""
        return None

    def hint_at_call(self, diagnostic: Diagnostic, call: BlockCall) -> str:
        """Gives the hint for an error in an internal file, which is shown at the user's call of the block."""
        return f"check the arguments of {call.block}"

    def describe(self, change: Change) -> str | None:
        """Puts a change into words. None if the source has no way to make it, so that it is not offered."""
        match change:
            case SetOption(option=option) if option in self.missing_options:
                return None
            case SetOption(layer, option, value):
                return f"give {layer} {option}: {format_option_value(value)}"
            case ProjectShortcut(shortcut, filters, stride):
                options = f"{filters} filters and stride {format_per_axis(stride)}"
                return f"project {shortcut} with a 1×1 convolution of {options}"
            case JoinOther(wrong, right):
                return f"join {right} in place of {wrong}"
            case UseInput():
                return self.describe_inputs([change])

    def describe_inputs(self, choices: Sequence[UseInput]) -> str:
        """Puts a choice of inputs into words, by the shape of the first input in each."""
        shapes = [format_shape(choice.shapes[0], choice.channels_last) for choice in choices]
        return f"use an input of {listed(shapes, 'or')}"

    def edits(self, change: Change, at: Span | None) -> tuple[TextEdit, ...]:
        """Gives the edits that make a change in the user's files, if they are known. `at` is the diagnostic's span."""
        return ()


def format_option_value(value: object) -> str:
    if isinstance(value, tuple):
        return format_per_axis(value)
    return str(value).lower()
