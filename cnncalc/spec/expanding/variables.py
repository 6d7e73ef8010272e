"""The values of every file's `vars` for one build, with what overrides them."""

from collections.abc import Mapping
from typing import NamedTuple

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError, UsageError
from ...core.messages import did_you_mean, listed, quoted
from ..compiling.spec_file import SpecFile
from ..expressions.scope import UNKNOWN, Named, Scope, Value
from ..parsing.document import parse_value


class _File(NamedTuple):
    """A file, as reached by one chain of includes."""

    module: SpecFile
    values: Named
    passed_on: Named
    view: dict[SpecFile, Named]  # the values of the files that it reaches; empty until a call needs them


class Variables:
    def __init__(self, root: SpecFile, top: Scope, overrides: Mapping[str, object], builder: Builder) -> None:
        self.changed = False  # by an override
        self._overrides = overrides
        self._builder = builder
        known = [name for module in root.library.spec_files for name in module.variables]
        for name in overrides:
            if name not in known:
                hint = did_you_mean(name, known, f"its vars are {listed(known[:30])}" if known else "it has no vars")
                raise UsageError(Code.USAGE, f"the spec has no variable {quoted(name)} to set", hint)
        self._meter = top.meter
        self._files: dict[int, _File] = {}  # by the identity of their values
        self.by_module = self._view(self._evaluate(root, top, {}))

    def for_call(self, module: SpecFile, caller: Named) -> Named:
        """A file that two others include has the variables that the calling one gives it."""
        file = self._files[id(caller)]
        return (file.view or self._view(file)).get(module, self.by_module[module])

    def _evaluate(self, module: SpecFile, scope: Scope, inherited: Named) -> _File:
        values = scope.variables
        self._meter.charge(1 + len(inherited) // 64)
        for name in module.variables:
            values[name] = inherited[name] if name in inherited else self._value(module, name, scope)
        file = self._files[id(values)] = _File(module, values, inherited | values, {})
        return file

    def _view(self, start: _File) -> dict[SpecFile, Named]:
        """Its includes, and theirs, each by the shortest way."""
        start.view[start.module], files = start.values, [start]
        for file in files:
            for included in file.module.includes:
                if included not in start.view:
                    files.append(self._evaluate(included, Scope({}, self._meter), file.passed_on))
                    start.view[included] = files[-1].values
        return start.view

    def _value(self, module: SpecFile, name: str, scope: Scope) -> Value:
        setting, stated = module.variables[name], UNKNOWN
        try:
            scope.meter.charge(1)
            stated = setting.evaluate(scope) if setting else UNKNOWN
        except SourceError as fault:
            if setting and name not in self._overrides:
                self._builder.fail(fault, setting.at)
        except AlreadyReported:
            pass
        if name not in self._overrides:
            return stated  # type: ignore[no-any-return]
        try:
            value = module.compiler.argument(parse_value(self._overrides[name], "--set"))(scope)
        except SourceError as fault:
            raise UsageError(Code.USAGE, f"cannot set {name}: {fault.message}", fault.hint) from None
        except AlreadyReported:
            value = UNKNOWN
        self.changed |= value != stated
        return value
