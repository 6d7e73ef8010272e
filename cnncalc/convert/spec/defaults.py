"""Chooses the options that the key `defaults` states once for all the steps of a type."""

from collections import Counter
from collections.abc import Iterable

from ...layers import LAYER_TYPES
from .lines import Defaults, main_option
from .steps import WrittenStep

# Norms are not among these, since their defaults would hold for the `norm` shorthand too.
_ROLES_WITH_DEFAULTS = ("weighted", "pooling")
_NEVER_DEFAULTS = ("filters", "units", "frozen", "table", "groups", "axis")
_FEWEST_OPTIONS_SAVED = 3


def find_defaults(steps: Iterable[WrittenStep]) -> Defaults:
    """Takes each option's commonest value, where stating that once leaves the spec with fewer options."""
    steps_by_option: dict[tuple[str, str], list[WrittenStep]] = {}
    for step in steps:
        if step.component.is_call or LAYER_TYPES[step.type].role not in _ROLES_WITH_DEFAULTS:
            continue
        for name in step.options:
            if name not in _NEVER_DEFAULTS and name != main_option(step):
                steps_by_option.setdefault((step.type, name), []).append(step)

    def position_in_step(key: tuple[str, str]) -> int:
        _, name = key
        return list(steps_by_option[key][0].options).index(name)

    defaults: Defaults = {}
    for type, name in sorted(steps_by_option, key=position_in_step):
        if text := _default_of(name, steps_by_option[type, name]):
            defaults.setdefault(type, {})[name] = text
    return defaults


def _default_of(name: str, steps: list[WrittenStep]) -> str | None:
    counts = Counter(step.options[name] for step in steps if name not in step.varying)
    if not counts:
        return None
    ((commonest, count),) = counts.most_common(1)
    newly_stated = counts[steps[0].implied.get(name, "")]  # by the steps that leave the option out so far
    return commonest if count - newly_stated >= _FEWEST_OPTIONS_SAVED else None
