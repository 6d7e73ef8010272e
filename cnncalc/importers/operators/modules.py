"""The calls of modules in a trace, and the pass that names nodes after them."""

from collections.abc import Mapping
from dataclasses import replace

from ...core.names import UniqueNames
from ...core.network import Network
from ...core.node import Group, Node
from ...core.passes import rename_nodes


class ModuleCall(Group):
    """One call of a module, as the group of the nodes that it adds."""

    __slots__ = ("called_at", "has_error", "has_nodes", "has_returned", "is_leaf", "made_at", "module")

    def __init__(self, name: str, type: str, parent: Group | None, is_leaf: bool) -> None:
        Group.__init__(self, name, type, parent)
        self.is_leaf = is_leaf  # it has no modules inside
        self.module = None
        self.made_at = None
        self.called_at = None
        self.has_nodes = False
        self.has_error = False
        self.has_returned = False


class ModuleNaming:
    """The final names of a network's nodes.

    A module that is one layer becomes that layer. In a leaf module, the only layer with weights takes the module's
    name. Any other node gets from `names` the one that `wanted_names` has for its present name.
    """

    def __init__(self, network: Network, wanted_names: Mapping[str, str], names: UniqueNames) -> None:
        self._network = network
        self._names = {node: names.take(wanted_names.get(node.name, node.name)) for node in network.nodes}
        self._layer_modules: dict[Node, ModuleCall] = {}
        for module, nodes in _innermost_modules(network).items():
            if len(nodes) == 1:
                self._names[nodes[0]] = module.name
                self._layer_modules[nodes[0]] = module
            elif module.is_leaf:
                weighted = [node for node in nodes if node.outcome.weight_shapes and node.inputs]
                if len(weighted) == 1:
                    self._names[weighted[0]] = module.name

    def output_names(self) -> list[str]:
        """Names the nodes that are outputs, without the work of renaming them all."""
        return [self._names.get(node, node.name) for node in self._network.outputs.values()]

    def renamed_network(self) -> Network:
        groups = {node: module.parent for node, module in self._layer_modules.items()}
        layer_modules = {module.name: module for module in self._layer_modules.values()}
        return replace(rename_nodes(self._network, self._names, groups), layer_modules=layer_modules)


def _innermost_modules(network: Network) -> dict[ModuleCall, list[Node]]:
    """Finds the nodes of each module that ran to its end, and that added them all itself."""
    members: dict[ModuleCall, list[Node]] = {}
    for node in network.nodes:
        if isinstance(node.group, ModuleCall):
            members.setdefault(node.group, []).append(node)
    parents = {module.parent for module in members if module.parent}
    outer_modules = {outer for parent in parents for outer in parent.outwards()}
    return {
        module: nodes
        for module, nodes in members.items()
        if module.has_returned and not module.has_error and module not in outer_modules
    }
