"""Compiles values into functions of a scope. Only what is listed here can be evaluated."""

import ast
from collections.abc import Callable, Collection

from ..core import limits
from ..core.diagnostics import Fault, did_you_mean, listed, quoted
from ..core.options import PADDING_WORDS
from ..core.shapes import AXES, MAX_NAMED_RANK, axis_names
from .arithmetic import COMPARISONS, FUNCTIONS, OPERATORS, calculate, number, show, truth
from .nodes import NOTHING, Item, Mapping, Scalar, Sequence
from .scope import UNKNOWN, Meter, NamedNumber, Scope, Unknown, Value, Values, Word
from .tokens import Parsed, Quoted, parse, unparsable

Expression = Callable[[Scope], Value]
_DEEPEST = 100
_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None, "null": None}


def constant(value: Value) -> Expression:
    return lambda _: value


def work_of(item: Item) -> int:
    """Roughly how long it takes to evaluate, in thirtieths of a step."""
    if isinstance(item, Scalar):
        return len(item.text) + 300 * (item.text.count("**") + item.text.count("sqrt"))
    children = item.items if isinstance(item, Sequence) else [value for _, value in item.pairs]
    return 10 + sum(map(work_of, children))


class Compiler:
    """For one file. In its `defaults`, a variable hides a block's argument, since that is where they are written."""

    def __init__(self, meter: Meter, channels_last: bool = False, variables_first: bool = False) -> None:
        self.meter = meter
        self.channels_last = channels_last
        self.variables_first = variables_first
        self._compiled: dict[tuple[str, tuple[str, ...]], Expression] = {}

    def value(self, item: Item, keywords: tuple[str, ...] = ()) -> Expression:
        """Raises a `Fault`. `keywords` win over variables."""
        if isinstance(item, Scalar):
            key = (item.text, keywords)
            if key not in self._compiled:
                self._compiled[key] = self._scalar(item, keywords)
            return self._compiled[key]
        self.meter.charge(1, item)
        items = item.items if isinstance(item, Sequence) else self._named_axes(item)
        return _listing([self.value(each, keywords) for each in items])

    def argument(self, item: Item) -> Expression:
        """A value whose use is not known yet, so it may also be a step's name such as `enc-1`, or an axis."""
        if isinstance(item, Sequence):
            return _listing([self.argument(each) for each in item.items])
        if isinstance(item, Mapping):
            return self.value(item)
        text = item.text
        expression = self._or_word(item)
        if text in AXES or text.isdigit():
            return lambda scope: _named(expression(scope), scope, text)
        if text.isidentifier() or text.replace(".", "").isdigit():
            return expression
        return lambda scope: scope.word(text) if text in scope.steps else expression(scope)

    def reference(self, item: Item) -> Expression:
        """In `from`, `with` and `shares`, a step's name is plain text unless a variable of that name holds a step."""
        if isinstance(item, Sequence):
            return _listing([self.reference(each) for each in item.items])
        if isinstance(item, Mapping):
            raise Fault("bad-value", "this must be the name of a step, or a list of names", at=item)
        text, expression = item.text, self._or_word(item)

        def evaluate(scope: Scope) -> Value:
            variable = scope.arguments.get(text, scope.variables.get(text, 0))
            if isinstance(variable, Word | Values) or variable is None:
                return variable
            if isinstance(variable, NamedNumber):
                return variable.word
            if variable is not UNKNOWN and scope.find(text):
                return scope.word(text)
            try:
                value = expression(scope)
            except Fault:
                if "[" in text or " if " in text:
                    raise
                return scope.word(text)
            return scope.word(text) if text.isdigit() or text in AXES else value

        return evaluate

    def _or_word(self, item: Scalar) -> Expression:
        try:
            return self.value(item)
        except Fault as fault:
            if fault.code == "limit":
                raise
            syntax_fault = fault

        def evaluate(scope: Scope) -> Value:
            word = scope.word(item.text)
            word.syntax_fault = syntax_fault
            return word

        return evaluate

    def _scalar(self, item: Scalar, keywords: tuple[str, ...]) -> Expression:
        text = item.text
        if text in NOTHING:
            return constant(None)
        if text.isascii() and text.isdigit() and len(text) < 18:
            return constant(int(text))
        try:
            if text.isidentifier() and text.isascii():
                return self.name(text, keywords)
            self.meter.charge(1 + min(len(text), limits.EXPRESSION_LENGTH) // 4, item)
            parsed = parse(text)
            return _Tree(self, parsed, text).compile(parsed.tree, 0, keywords)
        except Fault as fault:
            fault.at = item
            raise

    def name(self, name: str, keywords: Collection[str] = ()) -> Expression:
        lower = name.lower()
        if lower in _CONSTANTS:
            return constant(_CONSTANTS[lower])
        if lower in keywords:
            return lambda scope: scope.word(lower)
        variables_first = self.variables_first

        def evaluate(scope: Scope) -> Value:
            value = scope.variables[name] if variables_first and name in scope.variables else scope.lookup(name)
            if type(value) is Values:
                scope.meter.work += value.size // 256
            elif value is UNKNOWN:
                raise Unknown
            return value

        return evaluate

    def _named_axes(self, item: Mapping) -> list[Item]:
        """In the file's layout, like any other shape in it."""
        by_axis = {key.text.lower(): value for key, value in item.pairs}
        names = axis_names(min(len(item.pairs), MAX_NAMED_RANK))
        if not names or sorted(by_axis) != sorted(names) or len(by_axis) != len(item.pairs):
            keys = listed(quoted(key.text) for key, _ in item.pairs[:6])
            hint = "a shape has channels, and then length, or height and width, or depth, height and width"
            raise Fault("bad-value", f"a mapping here must be the axes of a shape, but its keys are {keys}", hint, item)
        return [by_axis[name] for name in (names[1:] + names[:1] if self.channels_last else names)]


def _listing(expressions: list[Expression]) -> Expression:
    return lambda scope: Values([expression(scope) for expression in expressions])


def _named(value: Value, scope: Scope, text: str) -> Value:
    if not isinstance(value, int) or (text not in AXES and text not in scope.steps):
        return value
    number = NamedNumber(value)
    number.word = scope.word(text)
    return number


class _Tree:
    def __init__(self, compiler: Compiler, parsed: Parsed, text: str) -> None:
        self.compiler = compiler
        self.atom = parsed.atom
        self.text = text

    def compile(self, node: ast.expr, depth: int, keywords: tuple[str, ...] = ()) -> Expression:
        if depth > _DEEPEST:
            raise Fault("limit", "an expression is nested too deeply")
        depth += 1
        match node:
            case ast.Name(name):
                atom = self.atom(name)
                if isinstance(atom, Quoted):
                    return lambda scope: scope.word(atom)
                return self.compiler.name(atom, keywords) if isinstance(atom, str) else constant(atom)
            case ast.Tuple(items) | ast.List(items):
                return _listing([self.compile(item, depth, keywords) for item in items])
            case ast.BinOp(op=ast.BitOr()):
                return _listing([self.compile(size, depth) for size in _sizes(node)])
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
        bare = [atom if type(atom) is str and atom.lower() not in PADDING_WORDS else None for atom in atoms]
        tests = [COMPARISONS[type(operator)] for operator in node.ops]

        def evaluate(scope: Scope) -> Value:
            values = [expression(scope) for expression in expressions]
            # A misspelt variable is a word too, and must not quietly compare as unequal.
            words = [value for value in values if isinstance(value, Word)]
            undefined = [
                value
                for value, atom in zip(values, bare)
                if isinstance(value, Word) and atom and atom not in scope.variables and atom not in scope.arguments
            ]
            optional = any(value is None and atom not in ("none", "None") for value, atom in zip(values, atoms))
            if (
                undefined
                and len(undefined) == len(words)
                and not optional
                and undefined[0].lower() not in ("yes", "no")
            ):
                raise undefined[0].unknown()
            scope.meter.work += sum(value.size // 16 for value in values if isinstance(value, Values))
            return all(test(left, right) for test, left, right in zip(tests, values, values[1:]))

        return evaluate

    def call(self, name: str, node: ast.Call, depth: int) -> Expression:
        if name.lower() not in FUNCTIONS:
            hint = did_you_mean(name, FUNCTIONS, f"the functions are {listed(FUNCTIONS)}")
            raise Fault("bad-expression", f"there is no function {quoted(name)}", hint)
        function, most = FUNCTIONS[name.lower()]
        named = [keyword.arg and self.atom(keyword.arg) for keyword in node.keywords]
        arguments = [self.compile(each, depth) for each in (*node.args, *(keyword.value for keyword in node.keywords))]
        if not node.args or len(arguments) > most or (named and (named != ["divisor"] or most != 2)):
            usage = {1: "(x)", 2: "(x, divisor=8)"}.get(most, "(a, b, ...)")  # type: ignore[call-overload]
            raise Fault("bad-expression", f"{quoted(self.text)} has the wrong arguments", f"it is {name}{usage}")

        def evaluate(scope: Scope) -> Value:
            values = [argument(scope) for argument in arguments]
            if most > 2 and len(values) == 1 and isinstance(values[0], Values) and values[0]:
                scope.meter.charge(len(values[0]) // 16)
                values = list(values[0])
            return calculate(function, *values)

        return evaluate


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
        if not isinstance(values, Values):
            raise (
                values.unknown()
                if isinstance(values, Word)
                else Fault("bad-expression", f"{show(values)} is not a list")
            )
        if not isinstance(index, int) or not -len(values) <= index < len(values):
            message = f"there is no item {show(index)} in a list of {len(values)}"
            raise Fault("bad-expression", message, "items count from 0; is repeat larger than the list?")
        return values[index]

    return evaluate


def _attribute(owner: Expression, attribute: str) -> Expression:
    def evaluate(scope: Scope) -> Value:
        step = owner(scope)
        if not isinstance(step, Word):
            raise Fault("bad-expression", f"{show(step)} is not a step, so it has no {attribute}")
        if attribute in AXES:
            return scope.size(step.scope.step(step).node, attribute)
        return step.scope.word(f"{step}.{attribute}")

    return evaluate
