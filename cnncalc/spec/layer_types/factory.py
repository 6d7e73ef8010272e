"""Makes the layer that a spelling and its options give."""

from collections.abc import Mapping
from typing import Any

from ...core.layer import Layer
from ...core.node import Node
from ...layers import LAYER_TYPES
from ...layers.imported.rearranging import CHANNELS_LAST_VERSIONS
from .spellings import Spelling


def make_layer(spelling: Spelling, options: Mapping[str, Any], input: Node, channels_last: bool) -> Layer:
    """Makes the layer that the spelling's own framework would, from options that `read_option` has checked.

    Any size of `input` that the layer depends on is recorded. Raises `SourceError`.
    """
    adapted = dict(options)
    layer_class = spelling.layer
    if spelling.adapt and (other_type := spelling.adapt(adapted, input, channels_last)):
        layer_class = LAYER_TYPES[other_type]
    if channels_last:
        layer_class = CHANNELS_LAST_VERSIONS.get(layer_class, layer_class)
    return layer_class(**{name: value for name, value in adapted.items() if name in layer_class.all_options})
