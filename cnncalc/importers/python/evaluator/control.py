"""Evaluates branches and `try`, also where it is unknown which way they go."""

import ast
from collections.abc import Sequence
from enum import Enum

from ....core.errors import SourceError, UsageError
from ....core.spans import SourceFile
from .assignments import AssignmentEvaluator
from .changes import Writes, one_of
from .scopes import Program
from .syntax import DEFINITIONS, assigned_names, declared_global, ends_the_program, mentioned_names, quoted_words
from .values import Module, Object, PythonFunction, PythonScope, Raised, Undecided, Unknown, Value


class Jump(Enum):
    """How a block ends, if not by reaching its end."""

    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"


class ControlEvaluator(AssignmentEvaluator):
    """Runs blocks of statements. Code that may or may not run is evaluated on trial; see `changes`."""

    def __init__(self, program: Program, file: SourceFile, module: Module, scope: PythonScope) -> None:
        super().__init__(program, file, module, scope)
        self.results: list[Value] = []  # of each `return` that may have run
        self.possible_jumps: dict[Jump, Unknown] = {}  # that may have happened, and what that depends on

    def run_block(self, block: Sequence[ast.stmt]) -> Jump | None:
        raise NotImplementedError

    def give_up(self, statements: Sequence[ast.stmt], cause: Unknown, *, through_functions: bool) -> None:
        """Makes unknown all that some statements might set or change, since they were not followed to their end."""
        names = set().union(*[mentioned_names(node) for node in statements if not isinstance(node, DEFINITIONS)])
        values = [self.look_up(name) for name in names]
        if "eval" in names:
            values += [self.module.attributes.get(word) for node in statements for word in quoted_words(node)]
        if any(isinstance(value, PythonFunction) for value in values):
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
            if isinstance(value, PythonFunction) and value.at.file.name == self.file.name:
                for name in declared_global(value.definition):
                    self.runtime.changes.store(self.module, name, cause)

    def is_instance(self, value: Value, classes: Value) -> Value:
        """Does what `isinstance` does. The answer may be unknown."""
        return self.runtime.call(self.program.find_global(self.module, "isinstance"), (value, classes))

    # Branches

    def run_if(self, node: ast.If) -> Jump | None:
        gpu_queries = self.runtime.gpu_queries
        condition = self.test(node.test)
        if not isinstance(condition, Unknown):
            block = node.body if condition else node.orelse
            is_check_for_gpu = self.runtime.gpu_queries > gpu_queries and ends_the_program(block)
            if not is_check_for_gpu:
                return self.run_block(block)
            condition = self.runtime.unknown("it depends on whether there is a GPU")
        # A check that would end the program is taken to pass, though a `try` around it may see it fail.
        self.runtime.passed_over += 1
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
            if name in owner.attributes or not isinstance(owner, PythonScope):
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
                catches = self.is_instance(exception, self.evaluate(handler.type))
                if isinstance(catches, Unknown):
                    raise Undecided(catches)
                if not catches:
                    continue
            if handler.name:
                self.set_variable(handler.name, exception)
            return self.run_block(handler.body)
        raise error


def _may_let_the_program_go_on(handler: ast.ExceptHandler) -> bool:
    is_interrupt = isinstance(handler.type, ast.Name) and handler.type.id == "KeyboardInterrupt"
    return not is_interrupt and not ends_the_program(handler.body)
