"""The operations that a layer comes to. Importing a family registers its types."""

from ...core.network import Network
from ...core.node import Node
from ..restating import irregularity
from . import elementwise, imported, reshaping, weighted, windows  # noqa: F401
from .code import Operation
from .lowering import LOWERINGS, rank_of, refusal


def operations_of(network: Network, node: Node) -> list[Operation]:
    """Raises a `SourceError` for a layer that PyTorch cannot be told."""
    layer = node.layer
    if layer.type not in LOWERINGS:
        raise refusal(node)
    if irregular := irregularity(network, node):
        raise refusal(node, *irregular)
    has_rank = (
        node.outcome.windows or layer.role == "pooling" or layer.type in ("batchnorm", "instancenorm", "upsample")
    )
    if has_rank and rank_of(node) > 3:
        raise refusal(node, f"has {rank_of(node)} spatial axes", "PyTorch's layers take up to three")
    return LOWERINGS[layer.type](node, layer)
