"""The builder for a source that lists single operators, and at most says which module runs each."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.names import UniqueNames
from ...core.network import Network
from ...core.node import Node
from ...core.passes import Pass
from ...core.request import Request
from ...core.shapes import Shape
from ...core.weights import WeightTensor
from ...core.wording import Wording
from ...layers.imported.stated import Parameter, UntouchedWeights
from .builder import GraphBuilder, label_of
from .modules import ModuleCall, ModuleNaming
from .passes import drop_unread_nodes
from .tensors import Tensor
from .weights import describe_idle_modules, weights_in_use


class TraceBuilder(GraphBuilder):
    """Builds a network from a trace, as of PyTorch or ONNX, and makes it read like one that was written in layers.

    A reader sets `at` for each operator, and brackets modules with `enter_module` and `leave_module`. A node's name is
    provisional until `finish` has run the passes, so a message gets it from `label` or `describe`.
    """

    keeps_every_operator: ClassVar = False
    fusions: ClassVar[Sequence[Pass]] = ()  # that undo what the source's format does to layers

    def __init__(self, name: str, source: str, request: Request, wording: Wording) -> None:
        super().__init__(name, source, request, wording)
        self.model_weights: list[WeightTensor] = []  # that count even if no layer uses them
        self.ignored_warnings: tuple[Code, ...] = ()  # at the nodes to come, whose code is not the user's to change
        self._module_names: list[str] = []
        self._names_so_far = UniqueNames()
        self._wanted_names: dict[str, str] = {}  # by provisional name

    # Modules

    @property
    def module(self) -> ModuleCall | None:
        """The innermost module that is running."""
        return self.group if isinstance(self.group, ModuleCall) else None

    def enter_module(self, name: str, type: str, is_leaf: bool) -> ModuleCall:
        """Starts a call of a module. `name` is dotted from the top, and a leaf has no modules inside."""
        module = ModuleCall(self._names_so_far.take(name), type, self.group, is_leaf)
        self._module_names.append(module.name)
        self.group = module
        return module

    def leave_module(self, module: ModuleCall) -> None:
        """Ends a call of a module, and of any inside it that an exception cut short."""
        module.has_returned = True
        self.group = module.parent

    # Names

    def name_for(self, label: str, has_weights: bool = False, auxiliary: bool = False) -> str:
        """A leaf module lends its name to its first layer, and to one with weights."""
        module = self.module
        if module is None:
            return label
        if module.is_leaf and (has_weights or not module.has_nodes):
            return module.name
        return f"{module.name}.{label}"

    def name_from_weight(self, weight: WeightTensor) -> str | None:
        """Names a layer that is no module: `cls_token`, or `qkv` for F.linear(x, self.qkv.weight)."""
        if weight.kind == "constant" or weight.name == "weight":
            return None
        return weight.name.removesuffix(".weight")

    def label_all(self, nodes: Sequence[Node]) -> list[str]:
        """Runs the passes on the network so far, since only they know what the table will call a node."""
        if self.has_too_many_errors:
            return super().label_all(nodes)
        outputs = {str(position): node for position, node in enumerate(nodes)}
        return self._naming_after_fusions(self.network_so_far(outputs)).output_names()

    def _wanted_name(self, node: Node, weights: Sequence[Tensor | None]) -> str:
        prefix = f"{self.group.name}." if self.group else ""
        kernel = weights[0] if weights else None
        is_its_weights = node.layer.role != "other" or isinstance(node.layer, Parameter)
        if kernel is not None and len(kernel.weights) == 1 and is_its_weights:
            name = self.name_from_weight(kernel.weights[0])
            if name and name.startswith(prefix) and name != prefix:
                return name
        return prefix + label_of(node.layer)

    # Nodes

    def add_input(
        self, name: str, stated: Shape | SourceError | None, batch_axis: int | None = 0, dtype: str | None = None
    ) -> Tensor | None:
        return super().add_input(self._names_so_far.take(name), stated, batch_axis, dtype)

    def on_added(self, node: Node, weights: Sequence[Tensor | None]) -> None:
        wanted_name = self._wanted_name(node, weights)
        self._wanted_names[node.name] = wanted_name
        self._names_so_far.take(wanted_name)  # so that a later module leaves it to this node
        if module := self.module:
            module.has_nodes = True
        if self.ignored_warnings:
            self.ignore_at(node, *self.ignored_warnings)
            # In such code, windows that leave gaps are by design. A last row that is left over comes of the input size.
            if any(window.kernel < window.stride or window.dilation > 1 for window in node.outcome.windows):
                self.ignore_at(node, Code.UNREAD_PIXELS)

    def guess_batch_axis(self, shape: Shape) -> int | None:
        """Takes the first axis, unless the shape looks like a vector or like a sequence that has time first."""
        if len(shape) < 2:
            return 0 if shape == (self.batch_size,) else None
        has_time_first = len(shape) == 3 and shape[0] != self.batch_size and shape[1] == self.batch_size
        return 1 if has_time_first else 0

    # Errors

    def report_error(self, error: SourceError, label: str | None = None) -> None:
        if label:
            self.fail(error, self.at, self.name_for(label))
        else:
            self.fail(error, self.at, self.group.name if self.group else None)

    def report(self, diagnostic: Diagnostic) -> bool:
        if self.module and diagnostic.severity == "error":
            self.module.has_error = True
        return super().report(diagnostic)

    # The end

    def finish(self, outputs: Mapping[str, Node | None]) -> Network:
        network = self._naming_after_fusions(super().finish(outputs)).renamed_network()
        return drop_unread_nodes(network) if network.complete else network

    def _naming_after_fusions(self, network: Network) -> ModuleNaming:
        for fuse in self.fusions:
            network = fuse(network)
        names = UniqueNames([*self._module_names, *(node.name for node in network.inputs)])
        return ModuleNaming(network, self._wanted_names, names)

    def add_unused_weights(self) -> None:
        """Adds a last row for the model's weights that no layer has used, if there are any."""
        used = weights_in_use(self.nodes)
        untouched = [weight for weight in self.model_weights if weight not in used]
        unused = tuple(weight for weight in untouched if weight.kind != "constant" and weight.size)
        if not unused:
            return
        params = sum(weight.size for weight in unused if weight.kind == "parameter")
        buffers = sum(weight.size for weight in unused if weight.kind == "buffer")
        layer = UntouchedWeights(values=params, buffers=buffers)
        self.add(layer.type, layer, (), self.at, weights=unused)
        if params:
            modules = describe_idle_modules(unused, used)
            self.note(f"the forward pass never touches {params:,} parameters, in {modules}; the last row counts them")
