"""Makes the layer that a plan describes, from the values that its options have this time."""

from typing import Any

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import Layer
from ...core.node import Node
from ...core.shapes import format_shape
from ...layers import LAYER_TYPES
from ..compiling.program import Plan
from ..expressions.scope import Scope, Value
from ..layer_types.options import read_option
from ..layer_types.signature import LayerSignature
from ..layer_types.value_only import read_value_only
from ..layout import Layout


class LayerCache:
    """Equal layers are one object, so that the builder infers each once for each input shape."""

    def __init__(self, channels_last: bool = False) -> None:
        self._channels_last = channels_last  # of the network, for an included file that states no layout
        self._made: dict[tuple[object, ...], Layer] = {}

    def make(self, plan: Plan, kind: LayerSignature, scope: Scope, layout: Layout) -> Layer:
        """Raises `AlreadyReported`, a `SourceError`, or an `ExceptionGroup` of them."""
        tensor, spelling = scope.tensor, kind.spelling
        try:
            values = tuple([expression(scope) for expression in plan.expressions]) if plan.expressions else ()
            if tensor is None or plan.broken:
                raise AlreadyReported
            for axis in range(min(spelling.consults, tensor.rank)):
                tensor.size(axis)
            key = (plan.form, values, tensor.outcome.shape if spelling.adapt else tensor.rank)
            layer = self._made.get(key)
            if layer is None:
                last = layout.channels_last if layout.name else self._channels_last
                layer = self._made[key] = _instantiate(plan, kind, values, tensor, layout, last)
            return layer
        except (SourceError, AlreadyReported):
            # Go through the options one by one, to report each that is wrong at its own place.
            if faults := _option_faults(plan, kind, scope, layout):
                raise ExceptionGroup("options", faults) from None
            raise


def _instantiate(
    plan: Plan, kind: LayerSignature, values: tuple[Value, ...], tensor: Node, layout: Layout, channels_last: bool
) -> Layer:
    spelling, shape = kind.spelling, tensor.outcome.shape
    options: dict[str, Any] = {}
    for name, value in zip(plan.names, values):
        if kind.is_value_only(name):
            read_value_only(options, name, kind.options[name], value, layout, len(shape))
        else:
            options[name] = read_option(name, kind.options[name], value, layout, len(shape))
    if spelling.ranks and len(shape) - 1 not in spelling.ranks:
        shown = format_shape(shape, channels_last)
        message = f"{kind.as_written} takes {spelling.ranks[-1]} spatial axes, but {tensor.name} gives {len(shape) - 1}: {shown}"
        raise SourceError(Code.RANK, message, f"{kind.label} takes any number")
    layer = LAYER_TYPES[(spelling.adapt and spelling.adapt(options, shape, channels_last)) or spelling.type]
    return layer(**{name: value for name, value in options.items() if name in layer.all_options})


def _option_faults(plan: Plan, kind: LayerSignature, scope: Scope, layout: Layout) -> list[SourceError]:
    faults = []
    for name, expression in zip(plan.names, plan.expressions):
        if kind.is_value_only(name):
            continue
        try:
            read_option(
                name, kind.options[name], expression(scope), layout, scope.tensor.rank if scope.tensor else None
            )
        except AlreadyReported:
            continue
        except SourceError as fault:
            fault.at = fault.at or plan.items[name]
            faults.append(fault)
    return faults
