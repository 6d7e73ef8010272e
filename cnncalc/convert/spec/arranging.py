"""Arranges a list of steps with `repeat`, `via` and `branches`, where those save names or lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.node import Node
from ..structure.components import Component
from ..structure.templates import TemplateSet
from .steps import WrittenStep, is_commutative

_FIRST_REPEAT_NUMBER = re.compile(r"(?:\.0|_?block_?1)$")


class StepArranger:
    """Arranges the steps of one call."""

    def __init__(self, call: Component, templates: TemplateSet) -> None:
        self._templates = templates
        self._read_counts = call.read_counts()
        reusing = [child for child in call.children if child in templates.reused]
        self._sharing_weights = {*reusing, *(templates.reused[child] for child in reusing)}

    def arrange(self, steps: Sequence[WrittenStep]) -> list[WrittenStep]:
        return self._nest(self._merge_repeats(steps))

    # `repeat` and `first`

    def _merge_repeats(self, steps: Sequence[WrittenStep]) -> list[WrittenStep]:
        merged: list[WrittenStep] = []
        for step, following in zip(steps, [*steps[1:], None]):
            if merged and self._is_worth_merging(merged[-1], step, following):
                merged[-1] = _with_another_repeat(merged[-1], step)
            else:
                merged.append(step)
        return merged

    def _is_worth_merging(self, previous: WrittenStep, step: WrittenStep, following: WrittenStep | None) -> bool:
        """`first` is for a small difference, and on a plain layer only where it saves more than a line."""
        if not self._can_repeat(previous, step):
            return False
        differences = _differing_options(previous, step)
        if not differences:
            return True
        if previous.repeat > 1:
            return False
        if step.component.is_call:
            return all(name in step.implied for name in differences)
        if following is None or len(differences) > 1:
            return False
        return self._can_repeat(step, following) and following.options == step.options

    def _can_repeat(self, previous: WrittenStep, step: WrittenStep) -> bool:
        """Whether `step` could be a further repeat of the step before it, apart from its options."""
        if step.is_join or not self._sharing_weights.isdisjoint([previous.component, step.component]):
            return False
        is_only_reader = step.inputs[0] is previous.output and self._read_counts[previous.output] == 1
        return is_only_reader and self._repeat_key(previous) == self._repeat_key(step)

    def _repeat_key(self, step: WrittenStep) -> object:
        form = self._templates.patterns[step.component].form
        return step.type, form, self._templates.conditions.get(step.component), step.inputs[1:], step.stem

    # `via` and `branches`

    def _nest(self, steps: Sequence[WrittenStep]) -> list[WrittenStep]:
        nested: list[WrittenStep] = []
        for step in steps:
            if step.is_join and step.component not in self._templates.conditions:
                step = self._with_branches(step, nested) or self._with_via(step, nested) or step
            taken_count = len(step.via) + sum(map(len, step.branches))
            del nested[len(nested) - taken_count :]
            nested.append(step)
        return nested

    def _chain_making(self, tensor: Node, steps: Sequence[WrittenStep], end: int) -> Sequence[WrittenStep]:
        """Finds the steps just before `end` that serve only to make a tensor."""
        start = end
        while start > 0 and steps[start - 1].output is tensor and self._read_counts[tensor] == 1:
            start -= 1
            tensor = steps[start].inputs[0]
        return steps[start:end]

    def _with_branches(self, join: WrittenStep, earlier: Sequence[WrittenStep]) -> WrittenStep | None:
        """Takes in the last steps, if they are several chains that start from one tensor and are concatenated."""
        if join.type != "concat":
            return None
        chains: list[Sequence[WrittenStep]] = []
        starts = set()
        end = len(earlier)
        for operand in reversed(join.inputs):
            chain = self._chain_making(operand, earlier, end)
            chains.insert(0, chain)
            starts.add(chain[0].inputs[0] if chain else operand)
            end -= len(chain)
        if len(starts) > 1 or len([chain for chain in chains if chain]) < 2:
            return None
        return replace(join, branches=chains, inputs=list(starts))

    def _with_via(self, join: WrittenStep, earlier: Sequence[WrittenStep]) -> WrittenStep | None:
        """Takes in the last steps, if they are a side path to one of the join's two inputs."""
        if len(join.inputs) != 2:
            return None
        orders = [join.inputs]
        if is_commutative(join.component):
            orders.append(join.inputs[::-1])
        for main_input, side_input in orders:
            chain = self._chain_making(side_input, earlier, len(earlier))
            if not chain or len(chain) == len(earlier):
                continue
            side_start = chain[0].inputs[0]
            step_before_chain = earlier[-len(chain) - 1]
            if step_before_chain.output is main_input and side_start is not main_input:
                return replace(join, via=chain, inputs=[main_input, side_start])
        return None


def _differing_options(previous: WrittenStep, step: WrittenStep) -> dict[str, str]:
    return {name: text for name, text in previous.options.items() if text != step.options[name]}


def _with_another_repeat(previous: WrittenStep, step: WrittenStep) -> WrittenStep:
    label = previous.label
    if label and previous.repeat == 1:
        label = _FIRST_REPEAT_NUMBER.sub("", label) or label
    return replace(
        previous,
        label=label,
        output=step.output,
        options=step.options,
        varying=previous.varying | step.varying,
        repeat=previous.repeat + 1,
        first=previous.first or _differing_options(previous, step),
    )
