"""Compiles a parsed expression into a function of a scope. Only what is listed here can be evaluated."""

import ast
from collections import ChainMap
from collections.abc import Callable, Collection

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, listed, quoted
from ...core.options import PADDING_WORDS
from ...core.shapes import AXES
from ...layers import LAYER_TYPES
from .arithmetic import COMPARISONS, FUNCTIONS, OPERATORS, Number, calculate, format_value, number, truth
from .parser import Parsed, Quoted, unparsable
from .scope import BareWord, Scope, Value, ValueList

Expression = Callable[[Scope], Value]
_DEEPEST = 100


def constant(value: Value) -> Expression:
    return lambda _: value


def listing(expressions: list[Expression]) -> Expression:
    return lambda scope: ValueList([expression(scope) for expression in expressions])


class Tree:
    def __init__(self, name: Callable[[str, Collection[str]], Expression], parsed: Parsed, text: str) -> None:
        self.name = name
        self.atom = parsed.atom
        self.text = text

    def compile(self, node: ast.expr, depth: int, keywords: tuple[str, ...] = ()) -> Expression:
        if depth > _DEEPEST:
            raise SourceError(Code.LIMIT, "an expression is nested too deeply")
        depth += 1
        match node:
            case ast.Name(name):
                atom = self.atom(name)
                if isinstance(atom, Quoted):
                    return lambda scope: scope.word(atom)
                return self.name(atom, keywords) if isinstance(atom, str) else constant(atom)
            case ast.Tuple(items) | ast.List(items):
                return listing([self.compile(item, depth, keywords) for item in items])
            case ast.BinOp(op=ast.BitOr()):
                return listing([self.compile(size, depth) for size in _sizes(node)])
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                function, first, second = (
                    OPERATORS[type(operator)],
                    self.compile(left, depth),
                    self.compile(right, depth),
                )
                return lambda scope: calculate(function, first(scope), second(scope))
            case ast.UnaryOp(operator, operand):
                inner, sign = self.compile(operand, depth), -1 if isinstance(operator, ast.USub) else 1
                if isinstance(operator, ast.Not):
                    return lambda scope: not truth(inner(scope))
                return lambda scope: sign * number(inner(scope))
            case ast.BoolOp(operator, operands):
                return _short_circuit([self.compile(each, depth) for each in operands], isinstance(operator, ast.Or))
            case ast.IfExp(test, body, otherwise):
                condition = self.compile(test, depth)
                yes, no = self.compile(body, depth, keywords), self.compile(otherwise, depth, keywords)
                return lambda scope: yes(scope) if truth(condition(scope)) else no(scope)
            case ast.Compare():
                return self.comparison(node, depth)
            case ast.Subscript(items, position):
                return _element(self.compile(items, depth), self.compile(position, depth))
            case ast.Attribute(owner, attribute):
                return _attribute(self.compile(owner, depth), str(self.atom(attribute)))
            case ast.Call(ast.Name(name)):
                return self.call(str(self.atom(name)), node, depth)
        raise unparsable(self.text)

    def comparison(self, node: ast.Compare, depth: int) -> Expression:
        operands = [node.left, *node.comparators]
        expressions = [self.compile(operand, depth) for operand in operands]
        atoms = [self.atom(operand.id) if isinstance(operand, ast.Name) else None for operand in operands]
        tests = [COMPARISONS[type(operator)] for operator in node.ops]

        def evaluate(scope: Scope) -> Value:
            values = [expression(scope) for expression in expressions]
            if len(values) == 2 and type(values[0]) is type(values[1]) is int:
                return tests[0](*values)
            _refuse_undefined(values, atoms, scope)
            scope.meter.work += sum(value.size // 16 for value in values if isinstance(value, ValueList))
            return all(test(left, right) for test, left, right in zip(tests, values, values[1:]))

        return evaluate

    def call(self, name: str, node: ast.Call, depth: int) -> Expression:
        if name.lower() not in FUNCTIONS:
            hint = did_you_mean(name, FUNCTIONS, f"the functions are {listed(FUNCTIONS)}")
            if name.lower() in LAYER_TYPES:
                hint = f"a layer takes its options after a colon, as in {{{name}: ...}}"
            raise SourceError(Code.BAD_EXPRESSION, f"there is no function {quoted(name)}", hint)
        function, most = FUNCTIONS[name.lower()]
        named = [keyword.arg and self.atom(keyword.arg) for keyword in node.keywords]
        arguments = [self.compile(each, depth) for each in (*node.args, *(keyword.value for keyword in node.keywords))]
        if not node.args or len(arguments) > most or (named and (named != ["divisor"] or most != 2)):
            usage = {1: "(x)", 2: "(x, divisor=8)"}.get(most, "(a, b, ...)")  # type: ignore[call-overload]
            raise SourceError(
                Code.BAD_EXPRESSION, f"{quoted(self.text)} has the wrong arguments", f"it is {name}{usage}"
            )

        def evaluate(scope: Scope) -> Value:
            values = [argument(scope) for argument in arguments]
            if most > 2 and len(values) == 1 and isinstance(values[0], ValueList) and values[0]:
                scope.meter.charge(len(values[0]) // 16)
                values = list(values[0])
            return calculate(function, *values)

        return evaluate


def _refuse_undefined(values: list[Value], atoms: list[Number | str | None], scope: Scope) -> None:
    """A misspelt variable is a word too, and must not quietly compare as unequal."""
    words = [(value, atom) for value, atom in zip(values, atoms) if isinstance(value, BareWord)]
    optional = any(value is None and atom not in ("none", "None") for value, atom in zip(values, atoms))
    undefined = all(
        type(atom) is str
        and atom.lower() not in PADDING_WORDS
        and atom not in ChainMap(scope.variables, scope.arguments)
        for _, atom in words
    )
    if words and undefined and not optional and words[0][0].lower() not in ("yes", "no"):
        raise words[0][0].unknown()


def _sizes(node: ast.expr) -> list[ast.expr]:
    sizes: list[ast.expr] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        sizes.insert(0, node.right)
        node = node.left
    return [node, *sizes]


def _short_circuit(operands: list[Expression], stop_at: bool) -> Expression:
    def evaluate(scope: Scope) -> Value:
        for operand in operands[:-1]:
            if truth(value := operand(scope)) == stop_at:
                return value
        return operands[-1](scope)

    return evaluate


def _element(items: Expression, position: Expression) -> Expression:
    def evaluate(scope: Scope) -> Value:
        values, index = items(scope), number(position(scope))
        if not isinstance(values, ValueList):
            raise (
                values.unknown()
                if isinstance(values, BareWord)
                else SourceError(Code.BAD_EXPRESSION, f"{format_value(values)} is not a list")
            )
        if not isinstance(index, int) or not -len(values) <= index < len(values):
            message = f"there is no item {format_value(index)} in a list of {len(values)}"
            raise SourceError(Code.BAD_EXPRESSION, message, "items count from 0; is repeat larger than the list?")
        return values[index]

    return evaluate


def _attribute(owner: Expression, attribute: str) -> Expression:
    def evaluate(scope: Scope) -> Value:
        step = owner(scope)
        if not isinstance(step, BareWord):
            raise SourceError(Code.BAD_EXPRESSION, f"{format_value(step)} is not a step, so it has no {attribute}")
        if attribute in AXES:
            return scope.size(step.scope.step(step).node, attribute)
        return step.scope.word(f"{step}.{attribute}")

    return evaluate
