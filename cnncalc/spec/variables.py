"""The values of every file's `vars` for one build, with what overrides them."""

from collections.abc import Mapping

from ..core.builder import Builder
from ..core.diagnostics import Fault, UsageError, did_you_mean, listed, quoted
from ..core.source import Source
from .document import compose
from .module import Module
from .nodes import Item, from_python, refuse
from .scope import UNKNOWN, Scope, Unknown, Value


def item_from(value: object, what: str) -> Item:
    """Text from the command line is YAML; anything else is Python data."""
    if not isinstance(value, str):
        return from_python(value, Source(what))
    return compose(Source(what, value), refuse)


class Variables:
    def __init__(self, root: Module, top: Scope, overrides: Mapping[str, object], builder: Builder) -> None:
        self.by_module: dict[Module, dict[str, Value]] = {}
        self.changed = False  # by an override
        self._overrides = overrides
        self._builder = builder
        known = [name for module in root.library.modules for name in module.variables]
        for name in overrides:
            if name not in known:
                hint = did_you_mean(name, known, f"its vars are {listed(known[:30])}" if known else "it has no vars")
                raise UsageError("usage", f"the spec has no variable {quoted(name)} to set", hint)
        self._evaluate(root, top, {})

    def _evaluate(self, module: Module, scope: Scope, inherited: dict[str, Value]) -> None:
        values = self.by_module[module] = scope.variables
        for name in module.variables:
            values[name] = inherited[name] if name in inherited else self._value(module, name, scope)
        for included in module.includes:
            if included not in self.by_module:
                self._evaluate(included, Scope({}, scope.meter), inherited | values)

    def _value(self, module: Module, name: str, scope: Scope) -> Value:
        setting, stated = module.variables[name], UNKNOWN
        try:
            scope.meter.charge(1)
            stated = setting.evaluate(scope) if setting else UNKNOWN
        except Fault as fault:
            if setting and name not in self._overrides:
                self._builder.fail(fault, setting.at)
        except Unknown:
            pass
        if name not in self._overrides:
            return stated  # type: ignore[no-any-return]
        try:
            value = module.compiler.argument(item_from(self._overrides[name], "--set"))(scope)
        except Fault as fault:
            raise UsageError("usage", f"cannot set {name}: {fault.message}", fault.hint) from None
        except Unknown:
            value = UNKNOWN
        self.changed |= value != stated
        return value
