"""Works out the values of every file's `vars` for one build.

A variable takes its value from the file that includes and calls its own, or else from `--set`, or else as written.
"""

from collections.abc import Mapping
from typing import cast

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError, UsageError
from ..compiling.spec_file import SpecFile
from ..expressions.scope import Scope
from ..expressions.values import UNKNOWN, NamedValues, Value
from ..expressions.work import INHERITED_VARIABLES_PER_UNIT
from ..parsing.document import parse_value


class _EvaluatedFile:
    """The variables of a file, as one chain of includes gives them. Another chain may give it others."""

    def __init__(self, file: SpecFile, values: NamedValues, inherited: NamedValues) -> None:
        self.file = file
        self.values = values
        self.passed_on = inherited | values  # to the files that it includes
        self.reachable: dict[SpecFile, NamedValues] = {}  # itself and all that it includes, once they are needed


class Variables:
    """The variables of a file and its includes. The file's own are put into `scope`."""

    def __init__(self, root: SpecFile, scope: Scope, overrides: Mapping[str, object], builder: Builder) -> None:
        self.changed = False  # whether an override differs from the value that the spec states
        self._overrides = overrides
        self._builder = builder
        self._meter = scope.meter
        self._evaluated: dict[int, _EvaluatedFile] = {}  # by the identity of their values, which a scope holds
        self.by_file = self._reachable_from(self._evaluate_file(root, scope, inherited={}))

    def for_call(self, file: SpecFile, caller_variables: NamedValues) -> NamedValues:
        """Gives the variables for a block of `file`. If two files include it, they are what the calling one gives."""
        caller = self._evaluated[id(caller_variables)]
        return self._reachable_from(caller).get(file, self.by_file[file])

    def _reachable_from(self, start: _EvaluatedFile) -> dict[SpecFile, NamedValues]:
        """Evaluates a file's includes, and theirs, each by the shortest chain of includes."""
        if start.reachable:
            return start.reachable
        start.reachable[start.file] = start.values
        queue = [start]
        for includer in queue:
            for file in includer.file.includes:
                if file not in start.reachable:
                    included = self._evaluate_file(file, Scope({}, self._meter), includer.passed_on)
                    start.reachable[file] = included.values
                    queue.append(included)
        return start.reachable

    def _evaluate_file(self, file: SpecFile, scope: Scope, inherited: NamedValues) -> _EvaluatedFile:
        self._meter.charge(1 + len(inherited) // INHERITED_VARIABLES_PER_UNIT)
        for name in file.variables:
            if name in inherited:
                scope.variables[name] = inherited[name]
            else:
                scope.variables[name] = self._evaluate_variable(file, name, scope)
        evaluated = _EvaluatedFile(file, scope.variables, inherited)
        self._evaluated[id(scope.variables)] = evaluated
        return evaluated

    def _evaluate_variable(self, file: SpecFile, name: str, scope: Scope) -> Value:
        self._meter.charge(1)
        stated = self._stated_value(file, name, scope)
        if name not in self._overrides:
            return stated
        value = self._override_value(file, name, scope)
        if value != stated:
            self.changed = True
        return value

    def _stated_value(self, file: SpecFile, name: str, scope: Scope) -> Value:
        if expression := file.variables[name]:
            try:
                return expression.evaluate(scope)
            except SourceError as error:
                if name not in self._overrides:
                    self._builder.fail(error, expression.at)
            except AlreadyReported:
                pass
        return cast(Value, UNKNOWN)

    def _override_value(self, file: SpecFile, name: str, scope: Scope) -> Value:
        try:
            expression = file.compiler.argument(parse_value(self._overrides[name], "--set"))
            return expression(scope)
        except SourceError as error:
            raise UsageError(Code.USAGE, f"cannot set {name}: {error.message}", error.hint) from None
        except AlreadyReported:
            return cast(Value, UNKNOWN)
