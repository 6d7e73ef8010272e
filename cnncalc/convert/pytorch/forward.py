"""Writes the `forward` method of a class."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ...analysis.outline import belongs_to_row
from ...core.node import Node
from ..structure.components import Component
from ..structure.parameters import ParameterUse
from ..structure.templates import TemplateSet
from .snippets import Snippet, fill
from .syntax import INDENT, Identifiers, break_line, literal, space_slices

_MOST_LAYERS_IN_LINE = 3
_SHORT_NAMES = ("x", "y")
_AMBIGUOUS_NAMES = ("l", "I", "O")  # which linters refuse


class CodeLine(NamedTuple):
    """A statement in a method."""

    code: str
    condition: str | None = None


def method_lines(name: str, parameters: Iterable[str], statements: Iterable[CodeLine]) -> list[str]:
    """Writes a method. Consecutive statements that have the same condition go under one `if`."""
    lines = break_line(f"def {name}({', '.join(['self', *parameters])}):", INDENT)
    for condition, group in groupby(statements, lambda statement: statement.condition):
        indent = 2 * INDENT
        if condition:
            lines.append(f"{indent}if {condition}:")
            indent += INDENT
        for statement in group:
            lines += break_line(statement.code, indent)
    return lines


def fallback_name(component: Component) -> str:
    """What to call a component whose own name makes no identifier."""
    if component.type.isascii() and component.type.isidentifier():
        return component.type.lower()
    return "block"


class ForwardWriter:
    """Writes the `forward` of one call. A tensor that only the next line reads is x or y, and others are named.

    `snippets` has the code that applies each child, and `global_names` are those of the file. With `checks_sizes`, it
    starts by refusing inputs of other sizes than the network's.
    """

    def __init__(
        self,
        body: Component,
        snippets: Mapping[Component, Sequence[Snippet]],
        templates: TemplateSet,
        global_names: Iterable[str],
        checks_sizes: bool,
    ) -> None:
        self.stored_parameters: dict[str, None] = {}  # those that `forward` reads, so the constructor must keep
        self._body = body
        self._snippets = snippets
        self._templates = templates
        self._identifiers = Identifiers([*global_names, "self", *_SHORT_NAMES, *_AMBIGUOUS_NAMES])
        self._outputs = set(body.outputs)
        self._groups = self._group_into_statements()
        self._last_read = {node: line for line, group in enumerate(self._groups) for node in group[0].inputs}
        self._last_read |= dict.fromkeys(body.outputs, len(self._groups))
        arguments = self._argument_names()
        self._variables = dict(zip(body.inputs, arguments))
        self._contents = dict(zip(arguments, body.inputs))  # the tensor that each variable holds so far
        checks = self._size_checks() if checks_sizes else []
        self.lines = method_lines("forward", arguments, checks + self._statements())

    def _size_checks(self) -> list[CodeLine]:
        return [CodeLine(f"check_size({self._variables[node]}, {literal(node.shape)})") for node in self._body.inputs]

    def _argument_names(self) -> list[str]:
        inputs = self._body.inputs
        if len(inputs) == 1:
            return ["x"]
        if self._body is self._templates.root:
            return [self._identifiers.take(node.name, "input") for node in inputs]
        if len(inputs) == 2:
            return ["x", self._identifiers.take("skip")]
        return [self._identifiers.take(f"skip{position}") if position else "x" for position in range(len(inputs))]

    def _group_into_statements(self) -> list[list[Component]]:
        """Puts the layers of one row of the outline on one line."""
        groups: list[list[Component]] = []
        for child in self._body.children:
            if groups and self._continues_line(groups[-1], child):
                groups[-1].append(child)
            else:
                groups.append([child])
        return groups

    def _continues_line(self, group: Sequence[Component], child: Component) -> bool:
        conditions = self._templates.conditions
        if group[0].is_call or child.is_call or conditions.get(child) is not conditions.get(group[0]):
            return False
        row = [layer.last_node for layer in group]
        if len(row) >= _MOST_LAYERS_IN_LINE or row[-1] in self._outputs:
            return False
        return belongs_to_row(child.network, row, child.last_node)

    def _statements(self) -> list[CodeLine]:
        statements: list[CodeLine] = []
        for line, group in enumerate(self._groups):
            expression = self._expression(group)
            is_last = line == len(self._groups) - 1
            if is_last and group[-1].outputs == self._body.outputs and group[0] not in self._templates.conditions:
                return [*statements, CodeLine(f"return {expression}")]
            statements += self._assignment(line, expression)
        return [*statements, CodeLine(f"return {self._variable_list(self._body.outputs)}")]

    def _expression(self, group: Sequence[Component]) -> str:
        operands = [self._variables[node] for node in group[0].inputs]
        for child in group:
            for snippet in self._snippets[child]:
                operands = [space_slices(fill(snippet, self._templates.uses, operands, self._read_parameter))]
        return operands[0]

    def _read_parameter(self, use: ParameterUse) -> str:
        assert use.parameter is not None  # only specs have a word for the input's channels
        self.stored_parameters[use.parameter.name] = None
        return use.text(prefix="self.")

    def _assignment(self, line: int, expression: str) -> list[CodeLine]:
        """Assigns a line's outputs. If a flag can skip the line, they first get the tensor that bypasses it."""
        group = self._groups[line]
        flag = self._templates.conditions.get(group[0])
        bypass = self._body.bypass(group[0]) if flag else None
        statements = []
        for output in group[-1].outputs:
            variable = self._choose_variable(output, line, bypass)
            self._variables[output] = variable
            self._contents[variable] = output
            if bypass and variable != self._variables[bypass]:
                statements.append(CodeLine(f"{variable} = {self._variables[bypass]}"))
        condition = self._read_parameter(ParameterUse(1, flag)) if flag else None
        return [*statements, CodeLine(f"{self._variable_list(group[-1].outputs)} = {expression}", condition)]

    def _choose_variable(self, output: Node, line: int, bypass: Node | None) -> str:
        first = self._groups[line][0]
        if output not in self._last_read:
            return "_"
        if bypass and self._last_read[bypass] == line:
            return self._variables[bypass]
        free = [name for name in _SHORT_NAMES if self._is_free(name, line)]
        if free and self._is_short_lived(output, line):
            # With a bypass the variable is assigned before the line runs, so it must not hold one of its inputs.
            overwrites_input = bypass and self._contents.get(free[0]) in first.inputs
            if not overwrites_input:
                return free[0]
        return self._identifiers.take(self._body.local_name(first), fallback_name(first))

    def _is_free(self, variable: str, line: int) -> bool:
        """Whether no line after this one needs what the variable holds."""
        return variable not in self._contents or self._last_read.get(self._contents[variable], 0) <= line

    def _is_short_lived(self, tensor: Node, line: int) -> bool:
        """Whether only the next line reads it, and that line has no more inputs than there are short names."""
        following = line + 1
        if following == len(self._groups) or self._last_read[tensor] != following:
            return False
        return len(self._groups[following][0].inputs) <= len(_SHORT_NAMES)

    def _variable_list(self, tensors: Sequence[Node]) -> str:
        return ", ".join(self._variables[tensor] for tensor in tensors)
