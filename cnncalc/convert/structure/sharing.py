"""Finds the components that use the same weights."""

from collections.abc import Iterator, Sequence

from ...core.node import Node
from .components import Component


def _weight_owners(component: Component) -> tuple[Node, ...]:
    """For each of its nodes that has weights, the node at which they are counted."""
    return tuple(component.network.shares_with(node) or node for node in component.weighted_nodes)


def same_weights(components: Sequence[Component]) -> Iterator[tuple[Component, Component]]:
    """Yields each component that has just the weights of an earlier one, with the first that has them."""
    first_users: dict[tuple[Node, ...], Component] = {}
    for component in components:
        owners = _weight_owners(component)
        if owners in first_users:
            yield component, first_users[owners]
        elif owners:
            first_users[owners] = component


def partly_shared(components: Sequence[Component]) -> set[Component]:
    """Finds those that have some of their weights in common with another, but not all."""
    owners_of = {component: _weight_owners(component) for component in components}
    combinations: dict[Node, set[tuple[Node, ...]]] = {}  # that each owner is used in
    for owners in set(owners_of.values()):
        for owner in owners:
            combinations.setdefault(owner, set()).add(owners)
    return {
        component for component, owners in owners_of.items() if any(len(combinations[owner]) > 1 for owner in owners)
    }
