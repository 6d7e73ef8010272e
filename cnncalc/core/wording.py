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
        """Puts a choice of inputs into words, with shapes that `--input` takes as they stand."""
        alternatives = listed([self._describe_choice(choice) for choice in choices], "or")
        if len(choices[0].shapes) == 1:
            return f"use an input of {alternatives}"
        return f"use {alternatives}"

    def _describe_choice(self, choice: UseInput) -> str:
        shapes = self.format_inputs(choice)
        if len(shapes) == 1:
            return shapes[0]
        return " ".join(f"--input {name}={shape}" for name, shape in zip(choice.names, shapes))

    def format_inputs(self, choice: UseInput) -> list[str]:
        """Writes the shape of each input as this source reads it."""
        return [format_shape(shape, choice.channels_last) for shape in choice.shapes]

    def edits(self, change: Change, at: Span | None) -> tuple[TextEdit, ...]:
        """Gives the edits that make a change in the user's files, if they are known. `at` is the diagnostic's span."""
        return ()


def format_option_value(value: object) -> str:
    if isinstance(value, tuple):
        return format_per_axis(value)
    return str(value).lower()
