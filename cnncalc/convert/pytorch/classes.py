"""Writes one call as a class."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from ...core.node import Node
from ...core.options import REQUIRED
from ..parts import Part
from ..templates import CHANNELS, Parameter, Slot
from .code import Expression, Identifiers, Keyword, Operation, call, fit, literal, spaced_slices, spell, value_of

Operations = Mapping[Node, list[Operation]]
Statement = tuple[str | None, str]  # the condition that it runs under, and its text
_BODY = " " * 8
_LONGEST_STATEMENT = 3  # layers
MODULE_ATTRIBUTES = """T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda double
dump_patches eval extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu
load_state_dict modules mtia named_buffers named_children named_modules named_parameters parameters
register_backward_hook register_buffer register_forward_hook register_forward_pre_hook register_full_backward_hook
register_full_backward_pre_hook register_load_state_dict_post_hook register_load_state_dict_pre_hook register_module
register_parameter register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state
set_submodule share_memory state_dict to to_empty train training type xpu zero_grad"""


def constructors(part: Part, operations: Operations) -> list[str]:
    """Of the modules that it would put in a Sequential."""
    if part.template:
        required = [slot for slot in part.slots if slot.default is REQUIRED and slot.kind == CHANNELS]
        positional = required if len(required) <= 3 else []
        keywords = (Keyword(slot.name, slot) for slot in part.slots if slot not in positional)
        return [spell((*call(part.template.name, *positional)[:-1], *keywords, ")"))]
    if not part.parts:
        return [spell(each.module or ()) for each in operations[part.node]]
    items: list[str] = []
    for text, run in groupby(text for each in part.parts for text in constructors(each, operations)):
        count = len(list(run))
        items += [f"*[{text} for _ in range({count})]"] if count > 2 else [text] * count
    return [f"nn.Sequential({', '.join(items)})"]


class Class:
    def __init__(self, body: Part, parameters: list[Parameter], operations: Operations, taken: Iterable[str]) -> None:
        """`taken` are the names of the file."""
        self.body = body
        self.parameters = parameters
        self.operations = operations
        self.variables = Identifiers([*taken, "self", "x", "y", "l", "I", "O"])
        self.stored: dict[str, None] = {}  # the parameters that `forward` needs
        self.assignments: list[Statement] = []
        self.attributes: dict[Part, list[str]] = {}  # for each operation; empty where it is no module
        self.code: dict[Part, list[Expression]] = {}
        names = Identifiers([*MODULE_ATTRIBUTES.split(), *(each.name for each in parameters)])
        for part in body.parts:
            self._declare(part, names)

    def _declare(self, part: Part, names: Identifiers) -> None:
        applied = call("", *range(len(part.inputs)))
        pieces = [Operation(module=())] if part.parts else self.operations[part.node]
        self.attributes[part], self.code[part] = [], []
        for index, operation in enumerate(pieces):
            name = ""
            if operation.expression is None and part.twin:
                name = self.attributes[part.twin][index]
            elif operation.expression is None:
                name = names.take(self.body.local_name(part) + operation.suffix, _fallback(part))
                constructor = constructors(part, self.operations)[index]
                self.assignments.append(
                    (part.condition.name if part.condition else None, f"self.{name} = {constructor}")
                )
            self.attributes[part].append(name)
            self.code[part].append(operation.expression or (f"self.{name}", *applied))

    def lines(self, name: str, docstring: list[str], last: Iterable[str] = ()) -> list[str]:
        """`last` are statements for the end of the constructor."""
        forward = self._forward()
        declared = [
            each.name if each.default is REQUIRED else f"{each.name}={literal(each.default)}"
            for each in self.parameters
        ]
        statements: list[Statement] = [
            *((None, f"self.{each} = {each}") for each in self.stored),
            *self.assignments,
            *((None, each) for each in last),
        ]
        constructor = [
            *fit(f"def __init__({', '.join(['self', *declared])}):", "    "),
            *_body([(None, "super().__init__()"), *statements]),
            "",
        ]
        heading = [f"class {name}(nn.Module):", *docstring, *[""] * bool(docstring)]
        return [*heading, *(constructor if statements or declared else []), *forward]

    def _stored_value(self, slot: Slot) -> str:
        if not (slot.term and slot.term.parameter):
            return value_of(slot)
        name = slot.term.parameter.name
        return str(slot.term).removesuffix(name) + self._stored(name)

    def _stored(self, parameter: str) -> str:
        self.stored[parameter] = None
        return f"self.{parameter}"

    def _statements(self) -> list[list[Part]]:
        """A norm or activation goes on the line of the layer before it."""
        reads = Counter([*self.body.outputs, *(node for part in self.body.parts for node in part.inputs)])
        statements: list[list[Part]] = []
        for before, part in zip([None, *self.body.parts], self.body.parts):
            follows = before and part.inputs == before.outputs and reads[part.inputs[0]] == 1 and not part.parts
            is_light = part.node.layer.role in ("norm", "activation") and self.code[part][0][0] != 0
            if (
                follows
                and is_light
                and part.condition is statements[-1][0].condition
                and len(statements[-1]) < _LONGEST_STATEMENT
            ):
                statements[-1].append(part)
            else:
                statements.append([part])
        return statements

    def _forward(self) -> list[str]:
        """A tensor that only the next line reads is x or y. The others are named after what makes them."""
        body, statements = self.body, self._statements()
        last_read = {node: time for time, parts in enumerate(statements) for node in parts[0].inputs}
        last_read |= dict.fromkeys(body.outputs, len(statements))
        names = dict(zip(body.inputs, self._arguments()))
        holder = {name: node for node, name in names.items()}
        signature = fit(f"def forward({', '.join(['self', *names.values()])}):", "    ")
        lines: list[Statement] = []
        for time, (parts, following) in enumerate(zip(statements, [*statements[1:], None])):
            first, outputs = parts[0], parts[-1].outputs
            tensors = [names[node] for node in first.inputs]
            for code in (code for part in parts for code in self.code[part]):
                tensors = [spaced_slices(spell(code, tensors, self._stored_value))]
            if not following and outputs == body.outputs and not first.condition:
                return [*signature, *_body([*lines, (None, f"return {tensors[0]}")])]
            passed = body.passed_on(first) if first.condition else None
            for node in outputs:
                free = [name for name in "xy" if name not in holder or last_read.get(holder[name], 0) <= time]
                is_brief = following and last_read.get(node) == time + 1 and len(following[0].inputs) < 3
                if node not in last_read:
                    names[node] = "_"
                elif passed and last_read[passed] == time:
                    names[node] = names[passed]
                elif is_brief and free and not (passed and holder.get(free[0]) in first.inputs):
                    names[node] = free[0]
                else:
                    names[node] = self.variables.take(body.local_name(first), _fallback(first))
                holder[names[node]] = node
                if passed and names[node] != names[passed]:
                    lines.append((None, f"{names[node]} = {names[passed]}"))
            condition = self._stored(first.condition.name) if first.condition else None
            lines.append((condition, f"{', '.join(names[node] for node in outputs)} = {tensors[0]}"))
        return [*signature, *_body([*lines, (None, f"return {', '.join(names[node] for node in body.outputs)}")])]

    def _arguments(self) -> Iterator[str]:
        inputs = self.body.inputs
        for index, node in enumerate(inputs):
            if len(inputs) == 1 or (index == 0 and self.body.template):
                yield "x"
            elif self.body.template:
                yield self.variables.take("skip" if len(inputs) == 2 else f"skip{index}")
            else:
                yield self.variables.take(node.name, "input")


def _body(statements: list[Statement]) -> Iterator[str]:
    for condition, run in groupby(statements, lambda statement: statement[0]):
        if condition:
            yield f"{_BODY}if {condition}:"
        yield from (line for _, text in run for line in fit(text, _BODY + "    " * bool(condition)))


def _fallback(part: Part) -> str:
    return part.type.lower() if part.type.isascii() and part.type.isidentifier() else "block"
