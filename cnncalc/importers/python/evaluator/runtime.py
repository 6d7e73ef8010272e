"""Calls and attributes, and the state of one evaluation."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ....core.errors import AlreadyReported, SourceError, UsageError
from ....core.spans import SourceFile, Span
from . import limits
from .arguments import bind_arguments
from .changes import Changes
from .syntax import span_of
from .values import (
    MISSING,
    BoundMethod,
    Builtin,
    CannotFollow,
    Class,
    Function,
    Instance,
    Keywords,
    Method,
    Module,
    Object,
    Property,
    Raised,
    StaticMethod,
    Super,
    Unknown,
    Value,
)

# What a table's function raises when it is given arguments that it was not written for.
_UNEXPECTED_ARGUMENTS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


class Assignment(NamedTuple):
    """A value that was given to a variable, and that is or may be a model."""

    name: str
    value: Value
    at: Span
    function: Function | None  # whose local variable it is
    condition: Unknown | None  # on which it depends whether the assignment runs


class Runtime:
    """One evaluation of a file. Every function of a table gets it as its first argument."""

    def __init__(self, file: SourceFile, types: Mapping[type, Class], settings: Mapping[str, Value]) -> None:
        self.types = types  # the classes of Python's own values
        self.settings = settings  # from `--set`
        self.settable: set[str] = set()  # the names that a setting has reached, or would have
        self.asked_for: set[str] = set()  # those of them that are options, or have no known value
        self.argument_settings: Mapping[str, Value] = {}  # for the outermost calls that have such parameters
        self.changes = Changes()
        self.outermost_instances: list[Instance] = []  # made by the script, and not by a constructor
        self.assignments: list[Assignment] = []
        self.failures: list[Unknown] = []  # why top-level statements were given up
        self.file = file
        self.node: ast.AST | None = None
        self.callers: list[tuple[SourceFile, ast.AST | None]] = []
        self.under_construction: list[Instance] = []
        # The `__init__` of each class of an instance, with its variables, which Lightning takes for hyperparameters.
        self.constructor_calls: dict[Instance, list[tuple[Function, Keywords]]] = {}
        self.work_left = limits.WORK
        self.passed_over = 0  # counts the calls and imports that were not followed
        self.library_objects = 0  # counts the layers, models and other objects of tables that have been constructed
        # While a model runs, this takes the errors of table functions, and no branch is evaluated on trial.
        self.report_error: Callable[[SourceError], None] | None = None
        self._running: dict[Function, int | None] = {}  # how many trials were open at a function's innermost call
        self._spans: dict[ast.AST | None, Span] = {}

    # Places, work and unknown values

    @property
    def at(self) -> Span:
        """The span of the call, operator or statement at hand."""
        return self.span(self.file, self.node)

    @property
    def is_inside_object(self) -> bool:
        """Whether a constructor or a forward pass is running, and not the script around them."""
        return bool(self.under_construction) or self.report_error is not None

    def span(self, file: SourceFile, node: ast.AST | None) -> Span:
        """Gives the same object for a node each time, by which a builder tells repeats of an error."""
        if node not in self._spans:
            self._spans[node] = span_of(file, node)
        return self._spans[node]

    def spend(self, steps: int = 1) -> None:
        self.work_left -= steps
        if self.work_left < 0:
            raise limits.OverLimit("it takes more steps than cnncalc allows")

    def unknown(self, cause: str, *, is_data: bool = False, aliases: tuple[Value, ...] = ()) -> Unknown:
        return Unknown(cause, self.at, is_data=is_data, aliases=aliases)

    def cannot_follow(self, cause: str) -> CannotFollow:
        return CannotFollow(self.unknown(cause))

    def setting(self, name: str, default: Value) -> Value:
        """The value that `--set` gives a name, or else `default`."""
        self.settable.add(name)
        self.asked_for.add(name)
        return self.settings.get(name, default)

    # Calls

    def call(self, callee: Value, args: Sequence[Value] = (), kwargs: Keywords | None = None) -> Value:
        """Calls a value. The result is unknown if the call cannot be followed."""
        kwargs = kwargs or {}
        self.spend()
        if isinstance(callee, BoundMethod):
            return self.call(callee.function, (callee.receiver, *args), kwargs)
        if isinstance(callee, Builtin):
            return self._call_builtin(callee, args, kwargs)
        if isinstance(callee, Function):
            return self._call_function(callee, args, kwargs)
        if isinstance(callee, Class):
            return self._instantiate(callee, args, kwargs)
        if isinstance(callee, Unknown):
            return self.pass_over(callee, [*args, *kwargs.values()])
        if isinstance(callee, Instance):
            return self.call(self.get_attribute(callee, "__call__"), args, kwargs)
        if isinstance(callee, Object):
            return self.pass_over(self.unknown("cnncalc cannot follow this call"), [*args, *kwargs.values()])
        raise Raised("TypeError", f"'{type(callee).__name__}' object is not callable", self.at)

    def call_method(self, receiver: Value, name: str, *args: Value) -> Value:
        return self.call(self.get_attribute(receiver, name), args)

    def pass_over(self, callee: Unknown, arguments: Sequence[Value]) -> Unknown:
        """Stands for a call that is not followed, and puts in doubt what it might change."""
        self.passed_over += 1
        if callee.is_reported:
            return callee
        if callee.is_data and not callee.path.endswith("shuffle"):
            if not callee.path:
                self.changes.doubt_all(callee.aliases, callee)
                return callee
            return callee.but(cause=f"it comes from {callee.path}(), which is not run", at=self.at, path="")
        cause = callee
        if callee.path:
            cause = self.unknown(f"cnncalc cannot follow {callee.path}(), which may change what it is given")
        self.changes.doubt_all([callee, *arguments], cause)
        if callee.path:
            return self.unknown(f"cnncalc cannot follow {callee.path}()")
        return callee

    def _call_function(self, function: Function, args: Sequence[Value], kwargs: Keywords) -> Value:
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
        try:
            return function.run(variables)
        finally:
            self.file, self.node = self.callers.pop()
            self.argument_settings = argument_settings
            self._running[function] = outer_depth

    def _apply_argument_settings(self, function: Function, variables: Keywords) -> None:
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
            return builtin.function(self, *args, **kwargs)
        except CannotFollow as error:
            unknown = error.unknown
        except AlreadyReported:
            return Unknown("of an earlier error", self.at, is_reported=True)
        except SourceError as error:
            error.at = error.at or self.at
            if self.report_error is None or isinstance(error, Raised | UsageError):
                raise
            self.report_error(error)
            return Unknown("of an earlier error", self.at, is_reported=True)
        except _UNEXPECTED_ARGUMENTS:
            unknown = self.unknown(f"cnncalc cannot follow {builtin.name}() with these arguments")
        self.passed_over += 1
        if isinstance(builtin, Method) and builtin.changes_receiver and args and not unknown.is_reported:
            self.changes.doubt(args[0], unknown)
        arguments = [*args, *kwargs.values()]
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
        initializer = cls.find("__init__")
        if initializer is not MISSING:
            self.under_construction.append(instance)
            try:
                self.call(self._bind(initializer, instance, cls), args, kwargs)
            finally:
                self.under_construction.pop()
        if instance.state is not None:
            self.library_objects += 1
        return self.changes.current(instance)

    # Attributes

    def class_of(self, value: Value) -> Class | None:
        if isinstance(value, Instance):
            return value.cls
        return self.types.get(type(value))

    def get_attribute(self, owner: Value, name: str) -> Value:
        value = self.find_attribute(owner, name)
        if value is MISSING:
            cls = owner if isinstance(owner, Class) else self.class_of(owner)
            raise Raised("AttributeError", f"'{cls.name if cls else 'object'}' has no attribute '{name}'", self.at)
        return value

    def find_attribute(self, owner: Value, name: str) -> Value:
        """Reads an attribute, or gives MISSING where Python would raise an `AttributeError`."""
        owner = self.changes.current(owner)
        if isinstance(owner, Instance):
            value = self._instance_attribute(owner, name)
        elif isinstance(owner, Unknown):
            value = owner.but(path=f"{owner.path}.{name}") if owner.path else owner
        elif isinstance(owner, Module):
            value = self._module_member(owner, name)
        elif isinstance(owner, Class):
            value = owner.name if name == "__name__" else self._class_attribute(owner, None, name)
        elif isinstance(owner, Super):
            value = self._inherited_attribute(owner, name)
        elif isinstance(owner, Object) and name in owner.attributes:
            value = owner.attributes[name]
        elif type(owner) in self.types:
            value = self._class_attribute(self.types[type(owner)], owner, name)
        else:
            value = self._unlisted(owner, name)
        return self.changes.current(value)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, Unknown):
            self.changes.doubt_all([owner], owner)
            return
        if not isinstance(owner, Object):
            raise Raised("AttributeError", f"cannot set '{name}' on a {type(owner).__name__}", self.at)
        if isinstance(owner, Instance):
            descriptor = owner.cls.find(name)
            if isinstance(descriptor, Property) and descriptor.setter is not None:
                self.call(descriptor.setter, (owner, value))
                return
            hook = owner.cls.find("__setattr__")
            if hook is not MISSING:
                self.call(hook, (owner, name, value))
                return
        self.changes.store(owner, name, value)

    def _instance_attribute(self, instance: Instance, name: str) -> Value:
        member = instance.cls.find(name)
        if name in instance.attributes and not isinstance(member, Property):
            return instance.attributes[name]
        if member is not MISSING:
            return self._bind(member, instance, instance.cls)
        if name == "__class__":
            return instance.cls
        if name == "__dict__":
            return self.call(self.types[Instance].convert, (instance,))
        hook = instance.cls.find("__getattr__")
        if hook is not MISSING:
            try:
                value = self.call(hook, (instance, name))
            except Raised as error:
                if error.type_name != "AttributeError":
                    raise
            else:
                if value is not MISSING:
                    return value
        return self._unlisted(instance, name) if instance.cls.may_have(name) else MISSING

    def _class_attribute(self, cls: Class, receiver: Value, name: str) -> Value:
        member = cls.find(name)
        if member is not MISSING:
            return self._bind(member, receiver, cls)
        if cls.may_have(name) or name.startswith("__"):
            return self._unlisted(cls if receiver is None else receiver, name)
        return MISSING

    def _inherited_attribute(self, parent: Super, name: str) -> Value:
        receiver = parent.receiver
        cls = receiver if isinstance(receiver, Class) else self.class_of(receiver)
        if cls is None or parent.cls not in cls.mro:
            return self._unlisted(receiver, name)
        member = cls.find(name, after=parent.cls)
        if member is not MISSING:
            return self._bind(member, receiver, cls)
        if name == "__init__":
            return Builtin(ignore)
        if name == "__setattr__":
            return BoundMethod(Method(_store_attribute), receiver)
        return self._unlisted(receiver, name)

    def _module_member(self, module: Module, name: str) -> Value:
        value = module.attributes.get(name, MISSING)
        if value is MISSING and module.find_member:
            value = module.find_member(name)
        if value is MISSING:
            path = f"{module.name}.{name}"
            return self.unknown(f"cnncalc does not know {path}", is_data=module.is_data).but(path=path)
        return value

    def _bind(self, member: Value, receiver: Value, cls: Class) -> Value:
        """Gives a class's attribute as it is seen through an instance, or through the class if that is None."""
        if isinstance(member, StaticMethod):
            return BoundMethod(member.function, cls) if member.takes_class else member.function
        if receiver is None:
            return member
        if isinstance(member, Function | Method):
            return BoundMethod(member, receiver)
        if isinstance(member, Property):
            return self.call(member.getter, (receiver,))
        if isinstance(member, Unknown):
            return member.but(aliases=(*member.aliases, receiver))
        return member

    def _unlisted(self, owner: Value, name: str) -> Unknown:
        cls = owner if isinstance(owner, Class) else self.class_of(owner)
        path = f"{cls.name}.{name}" if cls else name
        return self.unknown(f"cnncalc does not know {path}", aliases=(owner,)).but(path=path)


def ignore(runtime: Runtime, /, *args: Value, **kwargs: Value) -> None:
    """Stands for a function that has no bearing on a model, and returns nothing."""


def _store_attribute(runtime: Runtime, instance: Instance, name: str, value: Value) -> None:
    runtime.changes.store(instance, name, value)
