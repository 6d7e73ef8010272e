"""Builds a network one layer at a time, inferring shapes as it goes. Every reader uses it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from . import limits
from .codes import Code
from .diagnostics import Diagnostic
from .dtypes import DEFAULT_DTYPE
from .errors import LimitError, ShapeError, SourceError
from .expectations import Ceiling, Expectation
from .layer import Layer, LayerAndShapes, Outcome
from .names import UniqueNames
from .network import FailedLayer, Network
from .node import Execution, Group, Input, Node, SizeLog, calls_of
from .open_sizes import OpenNumber, largest
from .passes import replace_weights
from .reporting import Reporter
from .request import Request
from .shapes import Shape, format_shape
from .spans import Span
from .weights import WeightTensor, new_weights
from .wording import Wording


class Builder(Reporter):
    """Collects the parts of a `Network`.

    A tensor that an error left unknown is None. A layer that reads one is left out, with no further error.
    """

    def __init__(self, name: str, source: str, request: Request, wording: Wording) -> None:
        super().__init__(wording)
        self.request = request
        # A reader may set these, which go into the network as they are.
        self.name = name
        self.source = source
        self.description = ""
        self.citation = ""
        self.channels_last = False
        self.expectations: list[Expectation] = []
        self.budget: list[Ceiling] = []
        self.ignore: tuple[Code, ...] = ()
        self.sees_all_size_reads = True  # False if the model can read a size without asking a node
        self.values_read_at: Span | None = None
        self.precision_set_at: Span | None = None
        self.is_quantised = False
        self.depends_on_mode = False

        self.dtype = DEFAULT_DTYPE  # of inputs and new weights, where no other is given
        self.execution = Execution()  # of the nodes to come
        self.labels: dict[Node, str] = {}  # what errors call a node, where that is not its name

        self.inputs: list[Node] = []
        self.nodes: list[Node] = []
        self.failures: list[FailedLayer] = []
        self.edit_count = 0  # of the layers that the request has changed or bypassed
        self._size_log = SizeLog()
        self._names = UniqueNames()
        self._input_names: list[str] = []
        self._ignore_at: dict[Node, frozenset[Code]] = {}
        self._weight_replacements: dict[WeightTensor, WeightTensor] = {}
        self._outcomes: dict[LayerAndShapes, Outcome] = {}
        self._infer_outcome: Callable[[Layer, tuple[Shape, ...]], Outcome] = infer_within_limit

    # Nodes

    def input(
        self,
        name: str,
        stated: Shape | SourceError | None,
        at: Span | None = None,
        *,
        dtype: str | None = None,
        batch_multiplier: int = 1,
    ) -> Node | None:
        """Adds an input, at the requested shape if there is one, and otherwise at the one that the source states.

        Where the source states none, `stated` is the error that says why, or None if that has been reported.
        """
        position = len(self._input_names)
        shape = self.request.input_shape(name, position) or stated
        if isinstance(stated, tuple):
            shape = self.request.misplaced_channels(name, position, stated) or shape
        self._input_names.append(name)
        if isinstance(shape, SourceError):
            self.fail(shape, at)
        if not isinstance(shape, tuple):
            self.complete = False
            return None
        for size in shape:
            if isinstance(size, OpenNumber):
                self._infer_outcome = size.infer
        node = Node(
            name=self._names.take(name),
            layer=Input(),
            inputs=(),
            outcome=Outcome(shape),
            dtype=dtype or self.dtype,
            weights=(),
            batch_multiplier=batch_multiplier,
            group=None,
            at=at,
            named=False,
            size_log=self._size_log,
            execution=self.execution,
        )
        self.inputs.append(node)
        return node

    def add(
        self,
        name: str,
        layer: Layer,
        inputs: Sequence[Node | None],
        at: Span | None = None,
        group: Group | None = None,
        options_at: Mapping[str, Span] = {},
        *,
        named: bool = False,
        weights: tuple[WeightTensor, ...] | None = None,
        dtype: str | None = None,
    ) -> Node | None:
        """Adds a layer. If it cannot take its inputs, reports why and returns None.

        `name` is dotted from the top. `options_at` lets an error point at the option that it is about. By default the
        node gets new weights of the shapes that the layer needs, and the dtype of its first input.
        """
        if None in inputs:
            return None
        known: tuple[Node, ...] = tuple(inputs)  # type: ignore[arg-type]  # none is None
        error_at = at
        if at and at.file.is_internal:
            at = calls_of(group)[0].at
        if self.request.edit:
            edited = self.request.edit(self, name, layer, known, at)
            if edited != (layer, known):
                self.edit_count += 1
            layer, known = edited
        try:
            outcome = self._infer(layer, known)
        except ShapeError as error:
            diagnostic = self._diagnostic_for(error, name, layer, known)
            diagnostic = diagnostic._replace(at=options_at.get(error.option or "", error_at), calls=calls_of(group))
            bypassed = self._fail_layer(FailedLayer(layer, known, at, diagnostic, error))
            if bypassed is None:
                return None
            layer, known, outcome = bypassed
        if len(self.nodes) >= limits.LAYERS:
            raise LimitError(f"the network has more than {limits.LAYERS:,} layers", at)
        if weights is None:
            weights = new_weights(outcome.weight_shapes, self.dtype) if outcome.weight_shapes else ()
        if dtype is None:
            dtype = known[0].dtype if known else self.dtype
        batch_multiplier = outcome.batch_multiplier or _largest_batch_multiplier(known)
        name = self._names.take(name)
        node = Node(
            name,
            layer,
            known,
            outcome,
            dtype,
            weights,
            batch_multiplier,
            group,
            at,
            named,
            self._size_log,
            self.execution,
        )
        self.nodes.append(node)
        return node

    def set_in_place(self, in_place: bool | None) -> None:
        """Says whether the layers to come overwrite their first input. None leaves that open."""
        if self.execution.in_place is not in_place:
            self.execution = self.execution._replace(in_place=in_place)

    def _fail_layer(self, failed: FailedLayer) -> tuple[Layer, tuple[Node, ...], Outcome] | None:
        """Reports a layer's error. Gives what takes the layer's place, if the request has a bypass that works."""
        if self.report(failed.diagnostic):
            failed = failed._replace(diagnostic=self.diagnostics[-1])
            self.failures.append(failed)
        replacement = self.request.bypass(self, failed) if self.request.bypass else None
        if replacement is None:
            return None
        self.edit_count += 1
        try:
            return *replacement, self._infer(*replacement)
        except ShapeError:
            return None

    def _infer(self, layer: Layer, inputs: tuple[Node, ...]) -> Outcome:
        """Runs the layer's `infer`, once for each set of input shapes. This is not a size dependency."""
        key: LayerAndShapes = (layer, *[node.outcome.shape for node in inputs])
        outcome = self._outcomes.get(key)
        if outcome is None:
            outcome = self._infer_outcome(layer, key[1:])
            self._outcomes[key] = outcome
        return outcome

    # Weights. Nodes never change, so these take effect in `finish`.

    def replace_weight(self, old: WeightTensor, new: WeightTensor) -> None:
        """Makes every user of one tensor use another. To share weights, `new` is that of an earlier node."""
        new = self._latest_weight(new)
        if new is not old:
            self._weight_replacements[old] = new

    def freeze(self, tensors: Iterable[WeightTensor]) -> None:
        """Makes weights untrainable, in every node that shares them."""
        for tensor in map(self._latest_weight, tensors):
            if tensor.trainable:
                self.replace_weight(tensor, replace(tensor, frozen=True))

    def _latest_weight(self, tensor: WeightTensor) -> WeightTensor:
        while tensor in self._weight_replacements:
            tensor = self._weight_replacements[tensor]
        return tensor

    # Diagnostics

    def ignore_at(self, node: Node, *codes: Code) -> None:
        """Turns warnings off for one node."""
        self._ignore_at[node] = self._ignore_at.get(node, frozenset()).union(codes)

    def label(self, node: Node) -> str:
        """What to call a node in an error."""
        return self.label_all([node])[0]

    def label_all(self, nodes: Sequence[Node]) -> list[str]:
        """What to call each of some nodes in an error. A builder that renames its nodes at the end overrides this."""
        return [self.labels.get(node, node.name) for node in nodes]

    def _diagnostic_for(self, error: ShapeError, name: str, layer: Layer, inputs: tuple[Node, ...]) -> Diagnostic:
        names = self.label_all(inputs)

        def fill(template: str) -> str:
            return template.format(
                *[node.shape_text(self.channels_last) for node in inputs],
                layer=name,
                names=names,
                shapes=[format_shape(shape, self.channels_last) for shape in error.shapes],
            )

        hint = self.wording.hint(error, layer, inputs)
        if hint is None and error.hint:
            hint = fill(error.hint)
        return Diagnostic(error.code, fill(error.message), hint, layer=name)

    # The end

    def abandon(self, limit: LimitError) -> None:
        """Ends a build that went past a limit, and drops what was built, which is too large to be worth showing."""
        self.nodes.clear()
        self.failures.clear()
        self.expectations.clear()
        self._ignore_at.clear()
        self.sees_all_size_reads = False
        self.report(Diagnostic(Code.LIMIT, limit.message, "see the limits in the manual's page on specs", limit.at))

    def finish(self, outputs: Mapping[str, Node | None]) -> Network:
        if self._input_names:  # or else the build ended before the inputs were read
            self.request.check_inputs(self._input_names)
        self._size_log.is_open = False
        network = self.network_so_far(outputs)
        if self.sees_all_size_reads:
            network = replace(network, size_dependencies=frozenset(self._size_log.reads))
        # The log and its nodes refer to each other, and the garbage collector is off during a search.
        self._size_log.reads.clear()
        return replace_weights(network, {old: self._latest_weight(old) for old in self._weight_replacements})

    def network_so_far(self, outputs: Mapping[str, Node | None]) -> Network:
        """Makes a network of what has been added. It shares the builder's lists, so it holds until the next change."""
        return Network(
            name=self.name,
            source=self.source,
            description=self.description,
            citation=self.citation,
            channels_last=self.channels_last,
            inputs=self.inputs,
            nodes=self.nodes,
            outputs={name: node for name, node in outputs.items() if node},
            complete=self.complete,
            diagnostics=self.diagnostics,
            failures=self.failures,
            expectations=self.expectations,
            budget=self.budget,
            ignore=self.ignore,
            ignore_at=self._ignore_at,
            size_dependencies=None,
            values_read_at=self.values_read_at,
            precision_set_at=self.precision_set_at,
            is_quantised=self.is_quantised,
            depends_on_mode=self.depends_on_mode,
        )


def infer_within_limit(layer: Layer, shapes: tuple[Shape, ...]) -> Outcome:
    outcome = layer.infer(*shapes)
    if outcome.shape and max(outcome.shape) > limits.NUMBER:
        raise ShapeError(Code.LIMIT, "{layer} makes an axis longer than 10^18")
    return outcome


def _largest_batch_multiplier(nodes: tuple[Node, ...]) -> int:
    multiplier = 1
    for node in nodes:
        if node.batch_multiplier is not multiplier:
            multiplier = largest([multiplier, node.batch_multiplier])
    return multiplier
