"""The statements that tie and freeze weights, which the outermost class runs once its modules exist."""

from collections.abc import Iterator, Mapping

from ...core.node import Node
from ..parts import Part
from ..templates import Template, same_arguments
from .classes import Class
from .lowering import refusal


class Places:
    """Where each part's modules are, from the outermost class."""

    def __init__(self, outermost: Class, classes: Mapping[Template, Class]) -> None:
        self.outermost = outermost
        self.operations = outermost.operations
        self.classes = classes
        self.paths: dict[Part, list[str]] = {}  # for each operation of a layer; one for a call
        self._visit(outermost.body, outermost, "self")
        self.leaves = {part.node: part for part in self.paths if not part.parts}

    def _visit(self, call: Part, written: Class | None, path: str) -> None:
        position = 0
        for part in call.parts:
            if written:
                self.paths[part] = [f"{path}.{name}" for name in written.attributes[part.counterpart]]
            else:
                count = 1 if part.parts else len(self.operations[part.node])
                self.paths[part] = [f"{path}[{position + each}]" for each in range(count)]
                position += count
            if part.parts:
                self._visit(part, self.classes[part.template] if part.template else None, self.paths[part][0])

    def tensors(self, node: Node) -> list[str]:
        paths = self.paths[self.leaves[node]]
        return [f"{path}.{name}" for path, each in zip(paths, self.operations[node]) for name in each.tensors]

    def modules(self, part: Part) -> list[str]:
        """Those with weights."""
        if part.parts:
            return self.paths[part]
        return [path for path, each in zip(self.paths[part], self.operations[part.node]) if each.tensors]

    def ties(self, call: Part) -> Iterator[str]:
        """Raises a `SourceError` for weights that PyTorch would keep in different shapes."""
        for part in call.parts:
            if part.twin:
                continue
            if part.parts:
                yield from self.ties(part)
            elif owner := part.network.shares_with(part.node):
                yield from self._tie(part, self.leaves[owner])

    def _tie(self, part: Part, owner: Part) -> list[str]:
        if same_arguments(part, owner):
            pairs = zip(self.modules(part), self.modules(owner))
        elif _layout(part.node) == _layout(owner.node):
            pairs = zip(self.tensors(part.node), self.tensors(owner.node))
        else:
            raise refusal(part.node, f"shares the weights of {owner.name}", "PyTorch keeps them in different shapes")
        return [f"{mine} = {theirs}" for mine, theirs in pairs if mine != theirs]

    def freezes(self, call: Part) -> Iterator[str]:
        for part in call.parts:
            if part.is_frozen and part.network.total(part.nodes).params:
                yield from (f"{path}.requires_grad_(False)" for path in self.modules(part))
            else:
                yield from self.freezes(part)


def _layout(node: Node) -> object:
    """Equal for layers whose tensors PyTorch keeps in equal shapes. Vectors and plain matrices are as we have them."""
    shapes = [shape for bank in node.outcome.weight_shapes for shape in bank.tensor_shapes().values()]
    type = node.layer.type
    is_plain = max(map(len, shapes)) < 3 and type != "separable_conv"
    family = None if is_plain else type.removesuffix("_transpose")
    return shapes, family, getattr(node.layer, "table", None) is None
