"""Puts fixes in the words of the spec language, and finds the edits that make them."""

import re
from collections.abc import Sequence

from ..core.fixes import Change, ProjectShortcut, SetOption, TextEdit, UseInput
from ..core.shapes import format_per_axis
from ..core.spans import Span
from ..core.wording import Wording
from . import builtins
from .compiling.program import BoundStep
from .layout import Layout
from .parsing.items import Item

_PLAIN_NUMBER = re.compile(r"[0-9][0-9_]*|[0-9]{1,3}(?:,[0-9]{3})+")


class SpecWording(Wording):
    """The wording for one spec, whose steps are `steps`."""

    missing_options = ()

    def __init__(self, steps: Sequence[BoundStep], layout: Layout) -> None:
        self._steps = steps
        self._layout = layout

    def describe_inputs(self, choices: Sequence[UseInput]) -> str:
        advice = super().describe_inputs(choices)
        if all(map(self._fits_layout, choices)):
            return advice
        return f"{advice}, with --layout {'channels_last' if self._layout.channels_last else 'channels_first'}"

    def format_inputs(self, choice: UseInput) -> list[str]:
        shapes = super().format_inputs(choice)
        if self._layout.batched and self._fits_layout(choice):
            return [f"1×{shape}" for shape in shapes]
        return shapes

    def _fits_layout(self, choice: UseInput) -> bool:
        return all(map(self._layout.can_write, choice.shapes))

    def describe(self, change: Change) -> str | None:
        if not isinstance(change, ProjectShortcut):
            return super().describe(change)
        options = f"filters: {change.filters}, kernel: 1"
        if max(change.stride) > 1:
            options += f", stride: {format_per_axis(change.stride)}"
        return f"project {change.shortcut} with a 1×1 convolution: via: [conv: {{{options}}}]"

    def edits(self, change: Change, at: Span | None) -> tuple[TextEdit, ...]:
        """Gives the edit that replaces a plain number, where the step at `at` writes the option as one.

        The edit reaches every layer that the step makes, in each repeat and each call of its block. A spec sets
        `line_defines_its_layers`, so a change is only offered once it has been tried on all of those.
        """
        if not isinstance(change, SetOption) or type(change.value) is not int or at is None:
            return ()
        item = self._item_to_change(change, at)
        if item is None or not _is_plain_number(item) or self._is_used_by_other_steps(item):
            return ()
        return (TextEdit(item, str(change.value)),)

    def _item_to_change(self, change: SetOption, at: Span) -> Item | None:
        """Finds the option's value in the step that `at` points into, if that step is the layer to change."""
        for step in self._steps:
            item = step.own_items.get(change.option)
            if item is None:
                continue
            if item is at:
                return item
            points_into_step = at is step.at or at in step.own_items.values()
            # With `first`, it takes more than the step's place to tell which of its values applies.
            if points_into_step and _makes_layer(step, change.layer) and "first" not in step.items:
                return item
        return None

    def _is_used_by_other_steps(self, item: Item) -> bool:
        """Whether a YAML alias or merge key gives the item to several steps."""
        users = {step.written for step in self._steps if item in step.items.values()}
        return len(users) > 1


def _makes_layer(step: BoundStep, layer_name: str) -> bool:
    """Whether a layer's name is the step's, after any block calls and before any repeat's number."""
    return re.fullmatch(rf"(.*\.)?{re.escape(step.written.name)}(\.\d+)?", layer_name) is not None


def _is_plain_number(item: Item) -> bool:
    """Whether the user's own file has digits alone at an item, with no quotes and no anchor."""
    if item.file.name.startswith(builtins.PREFIX) or not item.line or item.end_line != item.line:
        return False
    written = item.first_line_text[item.column - 1 : item.end_column - 1]
    return _PLAIN_NUMBER.fullmatch(written) is not None
