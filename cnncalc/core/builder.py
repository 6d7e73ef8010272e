"""Builds a network one layer at a time, inferring shapes as it goes. Every reader uses it."""

from collections.abc import Mapping, Sequence

from . import limits
from .diagnostics import Diagnostic, Fault, PastLimit, UsageError, did_you_mean, listed, quoted
from .layer import Application, Layer, Mismatch, Outcome
from .network import Failure, Group, Input, Network, Node, Request, calls_of
from .shapes import Shape, format_shape
from .source import Position


class Builder:
    """A tensor that an error left unknown is None. Layers that read one are left out, with no further error."""

    def __init__(self, network: Network, request: Request) -> None:
        self.network = network
        self.request = request
        self._input_names: list[str] = []
        self._uses: dict[str, int] = {}
        self._reported: set[object] = set()
        self._inferred: dict[Application, tuple[Outcome, int, int]] = {}

    def input(self, name: str, stated: Shape | Fault | None, at: Position | None = None) -> Node | None:
        """Adds an input, at the requested shape if there is one. A `Fault` says why the source states no shape."""
        requested = self.request.inputs
        shape = requested.get(name) or requested.get(len(self._input_names)) or stated
        self._input_names.append(name)
        if not isinstance(shape, tuple):
            self.network.complete = False
            if shape:
                self.fail(shape, at)
            return None
        node = Node(self._unique(name), Input(), (), Outcome(shape), at=at)
        self.network.inputs.append(node)
        return node

    def add(
        self,
        name: str,
        layer: Layer,
        inputs: Sequence[Node | None],
        at: Position | None = None,
        group: Group | None = None,
        options_at: Mapping[str, Position] = {},
    ) -> Node | None:
        """`name` is dotted from the top. `options_at` lets an error point at the option that it is about."""
        known: tuple[Node, ...] = tuple(inputs)  # type: ignore[arg-type]
        if not all(known):
            return None
        if self.request.edit:
            layer, known = self.request.edit(self, name, layer, known, at)
        if len(known) == 1:
            key: Application = (layer, known[0].shape)
            fold = known[0].fold
        else:
            key = (layer, *[node.shape for node in known])
            fold = max([node.fold for node in known], default=1)
        inferred = self._inferred.get(key)
        if inferred is None:
            try:
                inferred = self._inferred[key] = _infer(*key)
            except Mismatch as mismatch:
                where = options_at.get(mismatch.option or "", at)
                diagnostic = self._describe(mismatch, name, known)._replace(at=where, calls=calls_of(group))
                if self.report(diagnostic):
                    self.network.failures.append(Failure(layer, known, at, diagnostic, mismatch))
                return None
        nodes = self.network.nodes
        if len(nodes) >= limits.LAYERS:
            raise PastLimit(f"the network has more than {limits.LAYERS:,} layers", at)
        outcome, params, buffers = inferred
        if name in self._uses:
            name = self._unique(name)
        self._uses[name] = 1
        node = Node(name, layer, known, outcome, params, buffers, group, at, outcome.fold or fold)
        nodes.append(node)
        return node

    def fail(self, fault: Fault, at: Position | None, layer: str | None = None, group: Group | None = None) -> None:
        self.report(fault.diagnostic(at)._replace(layer=layer, calls=calls_of(group)))

    def report(self, diagnostic: Diagnostic) -> bool:
        """Records it, unless another repeat or call of the same line said the same. An error voids the totals."""
        if diagnostic.severity == "error":
            self.network.complete = False
        said = (diagnostic.code, diagnostic.at, diagnostic.message)
        place = (diagnostic.code, diagnostic.at, *[call.at for call in diagnostic.calls])
        if said in self._reported or (diagnostic.at and diagnostic.at.line and place in self._reported):
            return False
        self._reported.update((said, place))
        self.network.diagnostics.append(diagnostic)
        return True

    @property
    def saturated(self) -> bool:
        """Whether there are more diagnostics than will be shown, so that going on would tell nobody anything."""
        return not self.network.complete and len(self.network.diagnostics) > limits.DIAGNOSTICS

    def abandon(self, limit: PastLimit) -> None:
        """Ends a build that went past a limit. What was built is too large to be worth showing."""
        message, at = limit.args
        self.network.nodes.clear()
        self.network.failures.clear()
        self.network.expectations.clear()
        self.report(Diagnostic("limit", message, "see the limits in the manual's page on specs", at))

    def finish(self, outputs: Mapping[str, Node | None]) -> Network:
        names = self._input_names
        for key in self.request.inputs if names else ():
            if isinstance(key, int) and key >= len(names):
                raise UsageError("usage", f"{key + 1} inputs are given, but the network has only {listed(names)}")
            if isinstance(key, str) and key not in names:
                hint = did_you_mean(key, names, f"its inputs are {listed(names)}")
                raise UsageError("usage", f"the network has no input {quoted(key)}", hint)
        self.network.outputs = {name: node for name, node in outputs.items() if node}
        return self.network

    def _unique(self, name: str) -> str:
        if name not in self._uses:
            self._uses[name] = 1
            return name
        self._uses[name] += 1
        return self._unique(f"{name}#{self._uses[name]}")

    def _describe(self, mismatch: Mismatch, name: str, inputs: tuple[Node, ...]) -> Diagnostic:
        def fill(template: str) -> str:
            last = self.network.channels_last
            return template.format(
                *[format_shape(node.shape, last) for node in inputs],
                layer=name,
                names=[node.name for node in inputs],
                shapes=[format_shape(shape, last) for shape in mismatch.shapes],
            )

        return Diagnostic(mismatch.code, fill(mismatch.message), mismatch.hint and fill(mismatch.hint), layer=name)


def _infer(layer: Layer, *shapes: Shape) -> tuple[Outcome, int, int]:
    outcome = layer.infer(*shapes)
    if outcome.shape and max(outcome.shape) > limits.NUMBER:
        raise Mismatch("limit", "{layer} makes an axis longer than 10^18")
    params = buffers = 0
    for weights in outcome.weights:
        if weights.buffer:
            buffers += weights.size
        else:
            params += weights.size
    return outcome, params, buffers
