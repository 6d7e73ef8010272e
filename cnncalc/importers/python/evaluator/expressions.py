"""Evaluates expressions."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from ....core.errors import SourceError, UsageError
from ....core.spans import SourceFile
from . import operations
from .changes import one_of
from .operations import binary, items_of, truth
from .runtime import Runtime
from .text import format_value
from .values import (
    MISSING,
    Builtin,
    CannotFollow,
    Function,
    Iterator,
    Keywords,
    Module,
    Scope,
    Super,
    Undecided,
    Unknown,
    Value,
    known,
)

OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and",
    ast.BitOr: "or", ast.BitXor: "xor", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Program(Protocol):
    """What the code of any file needs from the evaluation as a whole."""

    runtime: Runtime
    main: Module  # the file that the user named

    def find_global(self, module: Module, name: str) -> Value:
        """Looks up a name that no scope has: in star imports, the builtins and the settings."""

    def import_module(self, name: str, level: int, importer: Module) -> Value: ...


class ExpressionEvaluator:
    """Evaluates the expressions of one scope. An expression that cannot be followed gives an unknown value."""

    def __init__(self, program: Program, file: SourceFile, module: Module, scope: Scope) -> None:
        self.program = program
        self.runtime = program.runtime
        self.file = file
        self.module = module
        self.scope = scope
        self.function: Function | None = None
        self.receiver: Value = MISSING  # the function's first argument, for `super()`
        self.yielded: list[Value] = []

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def make_function(self, node: ast.FunctionDef | ast.Lambda) -> Function:
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Value:
        try:
            return _EVALUATORS.get(type(node), ExpressionEvaluator._unsupported)(self, node)
        except CannotFollow as error:
            return error.unknown

    def move_to(self, node: ast.AST) -> Runtime:
        """Makes a node the place of whatever happens next."""
        runtime = self.runtime
        runtime.file = self.file
        runtime.node = node
        return runtime

    def test(self, node: ast.expr) -> bool | Unknown:
        """Evaluates a condition."""
        value = self.evaluate(node)
        try:
            return truth(self.move_to(node), value)
        except CannotFollow as error:
            return error.unknown

    def begin_trial(self, cause: Unknown) -> int:
        """Opens a trial of code that may not run. While a model runs there is none, since it would add layers."""
        if self.runtime.report_error is not None:
            raise Undecided(cause)
        self.runtime.passed_over += 1
        return self.runtime.changes.begin(cause)

    def _on_trial(self, cause: Unknown, evaluate: Callable[[], Value]) -> Value:
        depth = self.begin_trial(cause)
        try:
            return evaluate()
        except UsageError:
            raise
        except SourceError:
            return cause
        finally:
            self.runtime.changes.settle(depth)

    def _unsupported(self, node: ast.expr) -> Value:
        raise Undecided(self.move_to(node).unknown("cnncalc does not follow this kind of expression"))

    # Names and containers

    def look_up(self, name: str) -> Value:
        scope: Scope | None = self.scope
        while scope is not None:
            if name in scope.attributes:
                return self.runtime.changes.current(scope.attributes[name])
            scope = scope.parent
        return self.program.find_global(self.module, name)

    def _name(self, node: ast.Name) -> Value:
        self.move_to(node)
        return self.look_up(node.id)

    def _constant(self, node: ast.Constant) -> Value:
        return node.value

    def _items(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Evaluates the items of a display or the arguments of a call, with `*` spread out."""
        items, unknown = self._items_as_far_as_known(nodes)
        if unknown is not None:
            raise CannotFollow(unknown.but(aliases=(*unknown.aliases, *items), is_data=False))
        return items

    def _items_as_far_as_known(self, nodes: Sequence[ast.expr]) -> tuple[list[Value], Unknown | None]:
        self.runtime.spend(len(nodes))
        items = []
        unknown = None
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node))
                continue
            iterable = self.evaluate(node.value)
            try:
                items += items_of(self.move_to(node), iterable)
                operations.check_length(self.runtime, len(items))
            except CannotFollow as error:
                unknown = error.unknown
                items.append(iterable)
        return items, unknown

    def _list(self, node: ast.List) -> Value:
        return self._items(node.elts)

    def _tuple(self, node: ast.Tuple) -> Value:
        return tuple(self._items(node.elts))

    def _set(self, node: ast.Set) -> Value:
        return self._make_set(self._items(node.elts))

    def _make_set(self, items: list[Value]) -> Value:
        operations.is_plain(self.runtime, items)
        return operations.apply_real(self.runtime, set, items)

    def _dict(self, node: ast.Dict) -> Value:
        pairs: list[Value] = []
        for key, value in zip(node.keys, node.values):
            if key is None:
                pairs += self._mapping(self.evaluate(value)).items()
            else:
                pairs.append((self.evaluate(key), self.evaluate(value)))
        return self._make_dict(pairs)

    def _make_dict(self, pairs: list[Value]) -> Value:
        operations.is_plain(self.runtime, [key for key, _ in pairs])
        return operations.apply_real(self.runtime, dict, pairs)

    def _mapping(self, value: Value) -> Keywords:
        """Reads what follows `**`."""
        if isinstance(value, dict):
            return value
        keys = items_of(self.runtime, self.runtime.call_method(value, "keys"))
        return {key: operations.get_item(self.runtime, value, key) for key in keys}

    def _comprehension(self, node: Comprehension) -> Value:
        items: list[Value] = []
        outer_scope = self.scope
        iterable = self.evaluate(node.generators[0].iter)
        self.scope = Scope(outer_scope)
        try:
            self._generate(node, 0, iterable, items)
        finally:
            self.scope = outer_scope
        if isinstance(node, ast.GeneratorExp):
            return Iterator(lambda: items, items)
        if isinstance(node, ast.DictComp):
            return self._make_dict(items)
        return self._make_set(items) if isinstance(node, ast.SetComp) else items

    def _generate(self, node: Comprehension, level: int, iterable: Value, items: list[Value]) -> None:
        """Runs one `for` clause of a comprehension, and those inside it."""
        try:
            for item in items_of(self.move_to(node), iterable):
                self._generate_for_item(node, level, item, items)
        except CannotFollow as error:
            cause = error.unknown
            item = cause.but(aliases=(*cause.aliases, iterable), path="")
            if self.runtime.report_error is None:
                self._on_trial(cause, partial(self._try_item, node, level, item, items))
            raise CannotFollow(one_of([cause, *items], cause)) from None

    def _try_item(self, node: Comprehension, level: int, item: Value, items: list[Value]) -> None:
        """Evaluates a comprehension's body for an unknown item, to see what it changes."""
        self.assign(node.generators[level].target, item)
        for condition in node.generators[level].ifs:
            self.evaluate(condition)
        try:
            self._generate_inner(node, level, items)
        except CannotFollow:
            return

    def _generate_for_item(self, node: Comprehension, level: int, item: Value, items: list[Value]) -> None:
        self.runtime.spend()
        clause = node.generators[level]
        self.assign(clause.target, item)
        if all(self.test(condition) for condition in clause.ifs):
            self._generate_inner(node, level, items)

    def _generate_inner(self, node: Comprehension, level: int, items: list[Value]) -> None:
        if level + 1 < len(node.generators):
            self._generate(node, level + 1, self.evaluate(node.generators[level + 1].iter), items)
        elif isinstance(node, ast.DictComp):
            items.append((self.evaluate(node.key), self.evaluate(node.value)))
        else:
            items.append(self.evaluate(node.elt))

    # Attributes, items and calls

    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.evaluate(node.value)
        return self.move_to(node).get_attribute(owner, node.attr)

    def _subscript(self, node: ast.Subscript) -> Value:
        container = self.evaluate(node.value)
        key = self.evaluate(node.slice)
        try:
            return operations.get_item(self.move_to(node), container, key)
        except CannotFollow as error:
            return one_of([error.unknown, container], error.unknown)

    def _slice(self, node: ast.Slice) -> Value:
        return slice(*[part and self.evaluate(part) for part in (node.lower, node.upper, node.step)])

    def _call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args:
            return self._super(node)
        if isinstance(node.func, ast.Name) and node.func.id == "globals":
            return self.module.attributes
        callee = self.evaluate(node.func)
        args, unknown = self._items_as_far_as_known(node.args)
        kwargs = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            try:
                kwargs.update({keyword.arg: value} if keyword.arg else self._mapping(value))
            except CannotFollow as error:
                unknown = error.unknown
        runtime = self.move_to(node)
        if unknown is None or isinstance(callee, Unknown):
            return runtime.call(callee, args, kwargs)
        if isinstance(callee, Builtin):
            return unknown.but(aliases=tuple(args), is_data=False, path="")
        return runtime.pass_over(unknown.but(is_data=False, path=""), [callee, *args, *kwargs.values()])

    def _super(self, node: ast.Call) -> Value:
        if self.function is None or self.function.owner is None or self.receiver is MISSING:
            raise Undecided(self.move_to(node).unknown("super() stands outside a method"))
        return Super(self.function.owner, self.receiver)

    def _lambda(self, node: ast.Lambda) -> Value:
        return self.make_function(node)

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        value = node.value and self.evaluate(node.value)
        operations.in_place(self.runtime, "add", self.yielded, [value] if isinstance(node, ast.Yield) else value)

    # Operators

    def _binary(self, node: ast.BinOp) -> Value:
        left = self.evaluate(node.left)
        right = self.evaluate(node.right)
        return binary(self.move_to(node), OPERATORS[type(node.op)], left, right)

    def _unary(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return not self.test(node.operand)
        operand = self.evaluate(node.operand)
        return operations.unary(self.move_to(node), OPERATORS[type(node.op)], operand)

    def _boolean(self, node: ast.BoolOp, start: int = 0) -> Value:
        value = self.evaluate(node.values[start])
        if start == len(node.values) - 1:
            return value
        try:
            is_true = truth(self.move_to(node), value)
        except CannotFollow as error:
            rest = self._on_trial(error.unknown, partial(self._boolean, node, start + 1))
            return one_of([value, error.unknown, rest], error.unknown)
        if is_true == isinstance(node.op, ast.Or):
            return value
        return self._boolean(node, start + 1)

    def _conditional(self, node: ast.IfExp) -> Value:
        condition = self.test(node.test)
        if not isinstance(condition, Unknown):
            return self.evaluate(node.body if condition else node.orelse)
        values = [self._on_trial(condition, partial(self.evaluate, branch)) for branch in (node.body, node.orelse)]
        return one_of(values, condition)

    def _compare(self, node: ast.Compare) -> Value:
        left = self.evaluate(node.left)
        result: Value = True
        for operator, operand in zip(node.ops, node.comparators):
            if not truth(self.runtime, result):
                break
            right = self.evaluate(operand)
            result = _compare(self.move_to(node), operator, left, right)
            left = right
        return result

    def _joined_string(self, node: ast.JoinedStr) -> Value:
        pieces = known([self.evaluate(piece) for piece in node.values])
        return operations.checked_size(self.runtime, "".join(pieces))

    def _formatted_value(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        specification = known(self.evaluate(node.format_spec)) if node.format_spec else ""
        conversion = chr(node.conversion) if node.conversion > 0 else None
        return operations.apply_real(
            self.runtime, partial(format_value, self.runtime), value, specification, conversion
        )


def _compare(runtime: Runtime, operator: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Is | ast.IsNot):
        is_same = operations.known_now(runtime, left) is operations.known_now(runtime, right)
        return is_same == isinstance(operator, ast.Is)
    if isinstance(operator, ast.In | ast.NotIn):
        return operations.contains(runtime, right, left) == isinstance(operator, ast.In)
    return binary(runtime, OPERATORS[type(operator)], left, right)


_EVALUATORS: dict[type, Callable[[ExpressionEvaluator, Any], Value]] = {
    ast.Name: ExpressionEvaluator._name,
    ast.Constant: ExpressionEvaluator._constant,
    ast.List: ExpressionEvaluator._list,
    ast.Tuple: ExpressionEvaluator._tuple,
    ast.Set: ExpressionEvaluator._set,
    ast.Dict: ExpressionEvaluator._dict,
    ast.ListComp: ExpressionEvaluator._comprehension,
    ast.SetComp: ExpressionEvaluator._comprehension,
    ast.DictComp: ExpressionEvaluator._comprehension,
    ast.GeneratorExp: ExpressionEvaluator._comprehension,
    ast.Attribute: ExpressionEvaluator._attribute,
    ast.Subscript: ExpressionEvaluator._subscript,
    ast.Slice: ExpressionEvaluator._slice,
    ast.Call: ExpressionEvaluator._call,
    ast.Lambda: ExpressionEvaluator._lambda,
    ast.NamedExpr: ExpressionEvaluator._named,
    ast.Yield: ExpressionEvaluator._yield,
    ast.YieldFrom: ExpressionEvaluator._yield,
    ast.BinOp: ExpressionEvaluator._binary,
    ast.UnaryOp: ExpressionEvaluator._unary,
    ast.BoolOp: ExpressionEvaluator._boolean,
    ast.IfExp: ExpressionEvaluator._conditional,
    ast.Compare: ExpressionEvaluator._compare,
    ast.JoinedStr: ExpressionEvaluator._joined_string,
    ast.FormattedValue: ExpressionEvaluator._formatted_value,
}
