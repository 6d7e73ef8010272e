"""The rules by which a row becomes a call of a block."""

from fractions import Fraction
from math import floor

from ...core import limits
from ...core.diagnostics import Fault, PastLimit, listed
from ...core.network import Group, Node
from ...core.shapes import format_shape
from ...layers.joins import Concat
from ...spec.expand import Expansion
from ...spec.expressions import constant
from ...spec.kinds import Block, LayerKind
from ...spec.nodes import Item, Sequence
from ...spec.plans import Plan
from ...spec.scope import Result, Scope, Unknown, Value, Values, Word
from ..tables import consult
from .modules import Modules
from .settings import Settings, is_weightless
from .table import Row, value_of, whole, wrong_value

# These switch the heads after them to the lighter class branch.
_MODERN = ("C3k2", "A2C2f", "C2fCIB")
_KEEP_CHANNELS = ("PSA", "C2PSA", "C2fPSA")


class Rows:
    """Builds the rows in order. The output of one is None after an error."""

    def __init__(self, modules: Modules, settings: Settings, expansion: Expansion, scope: Scope, image: Node | None):
        self.modules = modules
        self.settings = settings
        self.expansion = expansion
        self.builder = expansion.builder
        self.scope = scope
        self.image = image
        self.outputs: list[Node | None] = []
        self.names: dict[Node, str] = {}  # of the rows, by their outputs
        # The package takes PyTorch's own modules to keep their channels, and builds the next module for those.
        self.miscounted: dict[Node, tuple[int, str]] = {}

    def add(self, row: Row | Fault) -> None:
        name, output = f"model.{len(self.outputs)}", None
        try:
            if isinstance(row, Fault):
                raise row
            output = self._build(row, name)
        except Fault as fault:
            self.builder.fail(fault, None if isinstance(row, Fault) else row.at, name)
        except Unknown:
            pass
        self.outputs.append(output)
        if output:
            self.names.setdefault(output, name)

    def _build(self, row: Row, name: str) -> Node | None:
        block = self.modules.find(row.module.text)
        if block and block.label in _MODERN:
            for variables in self.expansion.variables.values():
                variables["legacy"] = False
        layer = None if block else self._plain_layer(row)
        sources = self._sources(row, name, several="sources" in block.defaults if block else layer is Concat)
        repeats = self.settings.scaled_repeats(whole(value_of(row.repeats, self.scope, {}), "repeats", row.repeats, 0))
        if repeats > limits.LAYERS:
            raise PastLimit(f"a repeat of {repeats:,} is more than the {limits.LAYERS:,} layers of the limit", row.at)
        values = [value_of(item, self.scope, self.settings.names) for item in row.arguments.items]
        if layer is Concat:
            return self._concat(row, name, sources, values)
        if block is None:
            return self.builder.add(name, layer(), sources, row.at)
        repeats_inside = block.names[:2] == ("c2", "n")
        arguments = self._arguments(row, block, values, repeats if repeats_inside else None, sources)
        if "sources" in block.defaults and repeats > 1:
            raise wrong_value(f"the repeats of {block.label}", "1", repeats, row.repeats)
        return self._call(row, name, block, arguments, sources, 1 if repeats_inside else max(repeats, 1))

    def _plain_layer(self, row: Row) -> type:
        if row.module.text.lower() == "concat":
            return Concat
        kind = self.modules.library.kind(row.module.text) if row.module.text.lower().startswith("nn.") else None
        if isinstance(kind, LayerKind) and (is_weightless(kind) or kind.label == "dropout"):
            return kind.spelling.layer
        raise self.modules.unknown(row.module)

    def _sources(self, row: Row, name: str, several: bool) -> list[Node | None]:
        items, count = row.sources.items if isinstance(row.sources, Sequence) else [row.sources], len(self.outputs)
        if several != isinstance(row.sources, Sequence) or not items:
            wanted, example = ("a list of layers", "[-1, 6]") if several else ("one layer, not a list", "-1")
            hint = f"write its from as {example}" + ("" if several else "; Concat joins several")
            raise Fault("bad-value", f"{row.module.text} reads {wanted}", hint, row.sources)
        sources = []
        for item in items:
            index = whole(value_of(item, self.scope, {}), "from", item, least=None)
            if index != -1 and not -count <= index < count:
                before = f"only the layers 0 to {count - 1} come" if count else "no layer comes"
                hint = "rows count from 0 through backbone and head, so a row more or less shifts every index after it"
                raise Fault("out-of-range", f"{name} reads layer {index}, but {before} before it", hint, item)
            sources.append(self.outputs[index] if count else self.image)
        return sources

    def _concat(self, row: Row, name: str, sources: list[Node | None], values: list[Value]) -> Node | None:
        if values not in ([], [1], [-3]):
            raise Fault("unsupported", "cnncalc counts Concat along the channels only", "write [1]", row.arguments)
        tensors = [source for source in sources if source]
        if other := next((each for each in tensors if each.shape[1:] != tensors[0].shape[1:]), None):
            raise self._concat_fault(row, name, tensors[0], other)
        node = self.builder.add(name, Concat(), sources, row.at)
        if node and (wrong := next((each for each in tensors if each in self.miscounted), None)):
            counted = sum(self.miscounted.get(each, each.shape)[0] for each in tensors)
            self.miscounted[node] = counted, self.miscounted[wrong][1]
        return node

    def _concat_fault(self, row: Row, name: str, first: Node, other: Node) -> Fault:
        pair = " and ".join(
            f"{format_shape(each.shape)} (from {self.names.get(each, each.name)})" for each in (first, other)
        )
        axis = "height" if first.shape[1:2] != other.shape[1:2] else "width"
        sizes = [(*each.shape, 0, 0)[1 + (axis == "width")] for each in (first, other)]
        fitting = [index for index, each in enumerate(self.outputs[:-1]) if each and each.shape[1:] == first.shape[1:]]
        hint = "check the indexes in from, and the strides along both paths"
        if self.image and max(sizes) < 2 * min(sizes) + (min(sizes) == 1) and self.image.shape[1:] != (640, 640):
            stride = 1 << len(
                {each.shape[1:] for each in self.outputs if each} - {self.image.shape[1:], first.shape[1:]}
            )
            hint = f"the input's height and width must be multiples of the largest stride, {stride}"
        elif fitting:
            hint = f"the layers of {format_shape(first.shape[1:])} are {listed(fitting[-10:])}; {hint}"
        message = f"{name} cannot concatenate {pair}: {axis} {sizes[0]} against {sizes[1]}"
        return Fault("join-mismatch", message, hint, row.sources)

    def _arguments(
        self, row: Row, block: Block, values: list[Value], repeats: int | None, sources: list[Node | None]
    ) -> dict[str, Value]:
        filled = ("sources", *(f"{name}_count" for name in block.names), *(("n",) if repeats is not None else ()))
        names = [name for name in block.names if name not in filled]
        items: list[Item] = list(row.arguments.items)
        if block.label == "A2C2f" and self.settings.scale in ("l", "x"):
            values, items = [*values, True, Fraction(6, 5)], [*items, row.arguments, row.arguments]
        _check_count(row, block, names, values)
        arguments = dict(zip(names, values))
        for (name, value), item in zip(arguments.items(), items):
            is_scaled = name == "npr" or name == "c2" == names[0]
            if is_scaled:
                arguments[name] = self.settings.scaled_channels(whole(value, f"{block.label}'s {name}", item))
            elif block.module is self.modules.own:
                _check_value(block, name, value, item)
        if block.label == "C3k2" and self.settings.scale in ("m", "l", "x"):
            arguments["c3k"] = True
        if isinstance(ratio := arguments.get("e"), Fraction) and isinstance(channels := arguments.get("c2"), int):
            # In floating point, 360 × 0.35 falls short of 126.
            if (hidden := int(channels * float(ratio))) != floor(channels * ratio):
                arguments["e"] = Fraction(hidden, channels)
        if repeats is not None:
            arguments["n"] = repeats
        if "sources" in block.defaults:
            self.scope.steps = {f"source{index}": Result(node) for index, node in enumerate(sources)}
            arguments["sources"] = Values(map(self.scope.word, self.scope.steps))
        lists = {name: value for name, value in arguments.items() if isinstance(value, Values)}
        return arguments | {
            f"{name}_count": len(each) for name, each in lists.items() if f"{name}_count" in block.names
        }

    def _call(
        self, row: Row, name: str, block: Block, arguments: dict[str, Value], sources: list[Node | None], repeats: int
    ) -> Node | None:
        plan = Plan()
        plan.names, plan.expressions = tuple(arguments), tuple(map(constant, arguments.values()))
        plan.items, plan.broken = dict.fromkeys(arguments, row.arguments), block.broken
        tensor = first = sources[0]
        if first is None:
            return None
        is_ours, from_torch = block.module is self.modules.own, block.label.startswith("nn.")
        if is_ours:
            self._check_channels(row, name, block, arguments, sources)
        self.scope.group = Group(name, block.label, repeats=repeats) if repeats > 1 else None
        for index in range(repeats):
            if tensor is None:
                break
            if is_ours and index == 1 and tensor.shape[0] != first.shape[0] and {"c1", "c2", "nc"} & {*arguments}:
                message = (
                    f"{name} builds each of its {repeats} repeats for {first.shape[0]} input channels,"
                    f" but the first gives {tensor.shape[0]}"
                )
                raise Fault("input-mismatch", message, "give the first repeat a row of its own", row.repeats)
            self.scope.meter.charge(1, row.at)
            tensor = self.expansion.call(
                plan, block, self.scope, tensor, f"{name}.{index}" if repeats > 1 else name, row.at
            )
        if tensor and is_ours and from_torch and "c2" not in arguments:
            counted, origin = self.miscounted.get(first, (first.shape[0], f"{name}, {block.label},"))
            if counted != tensor.shape[0]:
                self.miscounted[tensor] = counted, origin
        return tensor

    def _check_channels(
        self, row: Row, name: str, block: Block, arguments: dict[str, Value], sources: list[Node | None]
    ) -> None:
        tensors = [source for source in sources if source]
        channels, giver = tensors[0].shape[0], self.names.get(tensors[0], tensors[0].name)
        consult(self.builder, tensors[0], [0])
        if len(tensors[0].shape) != 3:
            raise Fault("rank", f"{name} needs maps, but {giver} gives {format_shape(tensors[0].shape)}")
        if arguments.get("c1", channels) != channels:
            message = f"{name} expects {arguments['c1']} channels; {giver} gives {channels}"
            raise Fault("input-mismatch", message, f"write {channels} first: it is not scaled", row.arguments)
        if block.label in _KEEP_CHANNELS and arguments["c2"] != channels:
            message = (
                f"{block.label} must keep its channels, but {name} has {arguments['c2']}; {giver} gives {channels}"
            )
            raise Fault("input-mismatch", message, "give both rows the same channels", row.arguments)
        if block.label == "A2C2f" and (hidden := _hidden(arguments)) % 32:
            message = f"{name} has {hidden} hidden channels, but A2C2f needs a multiple of 32"
            raise Fault("not-divisible", message, "change its channels or the width of the scale", row.arguments)
        wrong = next((each for each in tensors if each in self.miscounted), None)
        if wrong and ({"c2", "nc"} & {*arguments} or block.label == "nn.BatchNorm2d"):
            counted, origin = self.miscounted[wrong]
            message = f"Ultralytics builds {name} for {counted} input channels, but it gets {wrong.shape[0]}"
            raise Fault("input-mismatch", message, f"it takes {origin} to keep its channels; use Conv to change them")


