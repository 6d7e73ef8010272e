"""Runs the statements of a file, a class body or a function call."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ....core.errors import SourceError, UsageError
from . import limits
from .changes import one_of
from .control import Jump
from .generators import GeneratorEvaluator
from .operations import special_method
from .runtime import Runtime
from .syntax import declared_global, field_names, has_yield, is_main_guard
from .values import (
    MISSING,
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Method,
    PythonFunction,
    PythonIterator,
    PythonScope,
    Raised,
    Undecided,
    Unknown,
    Value,
)


class Frame(GeneratorEvaluator):
    """The evaluation of one scope's statements."""

    def run_block(self, block: Sequence[ast.stmt]) -> Jump | None:
        for statement in block:
            self.move_to(statement).spend()
            jump: Jump | None = _RUNNERS[type(statement)](self, statement)
            if jump is not None:
                return jump
        return None

    def run_top_level(self, block: Sequence[ast.stmt]) -> None:
        """Runs a file's statements. One that fails makes unknown what it touches, and the rest go on."""
        for statement in block:
            if isinstance(statement, ast.If) and is_main_guard(statement):
                self.run_top_level(statement.body if self.test(statement.test) is True else statement.orelse)
            else:
                self._run_top_level_statement(statement)

    def _run_top_level_statement(self, statement: ast.stmt) -> None:
        runtime = self.runtime
        depth = len(runtime.changes.trials)
        first_assignment = len(runtime.assignments)
        first_instance = len(runtime.outermost_instances)
        work_set_aside = max(runtime.work_left - limits.STATEMENT_WORK, 0)
        runtime.work_left -= work_set_aside
        cause = None
        try:
            self.run_block([statement])
        except UsageError:
            raise
        except SourceError as error:
            if not isinstance(error, Raised) or not error.is_success:
                cause = Unknown.from_error(error)
        except (Undecided, CannotFollow) as error:
            cause = error.unknown.but(is_data=False, path="")
        except limits.OverLimit as error:
            cause = self.move_to(statement).unknown(f"cnncalc gave up on this statement, since {error}")
        except RecursionError:
            cause = self.move_to(statement).unknown("cnncalc gave up on this statement, which is nested too deeply")
        runtime.work_left += work_set_aside
        runtime.changes.settle(depth)
        self.possible_jumps = {}
        if cause is not None:
            runtime.failures.append(cause)
            unfinished = [assignment.value for assignment in runtime.assignments[first_assignment:]]
            runtime.changes.doubt_all([*unfinished, *runtime.outermost_instances[first_instance:]], cause)
            self.give_up([statement], cause, through_functions=cause.error is None)

    # Simple statements

    def _run_expression(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _run_return(self, node: ast.Return) -> Jump:
        self.results.append(self.evaluate(node.value) if node.value else None)
        return Jump.RETURN

    def _run_assert(self, node: ast.Assert) -> None:
        gpu_queries = self.runtime.gpu_queries
        holds = self.test(node.test)
        if isinstance(holds, Unknown) or self.runtime.gpu_queries > gpu_queries:
            self.runtime.passed_over += 1  # a `try` around it may see it fail
        elif not holds:
            message = self.evaluate(node.msg) if node.msg else ""
            text = message if isinstance(message, str) else ""
            raise Raised("AssertionError", text or ast.unparse(node.test), self.move_to(node).at)

    def _run_raise(self, node: ast.Raise) -> None:
        exception = self.evaluate(node.exc) if node.exc else None
        runtime = self.move_to(node)
        if isinstance(exception, Class):
            exception = runtime.call(exception)
        if not isinstance(exception, Instance):
            raise Raised("Exception", "", runtime.at)
        arguments = exception.state if isinstance(exception.state, tuple) else ()
        texts = [text for text in arguments if isinstance(text, str)]
        raise Raised(exception.cls.name, " ".join(texts), runtime.at, exception)

    def _run_with(self, node: ast.With) -> Jump | None:
        managers = []
        for item in node.items:
            manager = self.evaluate(item.context_expr)
            managers.append(manager)
            entered = special_method(self.runtime, manager, "__enter__")
            if item.optional_vars:
                self.assign(item.optional_vars, manager if entered is MISSING else entered)
        jump = self.run_block(node.body)
        for manager in reversed(managers):
            special_method(self.runtime, manager, "__exit__", None, None, None)
        return jump

    def _run_unsupported(self, node: ast.stmt) -> None:
        raise Undecided(self.runtime.unknown("cnncalc does not follow this kind of statement"))

    # Definitions

    def _run_function_definition(self, node: ast.FunctionDef) -> None:
        self.set_variable(node.name, self._decorated(node, self.make_function(node)))

    def _run_coroutine_definition(self, node: ast.AsyncFunctionDef) -> None:
        """Defines a function whose call makes unknown all that its body might change."""
        cause = self.runtime.unknown("cnncalc does not follow async functions")

        def call(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
            frame = Frame(self.program, self.file, self.module, PythonScope(self.enclosing_scope()))
            frame.outer_names = dict.fromkeys(declared_global(node), self.module)
            frame.give_up(node.body, cause, through_functions=True)
            return runtime.pass_over(cause, [*args, *kwargs.values()])

        self.set_variable(node.name, Method(call, node.name))

    def _decorated(self, node: ast.FunctionDef | ast.ClassDef, value: Value) -> Value:
        for expression in reversed(node.decorator_list):
            decorator = self.evaluate(expression)
            value = self.move_to(expression).call(decorator, (value,))
        return value

    def make_function(self, node: ast.FunctionDef | ast.Lambda) -> PythonFunction:
        parameters = node.args
        positional = [*parameters.posonlyargs, *parameters.args]
        with_defaults = [
            *zip(positional[len(positional) - len(parameters.defaults) :], parameters.defaults),
            *zip(parameters.kwonlyargs, parameters.kw_defaults),
        ]
        defaults = {parameter.arg: self.evaluate(default) for parameter, default in with_defaults if default}
        name = node.name if isinstance(node, ast.FunctionDef) else "<lambda>"
        function = PythonFunction(name, node, defaults, self.runtime.span(self.file, node))
        run = self._start_generator if self._is_generator(node) else self._run_call
        function.run = partial(run, function, self.enclosing_scope())
        if self.class_functions is not None:
            self.class_functions.append(function)
        return function

    def _is_generator(self, node: ast.FunctionDef | ast.Lambda) -> bool:
        # Few functions have the word, and a look at their text is far quicker than a walk over their trees.
        text = "".join(self.file.lines[node.lineno - 1 : node.end_lineno])
        return "yield" in text and isinstance(node, ast.FunctionDef) and has_yield(node.body)

    def _frame_for_call(self, function: PythonFunction, outer: PythonScope, variables: Keywords) -> "Frame":
        frame = Frame(self.program, self.file, self.module, PythonScope(outer, variables))
        frame.function = function
        positional = function.parameters.posonlyargs or function.parameters.args
        if positional:
            frame.receiver = variables[positional[0].arg]
        return frame

    def _run_call(self, function: PythonFunction, outer: PythonScope, variables: Keywords) -> Value:
        frame = self._frame_for_call(function, outer, variables)
        if isinstance(function.definition, ast.Lambda):
            return frame.evaluate(function.definition.body)
        return frame._run_body(function.definition)

    def _start_generator(self, function: PythonFunction, outer: PythonScope, variables: Keywords) -> PythonIterator:
        return PythonIterator(self._generated_items(function, outer, variables), variables.values())

    def _generated_items(self, function: PythonFunction, outer: PythonScope, variables: Keywords) -> Iterator[Value]:
        """Yields a generator's items. Once the rest are unknown, its body is evaluated on trial for what it changes."""
        definition = function.definition
        assert isinstance(definition, ast.FunctionDef)
        try:
            yield from self._frame_for_call(function, outer, dict(variables)).step_through(definition.body)
        except CannotFollow as error:
            cause = error.unknown
            frame = self._frame_for_call(function, outer, variables)
            frame._on_trial(cause, partial(frame._run_body, definition))
            raise CannotFollow(one_of([cause, *frame.yielded], cause)) from None

    def _run_body(self, node: ast.FunctionDef) -> Value:
        changes = self.runtime.changes
        depth = len(changes.trials)
        try:
            if self.run_block(node.body) is None:
                self.results.append(None)
        finally:
            changes.settle(depth)
        if len(self.results) == 1:
            return self.results[0]
        cause = self.possible_jumps.get(Jump.RETURN)
        return self.results[-1] if cause is None else one_of(self.results, cause)

    def _run_class_definition(self, node: ast.ClassDef) -> None:
        bases = [self.evaluate(base) for base in node.bases]
        frame = Frame(self.program, self.file, self.module, PythonScope(self.enclosing_scope()))
        frame.class_functions = []
        frame.run_block(node.body)
        attributes = frame.scope.attributes
        attributes["__annotations__"] = dict.fromkeys(field_names(node))
        at = self.move_to(node).at
        metaclasses = [ast.unparse(keyword.value) for keyword in node.keywords]
        if any(not name.endswith("ABCMeta") for name in metaclasses) or not _HOOKS.isdisjoint(attributes):
            self.set_variable(node.name, Unknown(f"cnncalc does not follow how {node.name} makes instances", at))
            return
        cls = self._make_class(node.name, bases, attributes)
        cls.at = at
        for function in frame.class_functions:
            function.owner = cls
        self.set_variable(node.name, self._decorated(node, cls))

    def _make_class(self, name: str, bases: list[Value], attributes: Keywords) -> Class:
        for base in bases:
            if isinstance(base, Class) and base.make_subclass:
                return base.make_subclass(name, bases, attributes)
        plain_object = self.runtime.types[object]
        return Class(name, [self._as_class(base) for base in bases if base is not plain_object], attributes)

    def _as_class(self, base: Value) -> Class:
        """Gives a base that is not followed a stand-in, whose instances are unknown."""
        if isinstance(base, Class) and base.convert is None:
            return base
        if not isinstance(base, Unknown):
            base = self.runtime.unknown("cnncalc does not follow subclasses of this type")
        stand_in = Class(base.path or "an unknown class", unlisted=None)
        stand_in.unknown_base = base
        return stand_in


_HOOKS = frozenset({"__new__", "__getattribute__", "__init_subclass__", "__get__"})

_RUNNERS: dict[type, Callable[[Frame, Any], Any]] = {
    **dict.fromkeys(ast.stmt.__subclasses__(), Frame._run_unsupported),
    ast.Expr: Frame._run_expression,
    ast.Assign: Frame.run_assign,
    ast.AnnAssign: Frame.run_assign,
    ast.AugAssign: Frame.run_augmented_assign,
    ast.Delete: Frame.run_delete,
    ast.Global: Frame.run_global,
    ast.Nonlocal: Frame.run_nonlocal,
    ast.Import: Frame.run_import,
    ast.ImportFrom: Frame.run_import_from,
    ast.If: Frame.run_if,
    ast.Match: Frame.run_match,
    ast.For: Frame.run_for,
    ast.While: Frame.run_while,
    ast.Try: Frame.run_try,
    ast.With: Frame._run_with,
    ast.Return: Frame._run_return,
    ast.Assert: Frame._run_assert,
    ast.Raise: Frame._run_raise,
    ast.FunctionDef: Frame._run_function_definition,
    ast.AsyncFunctionDef: Frame._run_coroutine_definition,
    ast.ClassDef: Frame._run_class_definition,
    ast.Pass: lambda frame, node: None,
    ast.Break: lambda frame, node: Jump.BREAK,
    ast.Continue: lambda frame, node: Jump.CONTINUE,
}
