"""Writes the statements that tie and freeze weights, which the outermost class runs once all modules exist."""

from collections.abc import Iterator, Mapping

from ...core.node import Node
from ..errors import ConversionError
from ..obstacles import Obstacle
from ..structure.components import Component
from .classes import ClassWriter, FilePlan
from .lowering.registry import unsupported


class WeightStatements:
    """Writes statements about modules at any depth. `classes` has the writer of each body, and of the root."""

    def __init__(self, plan: FilePlan, classes: Mapping[Component, ClassWriter]) -> None:
        self._templates = plan.templates
        self._operations = plan.operations
        self._classes = classes
        # From the outermost class: the path of a call's module, or of the module of each operation of a layer.
        self._paths: dict[Component, list[str]] = {}
        self._add_paths(plan.templates.root, "self")
        self._layers = {layer.last_node: layer for layer in plan.templates.root.layers()}

    def write(self) -> list[str]:
        """Raises `ConversionError` for shared weights that PyTorch would keep in different shapes."""
        root = self._templates.root
        return [*self._ties(root), *self._freezes(root)]

    def _add_paths(self, call: Component, path: str) -> None:
        if call.is_container:
            self._add_sequential_paths(call, path)
        else:
            template = self._templates.template_of.get(call)
            attributes = self._classes[template.body if template else call].attributes
            for child in call.children:
                in_body = self._templates.in_body.get(child, child)
                self._paths[child] = [f"{path}.{attribute}" for attribute in attributes[in_body]]
        for child in call.children:
            if child.is_call:
                self._add_paths(child, self._paths[child][0])

    def _add_sequential_paths(self, container: Component, path: str) -> None:
        start = 0
        for child in container.children:
            count = 1 if child.is_call else len(self._operations[child.last_node])
            self._paths[child] = [f"{path}[{index}]" for index in range(start, start + count)]
            start += count

    def _modules_with_weights(self, component: Component) -> list[str]:
        paths = self._paths[component]
        if component.is_call:
            return paths
        return [path for path, operation in zip(paths, self._operations[component.last_node]) if operation.weight_names]

    def _weight_paths(self, layer: Component) -> list[str]:
        paths = []
        for path, operation in zip(self._paths[layer], self._operations[layer.last_node]):
            paths += [f"{path}.{name}" for name in operation.weight_names]
        return paths

    def _ties(self, call: Component) -> Iterator[str]:
        for child in call.children:
            if child in self._templates.reused:
                continue
            if child.is_call:
                yield from self._ties(child)
            elif owner := child.network.shares_with(child.last_node):
                yield from self._tie(child, self._layers[owner])

    def _tie(self, layer: Component, owner: Component) -> list[str]:
        """Gives a layer its owner's modules if they are alike, and otherwise their tensors."""
        patterns = self._templates.patterns
        if patterns[layer].has_same_values(patterns[owner]):
            pairs = zip(self._modules_with_weights(layer), self._modules_with_weights(owner))
        elif _weight_layout(layer.last_node) == _weight_layout(owner.last_node):
            pairs = zip(self._weight_paths(layer), self._weight_paths(owner))
        else:
            obstacle = Obstacle(f"shares the weights of {owner.name}", "PyTorch keeps them in different shapes")
            raise ConversionError([unsupported(layer.last_node, obstacle).diagnostic()])
        return [f"{path} = {owner_path}" for path, owner_path in pairs if path != owner_path]

    def _freezes(self, call: Component) -> Iterator[str]:
        for child in call.children:
            if child.is_frozen and child.network.total(child.nodes).params:
                for path in self._modules_with_weights(child):
                    yield f"{path}.requires_grad_(False)"
            else:
                yield from self._freezes(child)


def _weight_layout(node: Node) -> object:
    """Makes a key that is equal for layers whose weights PyTorch keeps in equal shapes."""
    shapes = [shape for weights in node.outcome.weight_shapes for shape in weights.tensor_shapes().values()]
    type = node.layer.type
    # Every type keeps vectors and plain matrices alike.
    is_plain = max(map(len, shapes)) <= 2 and type != "separable_conv"
    family = None if is_plain else type.removesuffix("_transpose")
    has_table = getattr(node.layer, "table", None) is not None
    return shapes, family, has_table
