"""Makes one step of a layer, its norm and its activation, where the options `norm` and `activation` say the same."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...analysis.outline import belongs_to_row
from ...core.node import Node
from ...spec.layer_types.signature import NORMS
from ..structure.components import Component
from ..structure.sharing import partly_shared
from .options import step_options
from .text import inline_mapping, value_text

_NORM_WORDS = {type: word for word, type in NORMS.items()}


def shorthand_for(node: Node) -> str | None:
    """The value of `norm` or `activation` that stands for a node's layer, if there is one."""
    layer = node.layer
    stated = {name: value for name, value in step_options(node).items() if value != layer.options[name].default}
    if not stated:
        return _NORM_WORDS.get(layer.type, layer.type)
    if list(stated) == ["slope"]:
        return inline_mapping({layer.type: value_text(stated["slope"])})
    if all(layer.options[name].value_only for name in stated):
        options = inline_mapping({name: value_text(value) for name, value in stated.items()})
        return inline_mapping({layer.type: options})
    return None


def merge_norms_and_activations(root: Component) -> Component:
    """Returns a tree in which each leaf is one step."""
    steps: dict[Component, Component] = {}  # for each leaf, the step that it is part of
    for call in root.walk():
        for layers in _group_layers(call.children):
            steps |= dict.fromkeys(layers, _as_one_step(layers))
    # A step shares both its own weights and its norm's, or neither.
    kept_apart = partly_shared(list(dict.fromkeys(steps.values())))
    return _replace_leaves(root, steps, kept_apart)


def _group_layers(components: Sequence[Component]) -> list[list[Component]]:
    """Lists the leaves of each step."""
    groups: list[list[Component]] = []
    for previous, component in zip([None, *components], components):
        if component.is_call:
            continue
        if previous and not previous.is_call and _continues_step(_as_one_step(groups[-1]), component):
            groups[-1].append(component)
        else:
            groups.append([component])
    return groups


def _as_one_step(layers: Sequence[Component]) -> Component:
    nodes = [layer.last_node for layer in layers]
    return replace(layers[0], nodes=nodes, outputs=layers[-1].outputs)


def _continues_step(step: Component, layer: Component) -> bool:
    """Whether a layer belongs to the step's row in the outline, and the step can take it as an option."""
    network = step.network
    node = layer.last_node
    if layer.named or network.is_output(step.last_node) or not belongs_to_row(network, step.nodes, node):
        return False
    if node.layer.role == "activation":
        has_activation = any(earlier.layer.role == "activation" for earlier in step.nodes)
        fits = not has_activation and not layer.weighted_nodes
    else:
        is_first_norm = len(step.nodes) == 1 and step.last_node.layer.role != "norm"
        is_frozen_alike = not (step.weighted_nodes and layer.weighted_nodes) or step.is_frozen == layer.is_frozen
        fits = node.layer.type in _NORM_WORDS and is_first_norm and is_frozen_alike
    return fits and shorthand_for(node) is not None


def _replace_leaves(
    call: Component, steps: Mapping[Component, Component], kept_apart: Collection[Component]
) -> Component:
    children = []
    for child in call.children:
        if child.is_call:
            children.append(_replace_leaves(child, steps, kept_apart))
        elif steps[child] in kept_apart:
            children.append(_as_one_step([child]))
        elif steps[child].nodes[0] is child.last_node:
            children.append(steps[child])
    return replace(call, children=children)
