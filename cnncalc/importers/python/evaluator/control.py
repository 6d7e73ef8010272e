"""Evaluates branches, loops and `try`, also where it is unknown which way they go."""

import ast
from collections.abc import Callable, Sequence
from enum import Enum

from ....core.errors import SourceError, UsageError
from ....core.spans import SourceFile
from . import limits
from .assignments import AssignmentEvaluator
from .changes import Writes, one_of
from .expressions import Program
from .operations import items_of
from .syntax import DEFINITIONS, assigned_names, declared_global, ends_the_program, mentioned_names
from .values import CannotFollow, Function, Module, Object, Raised, Scope, Undecided, Unknown, Value


class Jump(Enum):
    """How a block ends, if not by reaching its end."""

    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"


class ControlEvaluator(AssignmentEvaluator):
    """Runs blocks of statements. Code that may or may not run is evaluated on trial; see `changes`."""

    def __init__(self, program: Program, file: SourceFile, module: Module, scope: Scope) -> None:
        super().__init__(program, file, module, scope)
        self.results: list[Value] = []  # of each `return` that may have run
        self.possible_jumps: dict[Jump, Unknown] = {}  # that may have happened, and what that depends on

    def run_block(self, block: Sequence[ast.stmt]) -> Jump | None:
        raise NotImplementedError

    def give_up(self, statements: Sequence[ast.stmt], cause: Unknown, *, through_functions: bool) -> None:
        """Makes unknown all that some statements might set or change, since they were not followed to their end."""
        names = set().union(*[mentioned_names(node) for node in statements if not isinstance(node, DEFINITIONS)])
        values = [self.look_up(name) for name in names]
        if any(isinstance(value, Function) for value in values):
            self._forget_global_variables(cause)
            if through_functions:
                values += self.module.attributes.values()
        if "exec" in names:
            values += self.module.attributes.values()
            for name, value in list(self.module.attributes.items()):
                if not isinstance(value, Object) and not name.startswith("__"):
                    self.runtime.changes.store(self.module, name, cause)
        self.runtime.changes.doubt_all(values, cause)
        for statement in statements:
            for name in assigned_names(statement):
                self.assign(ast.copy_location(ast.Name(name), statement), cause)

    def _forget_global_variables(self, cause: Unknown) -> None:
        """Makes unknown each variable that a function of the file declares `global`."""
        for value in list(self.module.attributes.values()):
            if isinstance(value, Function) and value.at.file.name == self.file.name:
                for name in declared_global(value.definition):
                    self.runtime.changes.store(self.module, name, cause)

    # Branches

    def run_if(self, node: ast.If) -> Jump | None:
        condition = self.test(node.test)
        if not isinstance(condition, Unknown):
            return self.run_block(node.body if condition else node.orelse)
        # A check that would end the program is taken to pass.
        if ends_the_program(node.body):
            return self.run_block(node.orelse)
        if ends_the_program(node.orelse):
            return self.run_block(node.body)
        return self.join([self.try_block(block, condition) for block in (node.body, node.orelse)], condition)

    def try_block(
        self, block: Sequence[ast.stmt], cause: Unknown, after_part_of: Writes | None = None
    ) -> tuple[Writes, Jump | None]:
        """Evaluates a block on trial and undoes it. Returns what it assigned, and how it ended.

        `after_part_of` is what a `try` body assigns, of which any part may have happened before its handler.
        """
        depth = self.begin_trial(cause)
        for (owner, name), value in (after_part_of or {}).items():
            if name in owner.attributes or not isinstance(owner, Scope):
                self.runtime.changes.store(owner, name, one_of([cause, value, owner.attributes.get(name)], cause))
        jump = None
        try:
            jump = self.run_block(block)
        except UsageError:
            raise
        except SourceError as error:
            if not isinstance(error, Raised) or error.type_name != "SystemExit":
                self.give_up(block, cause.but(is_data=False), through_functions=False)
        return self.runtime.changes.undo(depth), jump

    def join(self, outcomes: Sequence[tuple[Writes, Jump | None]], cause: Unknown) -> Jump | None:
        """Goes on after alternatives of which one has run."""
        self.runtime.changes.merge([writes for writes, _ in outcomes], cause)
        jumps = {jump for _, jump in outcomes}
        if jumps == {Jump.RETURN}:
            self.results = [one_of(self.results, cause)]
        if len(jumps) == 1 and not self.possible_jumps:
            return jumps.pop()
        self.possible_jumps.update({jump: cause for jump in jumps if jump})
        if self.possible_jumps:
            self.begin_trial(cause)  # for the rest of the loop or function, which ends it
        return None

    # Loops

    def run_for(self, node: ast.For) -> Jump | None:
        iterable = self.evaluate(node.iter)
        try:
            items = items_of(self.move_to(node.iter), iterable)
        except CannotFollow as error:
            return self._run_unknown_loop(node, error.unknown, iterable)
        if isinstance(iterable, list):
            items = iterable  # the loop may add to it
        remaining = iter(items)

        def advance() -> bool:
            for item in remaining:
                self.assign(node.target, self.runtime.changes.current(item))
                return True
            return False

        return self._run_loop(node, advance, items)

    def run_while(self, node: ast.While) -> Jump | None:
        return self._run_loop(node, lambda: self.test(node.test), None)

    def _run_loop(self, node: ast.For | ast.While, advance: Callable[[], bool | Unknown], items: Value) -> Jump | None:
        runtime = self.runtime
        outer_jumps = self.possible_jumps
        depth = len(runtime.changes.trials)
        idle_iterations = 0
        iterations = 0
        while True:
            goes_on = advance()
            if isinstance(goes_on, Unknown):
                return self._run_unknown_loop(node, goes_on, items)
            if not goes_on:
                return self.run_block(node.orelse)
            passed_over, instances_made = runtime.passed_over, runtime.instances_made
            self.possible_jumps = {}
            try:
                jump = self.run_block(node.body)
            finally:
                runtime.changes.settle(depth)
                possible_jumps, self.possible_jumps = self.possible_jumps, outer_jumps
            if Jump.RETURN in possible_jumps:
                self.possible_jumps[Jump.RETURN] = possible_jumps[Jump.RETURN]
            if jump in (Jump.BREAK, Jump.RETURN) and not possible_jumps:
                return Jump.RETURN if jump is Jump.RETURN else None
            if jump is not Jump.BREAK and jump is not Jump.RETURN:
                possible_jumps.pop(Jump.CONTINUE, None)
            if possible_jumps:
                return self._run_unknown_loop(node, next(iter(possible_jumps.values())), items)
            iterations += 1
            if runtime.passed_over > passed_over and runtime.instances_made == instances_made:
                idle_iterations += 1
            is_long = not isinstance(items, list) or len(items) - iterations > limits.SHORT_LOOP
            if idle_iterations >= limits.IDLE_ITERATIONS and is_long and not runtime.is_inside_object:
                cause = self.move_to(node).unknown("it depends on a long loop over values that are not known")
                return self._run_unknown_loop(node, cause, items)

    def _run_unknown_loop(self, node: ast.For | ast.While, cause: Unknown, iterable: Value) -> Jump | None:
        """Evaluates a loop's body on trial, until another pass makes nothing more unknown."""
        changes = self.runtime.changes
        item = one_of([cause, *iterable] if isinstance(iterable, list) else [cause, iterable], cause)
        outer_jumps = self.possible_jumps
        new_doubts: list[int] = []
        for _ in range(limits.UNKNOWN_LOOP_PASSES):
            doubts = len(changes.doubts)
            self.possible_jumps = {}
            if isinstance(node, ast.For):
                self.assign(node.target, item.but(path=""))
            writes, jump = self.try_block(node.body, cause)
            were_known = _known_variables(writes)
            changes.merge([writes, {}], cause)
            if jump is Jump.RETURN or Jump.RETURN in self.possible_jumps:
                outer_jumps[Jump.RETURN] = cause
            new_doubts.append(len(changes.doubts) - doubts)
            # A body may put in doubt the objects that it makes itself, as many in each pass.
            is_steady = (
                not new_doubts[-1] or new_doubts[-limits.STEADY_PASSES :].count(new_doubts[-1]) == limits.STEADY_PASSES
            )
            if is_steady and were_known == _known_variables(writes):
                break
        else:
            raise Undecided(cause)
        self.possible_jumps = outer_jumps
        return self.join([self.try_block(node.orelse, cause), ({}, None)], cause)

    # Exceptions

    def run_try(self, node: ast.Try) -> Jump | None:
        try:
            jump = self._run_guarded(node)
        except Raised:
            self.run_block(node.finalbody)
            raise
        return self.run_block(node.finalbody) or jump

    def _run_guarded(self, node: ast.Try) -> Jump | None:
        runtime = self.runtime
        passed_over = runtime.passed_over
        cause = self.move_to(node).unknown("it depends on whether a call that is not followed raises an exception")
        depth = runtime.changes.begin(cause)
        try:
            jump = self.run_block(node.body)
        except Raised as error:
            runtime.changes.keep(depth)
            return self._handle(node, error)
        handlers = [handler for handler in node.handlers if _may_let_the_program_go_on(handler)]
        if runtime.passed_over == passed_over or not handlers:
            runtime.changes.keep(depth)
            if self.possible_jumps:
                self.begin_trial(cause)
            return jump or self.run_block(node.orelse)
        jump = jump or self.run_block(node.orelse)
        body_writes = runtime.changes.undo(depth)
        outcomes = [(body_writes, jump)]
        for handler in handlers:
            if handler.name:
                self.set_variable(handler.name, cause.but(is_data=True))
            outcomes.append(self.try_block(handler.body, cause, after_part_of=body_writes))
        return self.join(outcomes, cause)

    def _handle(self, node: ast.Try, error: Raised) -> Jump | None:
        exception = error.exception or self.runtime.call(self.program.find_global(self.module, error.type_name))
        for handler in node.handlers:
            if handler.type:
                is_instance = self.program.find_global(self.module, "isinstance")
                catches = self.runtime.call(is_instance, (exception, self.evaluate(handler.type)))
                if isinstance(catches, Unknown):
                    raise Undecided(catches)
                if not catches:
                    continue
            if handler.name:
                self.set_variable(handler.name, exception)
            return self.run_block(handler.body)
        raise error


def _known_variables(writes: Writes) -> set[tuple[Object, str]]:
    """Which of the variables that a trial assigned have a known value now."""
    return {
        (owner, name)
        for owner, name in writes
        if name in owner.attributes and not isinstance(owner.attributes[name], Unknown)
    }


def _may_let_the_program_go_on(handler: ast.ExceptHandler) -> bool:
    is_interrupt = isinstance(handler.type, ast.Name) and handler.type.id == "KeyboardInterrupt"
    return not is_interrupt and not ends_the_program(handler.body)
