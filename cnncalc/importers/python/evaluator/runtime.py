"""Calls values, and stands in for the calls that cannot be followed."""

from collections.abc import Sequence
from contextlib import suppress

from ....core.errors import AlreadyReported, SourceError, UsageError
from . import limits
from .arguments import bind_arguments
from .attributes import METHODS, AttributeAccess
from .configurations import as_called
from .parts import reachable_from
from .values import (
    MISSING,
    BoundMethod,
    Builtin,
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Method,
    Object,
    PythonFunction,
    PythonIterator,
    Raised,
    Unknown,
    Value,
)

# What a table's function raises when it is given arguments that it was not written for.
_UNEXPECTED_ARGUMENTS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
MAY_CHANGE_ARGUMENTS = "which may change what it is given"
_COMMAND_LINE_EDITS = ("sys.argv.append", "sys.argv.extend", "sys.argv.insert")
_DISPLAYING_VERBS = ("plot", "show", "draw", "display", "visualize", "visualise")


class Runtime(AttributeAccess):
    """One evaluation of a file. Every function of a table gets it as its first argument."""

    def call(self, callee: Value, args: Sequence[Value] = (), kwargs: Keywords | None = None) -> Value:
        """Calls a value. The result is unknown if the call cannot be followed."""
        kwargs = kwargs or {}
        self.spend()
        if type(callee) is Instance:
            method = callee.cls.find("__call__")
            if isinstance(method, METHODS) and id(callee) not in self.changes.doubts:
                args = (callee, *args)
                callee = method
        elif type(callee) is BoundMethod:
            args = (callee.receiver, *args)
            callee = callee.function
        if isinstance(callee, Builtin):
            return self._call_builtin(callee, args, kwargs)
        if isinstance(callee, PythonFunction):
            return self._call_function(callee, args, kwargs)
        if isinstance(callee, Class):
            return self._instantiate(callee, args, kwargs)
        if isinstance(callee, BoundMethod):  # which was bound once more, as a class method
            return self.call(callee, args, kwargs)
        if isinstance(callee, Unknown):
            return self.pass_over(callee, [*args, *kwargs.values()])
        if isinstance(callee, Instance):
            return self.call(self.get_attribute(callee, "__call__"), args, kwargs)
        if isinstance(callee, Object):
            return self.pass_over(self.unknown("cnncalc cannot follow this call"), [*args, *kwargs.values()])
        raise Raised("TypeError", f"'{type(callee).__name__}' object is not callable", self.at)

    def call_member(self, member: Value, instance: Instance, args: Sequence[Value], kwargs: Keywords) -> Value:
        """Calls an attribute of a class through one of its instances."""
        if type(member) is Method:
            return self._call_builtin(member, (instance, *args), kwargs)
        return self.call(self._bind(member, instance, instance.cls), args, kwargs)

    def call_own_method(self, instance: Instance, name: str, args: Sequence[Value], kwargs: Keywords) -> Value:
        """Calls a method that an instance is sure to have, past any of the `attribute_wrappers`."""
        if id(instance) in self.changes.doubts:
            return self.call(self.get_attribute(instance, name), args, kwargs)
        if name in instance.attributes:
            return self.call(self._instance_attribute(instance, name), args, kwargs)
        return self.call_member(instance.cls.find(name), instance, args, kwargs)

    def call_method(self, receiver: Value, name: str, *args: Value) -> Value:
        return self.call(self.get_attribute(receiver, name), args)

    def pass_over(self, callee: Unknown, arguments: Sequence[Value]) -> Unknown:
        """Stands for a call that is not followed, and puts in doubt what it might change."""
        self.passed_over += 1
        if callee.is_reported:
            return callee
        if callee.setting:
            callee = as_called(callee, arguments)
            if callee.is_setting:
                return callee
        if callee.path in _COMMAND_LINE_EDITS:
            self.process.system_attributes["argv"] = callee.but(path="")
        if _changes_no_argument(callee):
            self._try_callbacks(arguments, callee)
            if not callee.path:
                self.changes.doubt_all(callee.aliases, callee)
                return callee
            cause_of_result = f"it comes from {callee.path}(), which is not run"
            return callee.but(cause=cause_of_result, at=self.at, is_data=True, path="")
        cause = callee
        if callee.path:
            cause = self.unknown(f"cnncalc cannot follow {callee.path}(), {MAY_CHANGE_ARGUMENTS}")
        parts = self.changes.doubt_all([callee, *arguments], cause)
        self.spend(len(parts))
        for argument in arguments:
            self.changes.forget_constants(argument, cause)
        self._try_callbacks(parts, cause)
        result = self.unknown(f"cnncalc cannot follow {callee.path}()") if callee.path else callee
        wrapped = [part for part in reachable_from(arguments[:1]) if isinstance(part, PythonFunction)]
        if wrapped and len(arguments) == 1:  # it may be a decorator, whose result runs the function at each call
            return result.but(aliases=(*result.aliases, *wrapped))
        return result

    def _try_callbacks(self, values: Sequence[Value], cause: Unknown) -> None:
        """Evaluates on trial the functions and iterators that a call which is not followed might run."""
        if self.report_error is not None:
            return
        for value in values:
            if isinstance(value, PythonIterator):
                self.changes.doubt(value, cause)
            elif isinstance(value, PythonFunction) and self._running.get(value) is None:
                self._try_call(value, cause)

    def _try_call(self, function: PythonFunction, cause: Unknown) -> None:
        argument = cause.but(is_data=True, aliases=(), path="")
        depth = self.changes.begin(cause)
        try:
            with suppress(SourceError):
                result = self.call(function, (), dict.fromkeys(function.parameter_names, argument))
                if isinstance(result, PythonIterator):
                    self.changes.doubt(result, cause)
        finally:
            self.changes.settle(depth)

    def _call_function(self, function: PythonFunction, args: Sequence[Value], kwargs: Keywords) -> Value:
        if len(self.callers) >= limits.CALL_DEPTH:
            raise limits.OverLimit(f"its calls are nested more than {limits.CALL_DEPTH} deep")
        trial_depth = len(self.changes.trials)
        outer_depth = self._running.get(function)
        if outer_depth is not None and outer_depth < trial_depth:  # a recursion that may never be seen to end
            cause = self.changes.trials[-1].cause.but(is_data=False, path="")
            return self.pass_over(cause, [*args, *kwargs.values()])
        try:
            variables = bind_arguments(function, args, kwargs)
        except Raised as error:
            error.at = self.at
            raise
        argument_settings = self.argument_settings
        if argument_settings:
            self._apply_argument_settings(function, variables)
        if function.name == "__init__" and self.under_construction:
            self.constructor_calls.setdefault(self.under_construction[-1], []).append((function, variables))
        self._running[function] = trial_depth
        self.callers.append((self.file, self.node))
        self.running_scopes.append(variables)
        try:
            return function.run(variables)
        finally:
            self.running_scopes.pop()
            self.file, self.node = self.callers.pop()
            self.argument_settings = argument_settings
            self._running[function] = outer_depth

    def _apply_argument_settings(self, function: PythonFunction, variables: Keywords) -> None:
        """Replaces arguments of a call that the script makes, and keeps those settings from the calls inside it."""
        is_constructor = (
            len(self.under_construction) == 1 and self.under_construction[0].cls.find("__init__") is function
        )
        if self.is_inside_object and not is_constructor:
            return
        settings = self.argument_settings
        names = settings.keys() & variables.keys()
        self.settable.update(names)
        variables.update({name: settings[name] for name in names})
        self.argument_settings = {name: value for name, value in settings.items() if name not in names}

    def _call_builtin(self, builtin: Builtin, args: Sequence[Value], kwargs: Keywords) -> Value:
        try:
            return builtin.function(builtin.context or self, *args, **kwargs)
        except CannotFollow as error:
            unknown = error.unknown
        except AlreadyReported:
            return self.earlier_error()
        except SourceError as error:
            error.at = error.at or self.at
            if self.report_error is None or isinstance(error, Raised | UsageError):
                raise
            self.report_error(error)
            return self.earlier_error()
        except _UNEXPECTED_ARGUMENTS:
            unknown = self.unknown(f"cnncalc cannot follow {builtin.name}() with these arguments")
        self.passed_over += 1
        if isinstance(builtin, Method) and builtin.changes_receiver and args and not unknown.is_reported:
            self.changes.doubt(args[0], unknown)
        arguments = [*args, *kwargs.values()]
        self._try_callbacks(arguments, unknown)
        aliases = tuple(value for value in arguments if isinstance(value, Object | list | dict | tuple))
        is_data = unknown.is_data and not any(isinstance(value, Object) for value in arguments)
        return unknown.but(aliases=(*unknown.aliases, *aliases), is_data=is_data, path="")

    def _instantiate(self, cls: Class, args: Sequence[Value], kwargs: Keywords) -> Value:
        if cls.convert is not None:
            return self.call(cls.convert, args, kwargs)
        for base in cls.mro:
            if base.unknown_base is not None:
                return self.pass_over(base.unknown_base, [*args, *kwargs.values()])
        instance = Instance(cls, at=self.at)
        if not self.is_inside_object:
            self.outermost_instances.append(instance)
        self._initialize(instance, cls.find("__init__"), args, kwargs)
        if instance.state is not None:
            self.library_objects += 1
        return self.changes.current(instance)

    def _initialize(self, instance: Instance, initializer: Value, args: Sequence[Value], kwargs: Keywords) -> None:
        if initializer is MISSING:
            return
        self.under_construction.append(instance)
        try:
            self.call_member(initializer, instance, args, kwargs)
        finally:
            self.under_construction.pop()


def _changes_no_argument(callee: Unknown) -> bool:
    """Whether a function that is not followed is a data library's, or is named for showing what it is given."""
    name = callee.path.rpartition(".")[2]
    if callee.is_data:
        return name != "shuffle"
    return not callee.aliases and name.partition("_")[0] in _DISPLAYING_VERBS


def ignore(runtime: Runtime, /, *args: Value, **kwargs: Value) -> None:
    """Stands for a function that has no bearing on a model, and returns nothing."""
