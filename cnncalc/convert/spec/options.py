"""The options of each step, and the layers that no step can say."""

from fractions import Fraction
from typing import Any

from ...analysis.outline import belongs_to_row
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.layer import TAKES_NORM_AND_ACTIVATION, Layer, axis_index
from ...core.network import Network
from ...core.node import Node
from ...core.options import Option
from ...core.shapes import MAX_NAMED_RANK, Shape, axis_names
from ...layers import LAYER_TYPES
from ..parts import Part, entangled
from ..restating import function_of, irregularity
from ..templates import CHANNELS, Slot
from .text import flow, value_text

_NORMS = {"batchnorm": "batch", "layernorm": "layer", "instancenorm": "instance"}
_CHECKS = ("in_channels", "in_features")
_WIDTHS = ("filters", "units", "slopes")


def layer_of(node: Node) -> Layer:
    """Arithmetic value by value has the figures of `identity` or `multiply`, whatever its function."""
    if node.layer.type != "math":
        return node.layer
    return LAYER_TYPES["identity" if len(node.inputs) == 1 else "multiply"]()


def refusal_of(network: Network, node: Node, is_input: bool) -> Diagnostic | None:
    layer = layer_of(node)
    if node.batch_multiplier > 1 or layer.type == "refold":
        what, why = "moves values into or out of the batch axis", "a spec's tensors have no batch axis"
    elif layer.type == "parameter":
        what, why = "is a tensor of weights", "in a spec, weights belong to a layer, such as class_token"
    elif layer.internal and not is_input:
        function = function_of(layer)
        what, why = f"is of the type {function}", f"the language has no {function} layer"
    elif irregular := irregularity(network, node):
        what, why = irregular
    elif not 0 < len(node.shape) <= MAX_NAMED_RANK:
        what, why = f"has {len(node.shape)} axes", "a spec's tensors have channels and up to three spatial axes"
    else:
        return None
    return node.diagnostic(Code.UNSUPPORTED, f"a spec cannot say {node.name}, which {what}", why)


def in_layout(values: tuple[Any, ...], channels_last: bool) -> tuple[Any, ...]:
    return values[1:] + values[:1] if channels_last else values


def options_of(node: Node, channels_last: bool = False) -> dict[str, Any]:
    """Every option, in its shortest form. The words `channels`, `height` and so on are the language's own."""
    layer, shape = layer_of(node), node.inputs[0].shape
    options = {
        name: _shortest(option, getattr(layer, name), shape, channels_last)
        for name, option in layer.options.items()
        if name not in _CHECKS and not option.value_only
    }
    if "ceil" in options and options["stride"] == options["kernel"]:
        options["stride"] = None
    if layer.type == "linear":
        options["axis"] = None if options["axis"] == CHANNELS and len(shape) <= 2 else options["axis"]
    if options.get("normalized_shape") == shape[0]:
        options.update(normalized_shape=None, axis=CHANNELS)
    if "filters" in options and options["groups"] == shape[0] > 1:
        options.update(groups=CHANNELS, filters=CHANNELS if options["filters"] == shape[0] else options["filters"])
    if layer.type == "slice" and options["stop"] == shape[axis_index(options["axis"], shape)]:
        options["stop"] = None
    if options.get("slopes") == shape[0] > 1:
        options["slopes"] = CHANNELS
    return options


def _shortest(option: Option, value: Any, shape: Shape, channels_last: bool) -> Any:
    names = axis_names(len(shape))
    if value is None:
        return None
    if option.kind == "axis":
        return names[axis_index(value, shape)]
    if option.kind == "order":
        return in_layout(tuple(names[axis_index(axis, shape)] for axis in value), channels_last)
    if option.kind in ("rate", "number"):
        return Fraction(value).limit_denominator(10**6)
    if not isinstance(value, tuple) or option.kind == "table":
        return value
    if option.kind in ("shape", "dimensions"):
        return value[0] if len(value) == 1 else in_layout(value, channels_last and option.kind == "shape")
    values = tuple(each[0] if isinstance(each, tuple) and each[0] == each[1] else each for each in value)
    return values[0] if len(set(values)) == 1 and not isinstance(values[0], tuple) else values


def describe(step: Part, channels_last: bool) -> None:
    """Gives a step its form and slots. What names an axis cannot be an argument, so it belongs to the form."""
    node, *followers = step.nodes
    layer, options = layer_of(node), options_of(node, channels_last)
    written = {each.layer.role: _shorthand(each) for each in followers}
    widths = (*_WIDTHS, "start", "stop") if options.get("axis") == CHANNELS else _WIDTHS
    step.type = layer.type
    step.slots = [
        Slot(name, value, layer.options[name].default, CHANNELS, node.inputs[0].shape[0])
        if name in widths
        else Slot(name, value, layer.options[name].default)
        for name, value in options.items()
    ]
    # A bare prelu is ambiguous in this layout.
    if layer.type == "prelu" and channels_last:
        step.slots[0].default = 0
    if _takes_followers(layer):
        step.slots += [Slot(role, written.get(role), None) for role in ("norm", "activation")]
    step.slots.append(Slot("frozen", step.is_frozen, False))
    fixed = [(name, value) for name, value in options.items() if value == CHANNELS or name in ("axis", "order")]
    fixed += [(role, text) for role, text in written.items() if text and text.startswith("{")]
    step.form = (layer.type, *fixed, function_of(node.layer))


def _shorthand(node: Node) -> str | None:
    """The value of `norm` or `activation` that stands for this layer."""
    layer = node.layer
    stated = {name: value for name, value in options_of(node).items() if value != layer.options[name].default}
    if list(stated) == ["slope"]:
        return flow({layer.type: value_text(stated["slope"])})
    return None if stated else _NORMS.get(layer.type, layer.type)


def _takes_followers(layer: Layer) -> bool:
    return layer.role in TAKES_NORM_AND_ACTIVATION


def fold_followers(call: Part, network: Network) -> None:
    """Makes one step of a layer, its norm and its activation, where the shorthand says the same."""
    singles: dict[Part, list[Part]] = {}
    calls = [part for part in call.walk() if part.parts]
    for each in calls:
        steps: list[Part] = []
        for part in each.parts:
            last = steps[-1] if steps else None
            if last and not (last.parts or part.parts) and _follows(last, part):
                steps[-1] = Part(last.network, last.name, last.type, [*last.nodes, part.node], [], part.outputs)
                steps[-1].named = last.named
                singles[steps[-1]] = [*singles.pop(last, [last]), part]
            else:
                steps.append(part)
        each.parts = steps
    # A step shares its norm's weights with its own, or neither.
    apart = entangled([part for part in call.walk() if not part.parts])
    for each in calls:
        each.parts = [one for step in each.parts for one in (singles.get(step, [step]) if step in apart else [step])]


def _follows(step: Part, part: Part) -> bool:
    node, roles = part.node, [each.layer.role for each in step.nodes[1:]]
    if part.named or step.network.is_output(step.node) or not belongs_to_row(step.network, step.nodes, node):
        return False
    if node.layer.role == "activation":
        fits = "activation" not in roles and not node.outcome.weight_shapes
    else:
        is_frozen_alike = not (step.weighted and part.weighted) or step.is_frozen == part.is_frozen
        fits = node.layer.type in _NORMS and not roles and step.nodes[0].layer.role != "norm" and is_frozen_alike
    return fits and _shorthand(node) is not None
