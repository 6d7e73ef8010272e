"""Changes to a source that are tried as it is built."""

from typing import Any

from ..core.blueprint import Blueprint
from ..core.layer import Layer
from ..core.node import Node
from ..core.request import LayerEdit, NetworkSoFar, Request
from ..core.spans import Span

Inputs = tuple[Node, ...]


def with_edit(blueprint: Blueprint, request: Request, edit: LayerEdit) -> Request:
    """On top of the edits that it has."""

    def both(builder: NetworkSoFar, name: str, layer: Layer, inputs: Inputs, at: Span | None) -> tuple[Layer, Inputs]:
        if request.edit:
            layer, inputs = request.edit(builder, name, layer, inputs, at)
        # Outside a spec, a line may run layers that are set apart, such as all those of an nn.Sequential.
        return edit(builder, name, layer, inputs, at if blueprint.line_defines_its_layers else None)

    return request._replace(edit=both)


def is_edited(name: str, at: Span | None, target: str | None, target_at: Span | None) -> bool:
    """Editing a line of a spec changes every layer that the line makes."""
    return name == target or bool(at and at.line and at is target_at)


def set_option(target: str | None, original: Layer, target_at: Span | None, option: str, value: Any) -> LayerEdit:
    def edit(_: NetworkSoFar, name: str, layer: Layer, inputs: Inputs, at: Span | None) -> tuple[Layer, Inputs]:
        edited = type(layer) is type(original) and is_edited(name, at, target, target_at)
        return layer.replace(**{option: value}) if edited else layer, inputs

    return edit
