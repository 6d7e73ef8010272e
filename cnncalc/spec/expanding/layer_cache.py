"""Makes the layer of a step, from the values that its options have this time."""

from collections.abc import Hashable
from typing import Any

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import Layer
from ...core.node import Node
from ..compiling.program import BoundStep
from ..expressions.products import Product
from ..expressions.scope import Scope
from ..expressions.values import Value
from ..layer_types.factory import make_layer
from ..layer_types.options import read_option
from ..layer_types.signature import LayerSignature
from ..layer_types.starred_sizes import product_ambiguity
from ..layer_types.value_only import read_value_only


class LayerCache:
    """Makes layers, and keeps equal ones as one object so that the builder infers each once for each input shape.

    `channels_last` is the network's, which applies to an included file that states no layout.
    """

    def __init__(self, channels_last: bool = False) -> None:
        self._channels_last = channels_last
        self._by_values: dict[Hashable, Layer] = {}  # of a step's options
        self._by_settings: dict[Hashable, Layer] = {}  # of a finished layer

    def layer_for(self, step: BoundStep, signature: LayerSignature, scope: Scope) -> Layer:
        """Raises `AlreadyReported` or the first `SourceError`. `option_errors` finds all of those."""
        values = [expression(scope) for expression in step.expressions.values()]
        input = scope.tensor
        if input is None or step.broken:
            raise AlreadyReported
        types = tuple(map(type, values))
        if Product in types:
            _check_products(step, signature, values, input)
        if signature.spelling.adapt:
            # It may read sizes of the input, so it runs every time, and each read is recorded on the right node.
            layer = self._make(step, signature, values, input)
            return self._by_settings.setdefault((type(layer), *layer.settings().items()), layer)
        # The types are in the key because true equals 1, but is no count.
        key = (signature, step.file, input.rank, *step.expressions, *values, *types)
        known = self._by_values.get(key)
        if known is None:
            known = self._by_values[key] = self._make(step, signature, values, input)
        return known

    def _make(self, step: BoundStep, signature: LayerSignature, values: list[Value], input: Node) -> Layer:
        layout = step.file.layout
        channels_last = layout.channels_last if layout.name else self._channels_last
        options: dict[str, Any] = {}
        for name, value in zip(step.expressions, values):
            option = signature.options[name]
            if option.value_only:
                read_value_only(options, name, option, value, layout, input.rank)
            else:
                options[name] = read_option(name, option, value, layout, input.rank)
        _check_rank(signature, input, channels_last)
        return make_layer(signature.spelling, options, input, channels_last)


def option_errors(step: BoundStep, signature: LayerSignature, scope: Scope) -> list[SourceError]:
    """Reads a step's options one by one, and lists an error for each that is wrong, at its own place."""
    rank = scope.tensor.rank if scope.tensor else None
    errors = []
    for name, expression in step.expressions.items():
        if signature.is_value_only(name):
            continue
        try:
            read_option(name, signature.options[name], expression(scope), step.file.layout, rank)
        except AlreadyReported:
            continue
        except SourceError as error:
            error.at = error.at or step.items[name]
            errors.append(error)
    return errors


def _check_products(step: BoundStep, signature: LayerSignature, values: list[Value], input: Node) -> None:
    for name, value in zip(step.expressions, values):
        if isinstance(value, Product) and (error := product_ambiguity(name, signature.options[name], value, input)):
            error.at = step.items[name]
            raise error


def _check_rank(signature: LayerSignature, input: Node, channels_last: bool) -> None:
    """Checks the input against the 1d, 2d or 3d in a type's name."""
    ranks = signature.spelling.ranks
    spatial_rank = input.rank - 1
    if ranks and spatial_rank not in ranks:
        given = f"{input.name} gives {spatial_rank}: {input.shape_text(channels_last)}"
        message = f"{signature.as_written} takes {ranks[-1]} spatial axes, but {given}"
        raise SourceError(Code.RANK, message, f"{signature.label} takes any number")
