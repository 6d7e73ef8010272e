"""The rules by which a row becomes a call of a block."""

from ...core import limits
from ...core.codes import Code
from ...core.errors import LimitError, SourceError
from ...core.node import Group, Node
from ...layers.joins import Concat
from ...spec.compiling.program import BlockDefinition
from ...spec.expanding.expansion import Expansion
from ...spec.expressions.scope import Scope
from ...spec.expressions.step_results import StepResult
from ...spec.expressions.values import Value, ValueList
from ...spec.parsing.items import ListItem
from ..tables import check_index, consult, index_hint
from .arguments import bind, lengths, takes_channels, takes_repeats
from .modules import Modules, TableBuilder
from .refusals import check_arguments, check_input
from .settings import Settings
from .splits import cuts_of, picked
from .table import Row, value_of, whole, wrong_value
from .torch_names import plain_layer

# These switch the heads after them to the lighter class branch.
_MODERN = ("C3k2", "A2C2f", "C2fCIB")


class Rows:
    """Builds the rows in order. The output of one is None after an error."""

    def __init__(
        self, modules: Modules, settings: Settings, builder: TableBuilder, expansion: Expansion, scope: Scope
    ) -> None:
        self.modules = modules
        self.settings = settings
        self.expansion = expansion
        self.builder = builder
        self.scope = scope
        self.image = next(iter(builder.inputs), None)
        self.outputs: list[Node | None] = []
        # Where the package takes a module to give other channels than it does, and builds the next module for those.
        self.miscounted: dict[Node, tuple[int, str]] = {}
        self.cuts: dict[Node, list[int]] = {}  # of each CBLinear

    def add(self, row: Row | SourceError) -> None:
        name, output = f"model.{len(self.outputs)}", None
        try:
            if isinstance(row, SourceError):
                raise row
            output = self._build(row, name)
        except SourceError as fault:
            self.builder.fail(fault, None if isinstance(row, SourceError) else row.at, name)
        self.outputs.append(output)
        if output:
            self.builder.labels.setdefault(output, name)

    def _build(self, row: Row, name: str) -> Node | None:
        block = self.modules.find(row.module)
        module = block.label if block and block.file is self.modules.own else None
        if block and block.label in _MODERN:
            for module_file in self.modules.library.spec_files:
                self.expansion.variables(module_file, {})["legacy"] = False
        joins = "sources" in block.defaults if block else row.module.text == "Concat"
        sources = self._sources(row, name, several=joins)
        repeats = self.settings.scaled_repeats(whole(value_of(row.repeats, self.scope, {}), "repeats", row.repeats, 0))
        if repeats > limits.LAYERS:
            raise LimitError(f"a repeat of {repeats:,} is more than the {limits.LAYERS:,} layers of the limit", row.at)
        values = [value_of(item, self.scope, self.settings.names) for item in row.arguments.items]
        if module != "CBFuse" and not self.cuts.keys().isdisjoint(sources):
            raise SourceError(
                Code.BAD_VALUE, "only CBFuse can read a CBLinear, which gives a list of maps", at=row.sources
            )
        if block is None:
            if joins:
                return self._concat(row, name, sources, values)
            return self.builder.add(name, plain_layer(row)(), sources, row.at)
        repeats_inside = takes_repeats(block)
        arguments = bind(row, block, values, self.settings) | ({"n": repeats} if repeats_inside else {})
        known = [source for source in sources if source]
        if len(known) < len(sources):
            return None
        if takes_channels(block):
            consult(self.builder, known[0], [0])
            arguments["c1"] = known[0].shape[0]
        if module == "CBLinear":
            cuts = cuts_of(row, arguments["filters"])
            arguments["filters"] = cuts[-1]
        if module == "CBFuse":
            consult(self.builder, known[-1], [1, 2])
            arguments |= picked(row, arguments["idx"], known, self.cuts)
        if joins:
            if repeats > 1:
                raise wrong_value(f"the repeats of {block.label}", "1", repeats, row.repeats)
            self.scope.steps = {f"source{index}": StepResult(node) for index, node in enumerate(sources)}
            arguments["sources"] = ValueList(map(self.scope.word, self.scope.steps))
        arguments |= lengths(block, arguments)
        output = self._call(row, name, block, arguments, known, 1 if repeats_inside else max(repeats, 1))
        if module == "CBLinear" and output:
            self.cuts[output] = cuts
        return output

    def _sources(self, row: Row, name: str, several: bool) -> list[Node | None]:
        items, count = row.sources.items if isinstance(row.sources, ListItem) else [row.sources], len(self.outputs)
        if several != isinstance(row.sources, ListItem) or not items:
            wanted, example = ("a list of layers", "[-1, 6]") if several else ("one layer, not a list", "-1")
            hint = f"write its from as {example}" + ("" if several else "; Concat joins several")
            raise SourceError(Code.BAD_VALUE, f"{row.module.text} reads {wanted}", hint, row.sources)
        sources = []
        for item in items:
            index = whole(value_of(item, self.scope, {}), "from", item, least=None)
            if index != -1:
                hint = "rows count from 0 through backbone and head, so a row more or less shifts every index after it"
                check_index(name, index, count, hint, item)
            sources.append(self.outputs[index] if count else self.image)
        return sources

    def _concat(self, row: Row, name: str, sources: list[Node | None], values: list[Value]) -> Node | None:
        if values not in ([], [1], [-3]):
            raise SourceError(
                Code.UNSUPPORTED, "cnncalc counts Concat along the channels only", "write [1]", row.arguments
            )
        self.builder.wording.join_hint = lambda first: index_hint("from", self.outputs, first)
        node = self.builder.add(name, Concat(), sources, row.at)
        self.builder.wording.join_hint = None
        if node and (wrong := next((each for each in node.inputs if each in self.miscounted), None)):
            counted = sum(self.miscounted.get(each, each.shape)[0] for each in node.inputs)
            self.miscounted[node] = counted, self.miscounted[wrong][1]
        return node

    def _call(
        self,
        row: Row,
        name: str,
        block: BlockDefinition,
        arguments: dict[str, Value],
        sources: list[Node],
        repeats: int,
    ) -> Node | None:
        first = sources[0]
        tensor: Node | None = first
        is_ours = block.file is self.modules.own
        if is_ours:
            self._check(row, name, arguments, sources)
        self.scope.group = Group(name, block.label, repeats=repeats) if repeats > 1 else None
        for index in range(repeats):
            if tensor is None:
                break
            if (
                is_ours
                and index == 1
                and tensor.shape[0] != first.shape[0]
                and {"c1", "c2", "nc", "filters"} & {*arguments}
            ):
                message = (
                    f"{name} builds each of its {repeats} repeats for {first.shape[0]} input channels,"
                    f" but the first gives {tensor.shape[0]}"
                )
                raise SourceError(Code.INPUT_MISMATCH, message, "give the first repeat a row of its own", row.repeats)
            self.scope.meter.charge(1, row.at)
            tensor = self.expansion.call_block(
                block, arguments, self.scope, tensor, f"{name}.{index}" if repeats > 1 else name, row.at
            )
        if tensor and is_ours:
            self._note_miscount(row, name, arguments, first, tensor)
        return tensor

    def _note_miscount(self, row: Row, name: str, arguments: dict[str, Value], source: Node, output: Node) -> None:
        module, filters = row.module.text, arguments.get("filters")
        if module.startswith("nn.") and "c2" not in arguments:
            why = f"it takes {name}, {module}, to keep its channels; use Conv to change them"
            counted, why = self.miscounted.get(source, (source.shape[0], why))
        elif module == "ResNetLayer" and isinstance(filters, int) and not arguments["is_first"]:
            counted, why = 4 * filters, f"it takes {name}, {module}, to widen by 4, whatever its e is"
        else:
            return
        if counted != output.shape[0]:
            self.miscounted[output] = counted, why

    def _check(self, row: Row, name: str, arguments: dict[str, Value], sources: list[Node]) -> None:
        first = sources[0]
        consult(self.builder, first, [0])
        check_input(row, name, arguments, first.shape, self.builder.labels.get(first, first.name))
        check_arguments(row, name, arguments)
        wrong = next((each for each in sources if each in self.miscounted), None)
        if wrong and ({"c2", "nc"} & {*arguments} or row.module.text == "nn.BatchNorm2d"):
            counted, why = self.miscounted[wrong]
            message = f"Ultralytics builds {name} for {counted} input channels, but it gets {wrong.shape[0]}"
            raise SourceError(Code.INPUT_MISMATCH, message, why)
