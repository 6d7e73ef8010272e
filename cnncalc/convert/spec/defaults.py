"""Chooses the options that the key `defaults` states once for all the steps of a type."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core.layer import Layer
from ...core.network import Network
from ...core.node import Node
from ...core.passes import replace_nodes
from ...layers import LAYER_TYPES
from .lines import Defaults, main_option
from .steps import WrittenStep
from .text import value_text

# Norms are not among these, since their defaults would hold for the `norm` shorthand too.
_ROLES_WITH_DEFAULTS = ("weighted", "pooling")
_NEVER_DEFAULTS = ("filters", "units", "frozen", "table", "groups", "axis")
_FEWEST_OPTIONS_SAVED = 3


def hoist_norm_options(network: Network) -> tuple[Network, Defaults]:
    """Takes the value-only options that all the norms of a type agree on out of them, to be stated as defaults."""
    norms_by_type: dict[str, list[Node]] = {}
    for node in network.nodes:
        if node.layer.role == "norm":
            norms_by_type.setdefault(node.layer.type, []).append(node)
    defaults: Defaults = {}
    replacements: dict[Node, Node] = {}
    for type, norms in norms_by_type.items():
        common = _common_value_options([norm.layer for norm in norms])
        if common and len(norms) >= _FEWEST_OPTIONS_SAVED:
            defaults[type] = {name: value_text(value) for name, value in common.items()}
            plain = {name: LAYER_TYPES[type].options[name].default for name in common}
            replacements |= {norm: replace(norm, layer=norm.layer.replace(**plain)) for norm in norms}
    return replace_nodes(network, replacements), defaults


def _common_value_options(layers: Sequence[Layer]) -> dict[str, object]:
    first = layers[0]
    stated = {name: value for name, value in first.settings().items() if first.all_options[name].value_only}
    return {name: value for name, value in stated.items() if all(getattr(layer, name) == value for layer in layers)}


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
