"""The modules that a node came from, as far as its exporter wrote them down."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..operators.traces import TraceBuilder
from .origins import module_of, names_in

Path = tuple[tuple[str, str], ...]  # from the outermost module in: its dotted name, and its class
_FOLDED_INTO = ("Conv", "ConvTranspose", "Gemm")


def path_of(node: Any) -> Path | None:
    """None where the node says nothing of it."""
    if scopes := names_in(node, "pkg.torch.onnx.name_scopes"):
        classes = [each.rpartition(".")[2] for each in names_in(node, "pkg.torch.onnx.class_hierarchy")]
        # The first is the model, and the last the operator.
        path = list(zip(scopes[1:-1], [*classes[1:-1], *["module"] * 64]))
        if path and "BatchNorm" in path[-1][1] and node.op_type in _FOLDED_INTO and len(node.input) > 1:
            # The node has the norm's notes, but the kernel keeps its own module's name.
            path[-1] = (module_of(node.input[1]) or path[-1][0], node.op_type)
        return tuple(path)
    if not node.name.startswith("/"):
        return None
    path, outer = [], ""
    for part in node.name.split("/")[1:-1][:64]:
        # A member of a Sequential repeats its parent's name: /layer1/layer1.0/conv1.
        own = part.removeprefix(f"{outer}.")
        path.append((f"{path[-1][0]}.{own}" if path else own, "module"))
        outer = part
    return tuple(path)


class Scopes:
    def __init__(self, nodes: Iterable[Any]) -> None:
        paths = [path_of(node) for node in nodes]
        # A node that an optimiser has merged from two may have the names of one and the classes of the other.
        types = dict(pair for pair, _ in Counter(pair for path in paths for pair in path or ()).most_common()[::-1])
        self.paths = [path and tuple([(name, types[name]) for name, _ in path]) for path in paths]
        self.parents = {each for path in self.paths if path for each in path[:-1]}
        self.are_known = any(path is not None for path in self.paths)


class Cursor:
    """Keeps a graph in the module of the node at hand."""

    def __init__(self, graph: TraceBuilder, scopes: Scopes) -> None:
        self.graph = graph
        self.scopes = scopes
        self.path: Path = ()

    def move_to(self, index: int, node: Any) -> None:
        path = self.scopes.paths[index]
        if path is None and self.scopes.are_known:  # an optimiser made it, in place of a neighbour
            path = tuple(each for each in self.path if each in self.scopes.parents)
        elif path is None:
            path = ((node.name, node.op_type),) if node.name and not node.name.isdecimal() else ()
        self.go(path)

    def go(self, path: Path) -> None:
        while self.path != path[: len(self.path)]:
            assert self.graph.module
            self.graph.leave_module(self.graph.module)
            self.path = self.path[:-1]
        for each in path[len(self.path) :]:
            self.graph.enter_module(*each, is_leaf=each not in self.scopes.parents)
        self.path = path
