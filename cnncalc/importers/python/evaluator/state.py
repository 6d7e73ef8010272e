"""The state of one evaluation: its place, its work, its settings and what it has assigned."""

import ast
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from ....core.errors import SourceError
from ....core.spans import SourceFile, Span
from . import limits
from .changes import Changes
from .configurations import Configurations
from .other_models import UnreadModels
from .syntax import span_of
from .values import (
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Module,
    PythonFunction,
    PythonIterator,
    Unknown,
    Value,
)


class Assignment(NamedTuple):
    """A value that was given to a variable, and that is or may be a model."""

    name: str
    value: Value
    at: Span
    function: PythonFunction | None  # whose local variable it is
    condition: Unknown | None  # on which it depends whether the assignment runs


class ProcessState:
    """What the code can see and change of the process that it would run in."""

    def __init__(self) -> None:
        self.system_attributes: Keywords = {}  # of the module `sys`, whose `argv` the code may set
        self.search_path: list[Value] = []  # `sys.path`, as far as it holds the project's folders
        self.working_folder = ""  # which is taken to be the file's, as it is for a notebook
        self.file_modules: dict[str, Module] = {}  # by name, as in `sys.modules`


class EvaluationState:
    """What one evaluation of a file keeps track of. `Runtime` adds what code can do."""

    def __init__(self, file: SourceFile, types: Mapping[type, Class], settings: Mapping[str, Value]) -> None:
        self.types = types  # the classes of Python's own values
        self.settings = settings  # from `--set`
        self.configurations = Configurations(settings)
        self.settable: set[str] = set()  # the names that a setting has reached, or would have
        self.asked_for: set[str] = set()  # those of them that are options, or have no known value
        self.argument_settings: Mapping[str, Value] = {}  # for the outermost calls that have such parameters
        self.process = ProcessState()
        self.other_models = UnreadModels()
        self.changes = Changes(self._try_remaining_items)
        self.outermost_instances: list[Instance] = []  # made by the script, and not by a constructor
        self.assignments: list[Assignment] = []
        self.failures: list[Unknown] = []  # why top-level statements were given up
        self.file = file
        self.node: ast.AST | None = None
        self.callers: list[tuple[SourceFile, ast.AST | None]] = []
        self.under_construction: list[Instance] = []
        # The `__init__` of each class of an instance, with its variables, which Lightning takes for hyperparameters.
        self.constructor_calls: dict[Instance, list[tuple[PythonFunction, Keywords]]] = {}
        self.work_left = limits.WORK
        self.passed_over = 0  # counts the calls, imports, items and checks that were not followed
        self.gpu_queries = 0  # counts the answers that would differ on a machine with a GPU
        self.numpy_integers: set[int] = set()  # that NumPy gave. They are Python's here, but are no `int` in truth
        self.library_objects = 0  # counts the layers, models and other objects of tables that have been constructed
        # While a model runs, this takes the errors of table functions, and no branch is evaluated on trial.
        self.report_error: Callable[[SourceError], None] | None = None
        # By the name of an attribute of instances: what the code gets for it, given the instance and its own value.
        self.attribute_wrappers: dict[str, Callable[[Instance, Value], Value]] = {}
        self.running_scopes: list[Keywords] = []  # the variables of each function that is running
        self._running: dict[PythonFunction, int | None] = {}  # how many trials were open at a function's innermost call
        self._spans: dict[ast.AST | None, Span] = {}

    @property
    def at(self) -> Span:
        """The span of the call, operator or statement at hand."""
        return self._spans.get(self.node) or self.span(self.file, self.node)

    @property
    def is_inside_object(self) -> bool:
        """Whether a constructor or a forward pass is running, and not the script around them."""
        return bool(self.under_construction) or self.report_error is not None

    def span(self, file: SourceFile, node: ast.AST | None) -> Span:
        """Gives the same object for a node each time, by which a builder tells repeats of an error."""
        span = self._spans.get(node)
        if span is None:
            span = self._spans[node] = span_of(file, node)
        return span

    def has_called(self, function: PythonFunction) -> bool:
        return function in self._running

    def spend(self, steps: int = 1) -> None:
        self.work_left -= steps
        if self.work_left < 0:
            raise limits.OverLimit("it takes more steps than cnncalc allows")

    def unknown(self, cause: str, *, is_data: bool = False, aliases: tuple[Value, ...] = ()) -> Unknown:
        return Unknown(cause, self.at, is_data=is_data, aliases=aliases)

    def earlier_error(self) -> Unknown:
        """Makes the value that comes of an error which has been reported."""
        return Unknown("of an earlier error", self.at, is_reported=True)

    def cannot_follow(self, cause: str) -> CannotFollow:
        return CannotFollow(self.unknown(cause))

    def setting(self, name: str, default: Value) -> Value:
        """The value that `--set` gives a name, or else `default`."""
        self.settable.add(name)
        self.asked_for.add(name)
        if name in self.configurations.members and isinstance(default, Unknown):
            return self.configurations.with_members(name, self.settings.get(name), self.configurations.members[name])
        return self.settings.get(name, default)

    def _try_remaining_items(self, iterator: PythonIterator, cause: Unknown) -> None:
        """Works out on trial the items of an iterator that is in doubt, to see what they are and what that changes."""
        if iterator.is_running or self.report_error is not None:
            return
        place = self.file, self.node
        work_left_at_end = self.work_left - limits.IDLE_WORK  # it may be an endless source of data
        depth = self.changes.begin(cause)
        iterator.is_running = True
        try:
            with suppress(SourceError):
                for item in iterator.source:
                    iterator.inputs.append(item)
                    self.changes.settle(depth)  # other code may see what holds between two items
                    self.changes.begin(cause)
                    self.spend()
                    if self.work_left < work_left_at_end:
                        break
        except CannotFollow as error:
            iterator.inputs += error.unknown.aliases
        finally:
            iterator.is_running = False
            self.changes.settle(depth)
            self.file, self.node = place
