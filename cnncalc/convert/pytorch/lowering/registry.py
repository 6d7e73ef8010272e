"""The table of lowerings, by type of layer."""

from collections.abc import Callable
from typing import Any, TypeVar

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.layer import Layer
from ....core.node import Node
from ...obstacles import Obstacle, function_name
from ..snippets import TorchOperation

LayerT = TypeVar("LayerT", bound=Layer)

# It takes a node and the node's layer, and gives operations that run one after the other.
Lowering = Callable[[Node, LayerT], list[TorchOperation]]
LOWERINGS: dict[str, Lowering[Any]] = {}


def lowers(*types: str) -> Callable[[Lowering[LayerT]], Lowering[LayerT]]:
    """Registers a function as the lowering of some types."""

    def register(lowering: Lowering[LayerT]) -> Lowering[LayerT]:
        LOWERINGS.update(dict.fromkeys(types, lowering))
        return lowering

    return register


def unsupported(node: Node, obstacle: Obstacle | None = None) -> SourceError:
    """Makes the error for a node that cannot be written. By default the obstacle is its type."""
    if obstacle is None:
        function = function_name(node.layer)
        obstacle = Obstacle(f"is of the type {function}", f"cnncalc keeps only the sizes and counts of {function}")
    message = f"cannot write PyTorch for {node.name}, which {obstacle.description}"
    return SourceError(Code.UNSUPPORTED, message, obstacle.hint)
