"""Makes the layer that a spelling and its options give."""

from collections.abc import Mapping
from typing import Any

from ...core.layer import Layer
from ...core.node import Node
from ...layers import LAYER_TYPES
from .spellings import Spelling


def make_layer(spelling: Spelling, options: Mapping[str, Any], input: Node, channels_last: bool) -> Layer:
    """Makes the layer that the spelling's own framework would, from options that `read_option` has checked.

    Any size of `input` that the layer depends on is recorded. Raises `SourceError`.
    """
    adapted = dict(options)
    for axis in range(min(spelling.consults, input.rank)):
        input.size(axis)
    layer = LAYER_TYPES[
        (spelling.adapt and spelling.adapt(adapted, input.outcome.shape, channels_last)) or spelling.type
    ]
    return layer(**{name: value for name, value in adapted.items() if name in layer.all_options})
