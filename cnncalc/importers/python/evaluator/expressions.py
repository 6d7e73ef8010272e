"""Evaluates expressions."""

import ast
import sys
from collections.abc import Callable
from functools import partial
from keyword import iskeyword
from typing import Any

from . import batches, operations, operators
from .changes import one_of
from .containers import ContainerEvaluator
from .operations import truth
from .operators import binary
from .runtime import Runtime
from .syntax import mentioned_names
from .text import format_value
from .values import (
    MISSING,
    BoundMethod,
    Builtin,
    CannotFollow,
    PythonFunction,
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
_SCOPE_READERS = frozenset({"super", "globals", "locals"})


class ExpressionEvaluator(ContainerEvaluator):
    """Evaluates expressions. One that cannot be followed gives an unknown value."""

    def evaluate(self, node: ast.expr) -> Value:
        try:
            return _EVALUATORS[type(node)](self, node)
        except CannotFollow as error:
            return error.unknown

    def _unsupported(self, node: ast.expr) -> Value:
        raise Undecided(self.move_to(node).unknown("cnncalc does not follow this kind of expression"))

    def _name(self, node: ast.Name) -> Value:
        variables = self.scope.attributes
        if node.id in variables and not self.runtime.changes.doubts:
            return variables[node.id]
        return self.look_up(node.id, node)

    def _constant(self, node: ast.Constant) -> Value:
        return node.value

    # Attributes, items and calls

    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.evaluate(node.value)
        attribute = self.move_to(node).get_attribute(owner, node.attr)
        if isinstance(owner, Unknown) and owner.is_batch:
            return batches.attribute_of_batch(owner, node.attr, attribute)
        return attribute

    def _subscript(self, node: ast.Subscript) -> Value:
        container = self.evaluate(node.value)
        key = self.evaluate(node.slice)
        if isinstance(container, Unknown) or isinstance(key, Unknown):
            self.runtime.passed_over += 1  # there may be no such item
        try:
            item = operations.get_item(self.move_to(node), container, key)
        except CannotFollow as error:
            return one_of([error.unknown, container], error.unknown)
        if batches.is_batch(container):
            return batches.marked(item, isinstance(key, int))
        return item

    def _slice(self, node: ast.Slice) -> Value:
        return slice(*[self.evaluate(part) if part else None for part in (node.lower, node.upper, node.step)])

    def _call(self, node: ast.Call) -> Value:
        name = node.func.id if type(node.func) is ast.Name else ""
        if name in _SCOPE_READERS and not node.args:
            return self._read_scope(node, name)
        callee = self.evaluate(node.func)
        args, unknown = self._items_as_far_as_known(node.args)
        kwargs = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                kwargs[keyword.arg] = value
                continue
            try:
                kwargs.update(self._mapping(value))
            except CannotFollow as error:
                unknown = error.unknown
        runtime = self.move_to(node)
        if name == "eval" and _is_eval_of_name(node, callee, args):
            value = self._look_up_dotted(args[0].removesuffix("()"), node)
            return runtime.call(value) if args[0].endswith("()") else value
        if unknown is not None and not isinstance(callee, Unknown):
            return _call_with_unknown_arguments(runtime, callee, [*args, *kwargs.values()], unknown)
        result = runtime.call(callee, args, kwargs)
        if not isinstance(result, Unknown) or _is_users_function(callee):
            return result
        result = runtime.other_models.note_call(node, callee, result, runtime.span(self.file, node))
        return batches.result_of_library_call(node, callee, args, kwargs, result)

    def _look_up_dotted(self, dotted_name: str, node: ast.Call) -> Value:
        """Stands for `eval` of a name, by which code picks a class or a function."""
        first, *attributes = dotted_name.split(".")
        value = self.look_up(first, node)
        for attribute in attributes:
            value = self.move_to(node).get_attribute(value, attribute)
        return value

    def _read_scope(self, node: ast.Call, function_name: str) -> Value:
        """Stands for `super()`, `globals()` or `locals()`."""
        if function_name == "super":
            return self._super(node)
        if function_name == "globals" or self.scope is self.module:
            return self.module.attributes
        if self.function is None or self.scope is not self.own_scope or self.scope.parent is not self.module:
            return self.move_to(node).unknown("cnncalc follows locals() only in a file's own functions and methods")
        variables = dict(self.scope.attributes)  # a copy, since changing it changes no variable
        if self.function.owner and "super" in mentioned_names(self.function.definition):
            variables["__class__"] = self.function.owner
        return variables

    def _super(self, node: ast.Call) -> Value:
        if self.function is None or self.function.owner is None or self.receiver is MISSING:
            raise Undecided(self.move_to(node).unknown("super() stands outside a method"))
        return Super(self.function.owner, self.receiver)

    def _lambda(self, node: ast.Lambda) -> Value:
        return self.make_function(node)

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        inner_scope = self.scope
        self.scope = self.own_scope
        self.assign(node.target, value)
        self.scope = inner_scope
        return value

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        """Notes what a generator may give. One that is followed item by item never gets here; see `generators`."""
        if node.value:
            self.yielded.append(self.evaluate(node.value))

    # Operators

    def _binary(self, node: ast.BinOp) -> Value:
        left = self.evaluate(node.left)
        right = self.evaluate(node.right)
        return binary(self.move_to(node), OPERATORS[type(node.op)], left, right)

    def _unary(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return not self.test(node.operand)
        operand = self.evaluate(node.operand)
        return operators.unary(self.move_to(node), OPERATORS[type(node.op)], operand)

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


def _is_users_function(callee: Value) -> bool:
    return isinstance(callee.function if isinstance(callee, BoundMethod) else callee, PythonFunction)


def _call_with_unknown_arguments(runtime: Runtime, callee: Value, arguments: list[Value], cause: Unknown) -> Unknown:
    """Stands for a call whose `*` or `**` is of unknown length."""
    cause = cause.but(is_batch=False, is_data=False, path="")
    if isinstance(callee, Builtin):
        return cause.but(aliases=tuple(arguments))
    return runtime.pass_over(cause, [callee, *arguments])


def _is_eval_of_name(node: ast.Call, callee: Value, args: list[Value]) -> bool:
    """Whether `eval` is given a dotted name, or a call of one without arguments."""
    match node, callee, args:
        case ast.Call(args=[_], keywords=[]), Builtin(), [str(text)]:
            parts = text.removesuffix("()").split(".")
            return all(part.isidentifier() and not iskeyword(part) for part in parts)
    return False


def _interned(value: Value) -> Value:
    """Python makes one object of all literals that look like the same name, which old code tests with `is`."""
    return sys.intern(value) if type(value) is str and value.isidentifier() else value


def _compare(runtime: Runtime, operator: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Is | ast.IsNot):
        is_same = _interned(operations.known_now(runtime, left)) is _interned(operations.known_now(runtime, right))
        return is_same == isinstance(operator, ast.Is)
    if isinstance(operator, ast.In | ast.NotIn):
        return operators.contains(runtime, right, left) == isinstance(operator, ast.In)
    return binary(runtime, OPERATORS[type(operator)], left, right)


_EVALUATORS: dict[type, Callable[[ExpressionEvaluator, Any], Value]] = {
    **dict.fromkeys(ast.expr.__subclasses__(), ExpressionEvaluator._unsupported),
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
