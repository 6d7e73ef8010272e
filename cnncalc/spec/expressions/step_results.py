"""What a named step leaves behind, and how a dotted name such as `body.0.skip` finds it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.node import Node

StepResults = Mapping[str, "StepResult"]  # by the step's name


class RepeatResult(NamedTuple):
    """The result of one repeat of a step."""

    output: Node | None  # None after an error
    positions: range  # of its nodes in the network; empty if `if` left it out
    inner_steps: StepResults = {}  # if it called a block


class StepResult(NamedTuple):
    """The result of a step, after all its repeats."""

    node: Node | None  # its output; None after an error
    inner_steps: StepResults = {}  # if it called a block, those of its last repeat
    repeats: Sequence[RepeatResult] = ()


def find_step(steps: StepResults, name: str) -> StepResult | None:
    """Finds a step by a name that may reach into block calls and repeats with dots."""
    if name in steps:
        return steps[name]
    # A step's name may have dots of its own, so each dot is tried.
    for dot in re.finditer(r"\.", name):
        outer = steps.get(name[: dot.start()])
        if outer is None:
            continue
        rest = name[dot.end() :]
        if inner := find_step(outer.inner_steps, rest) or _find_in_repeat(outer, rest):
            return inner
        if outer.node is None:
            return outer  # its error has been reported, and what it would have held is not known
    return None


def _find_in_repeat(step: StepResult, name: str) -> StepResult | None:
    """Finds `0` or `0.skip` in a step with several repeats."""
    number, _, inner_name = name.partition(".")
    if len(step.repeats) < 2 or not re.fullmatch("[0-9]{1,9}", number) or int(number) >= len(step.repeats):
        return None
    repeat = step.repeats[int(number)]
    if inner_name:
        return find_step(repeat.inner_steps, inner_name)
    return StepResult(repeat.output, repeat.inner_steps, [repeat])
