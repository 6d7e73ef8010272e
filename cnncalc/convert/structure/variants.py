"""Merges calls that differ only by leaving out a few children, such as a projection or a residual."""

from collections.abc import Iterable, Mapping, Sequence

from .components import Component
from .patterns import Pattern, TargetRules

_MOST_GAPS = 3  # stretches of children that a variant may leave out
_MOST_BODIES_TRIED = 8
_LARGEST_SIZE_RATIO = 3  # of the fullest call to a variant, in children

# The calls of one template, of which the first has every child: it is the body.
# For each call, it maps each child of the body to the call's own, if the call has it.
Family = dict[Component, dict[Component, Component]]


class VariantMerger:
    """Sorts calls into families."""

    def __init__(
        self, rules: TargetRules, patterns: Mapping[Component, Pattern], reused: Mapping[Component, Component]
    ) -> None:
        self._rules = rules
        self._patterns = patterns
        self._reused = reused

    def merge(self, groups: Iterable[Sequence[Component]]) -> list[Family]:
        """Takes groups of calls that have the same structure, and adds each to a fuller one where it fits."""
        families_by_type: dict[str, list[Family]] = {}
        for calls in sorted(groups, key=lambda calls: -len(calls[0].children)):
            families = families_by_type.setdefault(calls[0].type, [])
            family, body_children = self._find_family(families, calls[0])
            if not family:
                families.append(family)
            for call in calls:
                family[call] = dict(zip(body_children, call.children))
        return [family for families in families_by_type.values() for family in families]

    def _find_family(self, families: list[Family], call: Component) -> tuple[Family, Sequence[Component]]:
        """Finds the family of a call, and the children of its body that the call has. It may be a new, empty one."""
        for family in families[:_MOST_BODIES_TRIED]:
            body = next(iter(family))
            if body_children := self._align(body, call):
                return family, body_children
        return {}, call.children

    def _align(self, body: Component, call: Component) -> list[Component] | None:
        """Lists the children of `body` that `call` has, if it is `body` with the others left out."""
        if len(body.inputs) != len(call.inputs):
            return None
        if any(child in self._reused for child in (*body.children, *call.children)):
            return None
        tensors = dict(zip(body.inputs, call.inputs))  # for each tensor of the body, the call's
        kept: list[Component] = []
        gaps = set()
        for child in body.children:
            candidate = call.children[len(kept)] if len(kept) < len(call.children) else None
            inputs = [tensors[node] for node in child.inputs]
            if candidate and inputs == candidate.inputs and self._key(body, child) == self._key(call, candidate):
                tensors.update(zip(child.outputs, candidate.outputs))
                kept.append(child)
            elif len(child.outputs) == 1 and child.inputs and self._rules.can_omit(body, child):
                tensors[child.outputs[0]] = tensors[body.bypass(child)]
                gaps.add(len(kept))
            else:
                return None
        if len(kept) != len(call.children) or [tensors[node] for node in body.outputs] != call.outputs:
            return None
        if len(gaps) > _MOST_GAPS or _LARGEST_SIZE_RATIO * len(kept) < len(body.children):
            return None
        return kept

    def _key(self, call: Component, child: Component) -> object:
        return self._patterns[child].form, call.local_name(child)