def _hidden(arguments: dict[str, Value]) -> int:
    channels, ratio = arguments["c2"], arguments.get("e", Fraction(1, 2))
    return floor(channels * ratio) if isinstance(channels, int) and isinstance(ratio, int | Fraction) else 0


def _check_count(row: Row, block: Block, names: list[str], values: list[Value]) -> None:
    signature = f"its arguments are [{', '.join(names)}]"
    if "anchors" in values:
        hint = "that is the head of the older yolov5 repository; the ultralytics package has no anchors: leave them out"
        raise Fault("unsupported", f"{block.label} is given anchors", hint, row.arguments)
    if len(values) > len(names):
        message = f"{block.label} takes at most {len(names)} arguments, but is given {len(values)}"
        raise Fault("unknown-option", message, signature, row.arguments)
    if missing := [name for name in names[len(values) :] if name in block.required]:
        raise Fault("missing-option", f"{block.label} needs {listed(missing)}", signature, row.arguments)


def _check_value(block: Block, name: str, value: Value, item: Item) -> None:
    """Our blocks would report these in the words of the spec language."""
    what = f"{block.label}'s {name}"
    if value is None and name in ("nc", "kpt_shape"):
        raise Fault("unknown-name", f"the file has no {name}", f"add it as a key, or give --set {name}=...", item)
    if name in ("nc", "nm", "ne"):
        whole(value, what, item)
    elif isinstance(value, Word) and name != "mode" and value not in ("same", "valid"):
        raise wrong_value(what, "a number, True, False or None", value, item)
