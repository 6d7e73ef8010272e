"""Makes a model as far as its constructors get, so that the layers before their errors can be shown."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...core.diagnostics import errors_among
from ...core.errors import SourceError, UsageError
from ...core.network import Network
from .evaluator.parts import reachable_from
from .evaluator.runtime import Runtime
from .evaluator.values import MISSING, Instance, Keywords, Unknown, Value
from .framework import error_for


class LenientRuntime(Runtime):
    """Keeps an instance whose constructor fails. What it lacks, and what a call of it gives, come of that error."""

    @cached_property
    def errors(self) -> dict[Instance, SourceError | None]:
        """The error that left each instance unfinished. It is None where that is another instance's."""
        return {}

    def _initialize(self, instance: Instance, initializer: Value, args: Sequence[Value], kwargs: Keywords) -> None:
        try:
            super()._initialize(instance, initializer, args, kwargs)
        except UsageError:
            raise
        except SourceError as error:
            self.errors[instance] = error
        doubt = self.changes.doubts.pop(id(instance), None)
        if doubt is not None:
            self.errors.setdefault(instance, None if doubt.is_reported else error_for(doubt))
        if instance in self.errors and instance.state is None:
            self._initialize_base(instance)

    def _initialize_base(self, instance: Instance) -> None:
        """Runs the constructor of the framework's class, which the user's did not reach."""
        base = next((cls for cls in instance.cls.mro if cls.at is None), instance.cls)
        with suppress(SourceError):
            super()._initialize(instance, base.find("__init__"), (), {})

    def call(self, callee: Value, args: Sequence[Value] = (), kwargs: Keywords | None = None) -> Value:
        if not isinstance(callee, Instance) or callee not in self.errors:
            return super().call(callee, args, kwargs)
        has_layers_to_show = callee.cls.at is not None or callee.cls.find("__len__") is not MISSING
        if has_layers_to_show:
            super().call(callee, args, kwargs)
        return self.earlier_error()

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if self.under_construction and isinstance(value, Unknown) and not value.is_data:  # it may be a layer
            value = self.earlier_error()
        super().set_attribute(owner, name, value)

    def _instance_attribute(self, instance: Instance, name: str) -> Value:
        value = super()._instance_attribute(instance, name)
        return self.earlier_error() if value is MISSING and instance in self.errors else value


def with_layers_so_far(failed: Network, so_far: Network, runtime: Runtime, model: Instance) -> Network:
    """Gives the layers of an unfinished model, with the errors of the failed build and of its other constructors."""
    assert isinstance(runtime, LenientRuntime)
    parts = set(map(id, reachable_from([model])))
    errors = [*failed.diagnostics]
    errors += [error.diagnostic() for instance, error in runtime.errors.items() if error and id(instance) in parts]
    if all(instance.cls.at is None for instance in runtime.errors):  # else the pass may fail for what is left undone
        errors += errors_among(so_far.diagnostics)
    by_place = {(str(error.at), error.message): error for error in errors}
    return replace(so_far, diagnostics=list(by_place.values()), complete=False)
