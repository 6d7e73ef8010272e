"""Python's builtin functions and exceptions."""

import builtins
from collections.abc import Callable, Mapping
from functools import partial

from .....core.open_sizes import apply_to_sizes, is_open
from .. import operations, operators
from ..configurations import unknown_length
from ..operations import apply_real, items_of, iterate, known_now, truth
from ..operators import binary
from ..runtime import Runtime, ignore
from ..text import format_value
from ..values import (
    MISSING,
    BoundMethod,
    Builtin,
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Method,
    Module,
    Property,
    PythonFunction,
    Raised,
    StaticMethod,
    Super,
    Undecided,
    Unknown,
    Value,
    known,
)
from .iterators import ITERATOR_BUILTINS
from .types import plain_function, sort_items, sort_keys

_MOST_DIGITS = 400  # that `round` takes


def unknown_data(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for a function that changes nothing, and whose result is known only when the code runs."""
    runtime.passed_over += 1
    return runtime.unknown("it is known only when the code runs", is_data=True)


def exit_program(runtime: Runtime, status: Value = None) -> None:
    is_failure = isinstance(status, int | str) and bool(status)
    raise Raised("SystemExit", str(status) if is_failure else "")


def _sum(runtime: Runtime, iterable: Value, start: Value = 0) -> Value:
    for item in items_of(runtime, iterable):
        start = binary(runtime, "add", start, item)
    return start


def _extreme(
    choose: Callable[..., Value], runtime: Runtime, *args: Value, key: Value = None, default: Value = MISSING
) -> Value:
    """Stands for `min` or `max`."""
    items = items_of(runtime, args[0] if len(args) == 1 else args)
    if not items and default is not MISSING:
        return default
    keys = sort_keys(runtime, items, key)
    if key is None and any(map(is_open, items)):
        return apply_to_sizes(choose, *items)
    return items[apply_real(runtime, partial(choose, key=keys.__getitem__), range(len(items)))]


def _is_subclass(runtime: Runtime, cls: Value, classes: Value) -> bool:
    choices = classes if isinstance(classes, tuple) else (classes,)
    ancestors = [*known_now(runtime, cls).mro, runtime.types[object]]
    if any(choice is ancestor for choice in choices for ancestor in ancestors):
        return True
    for choice in choices:
        if isinstance(choice, tuple):
            if _is_subclass(runtime, cls, choice):
                return True
        elif not isinstance(known(choice), Class):
            raise runtime.cannot_follow("cnncalc cannot follow a test for this type")
        elif choice.name == "FunctionType" and ancestors[0].name in ("Builtin", "Method"):
            raise runtime.cannot_follow("cnncalc does not know which of a library's functions are written in Python")
        elif not choice.virtual_subclasses.isdisjoint(ancestor.name for ancestor in ancestors):
            return True
    return False


def _takes_only_pythons_integers(runtime: Runtime, classes: Value) -> bool:
    """Whether some classes have `int`, and none that may take NumPy's integers, as `numbers.Integral` does."""
    choices = classes if isinstance(classes, tuple) else (classes,)
    if not all(isinstance(choice, Class) and "int" not in choice.virtual_subclasses for choice in choices):
        return False
    return any(choice is runtime.types[int] for choice in choices)


def is_instance_of(runtime: Runtime, value: Value, classes: Value) -> bool:
    value = known_now(runtime, value)
    if type(value) is int and value in runtime.numpy_integers and _takes_only_pythons_integers(runtime, classes):
        raise runtime.cannot_follow(f"this {value} may be one of NumPy's integers, which are no int")
    for choice in classes if isinstance(classes, tuple) else (classes,):
        if isinstance(choice, Class) and choice.has_instance and choice.has_instance(value):
            return True
    cls = runtime.types[type] if isinstance(value, Class) else runtime.class_of(value)
    if cls is not None and cls.unknown_base is not None:
        raise CannotFollow(cls.unknown_base)
    return _is_subclass(runtime, cls or Class(type(value).__name__), classes)


def _length(runtime: Runtime, value: Value) -> Value:
    if isinstance(value, Unknown):
        return unknown_length(value)
    return operations.length(runtime, known_now(runtime, value))


def _get_attribute(runtime: Runtime, owner: Value, name: str, default: Value = MISSING) -> Value:
    if default is MISSING:
        return runtime.get_attribute(owner, known(name))
    value = runtime.find_attribute(owner, known(name))
    return default if value is MISSING else value


def _has_attribute(runtime: Runtime, owner: Value, name: str) -> bool:
    if isinstance(owner, Unknown) and owner.is_setting:
        raise CannotFollow(owner.member(known(name)))
    if isinstance(known_now(runtime, owner), Instance) and known(name) in owner.attributes:
        return True
    return known_now(runtime, runtime.find_attribute(owner, name)) is not MISSING


def _attribute_names(runtime: Runtime, owner: Value = None) -> Value:
    """Stands for `dir`. Of a module, the result can be asked whether it has a name."""
    if not isinstance(owner, Module):
        return unknown_data(runtime)
    has_name = Method(lambda runtime, names, name: _has_attribute(runtime, owner, name), "in", changes_receiver=False)
    members = {"__contains__": has_name, "__iter__": Method(unknown_data), "__len__": Method(unknown_data)}
    return Instance(Class("list", attributes=members, unlisted=None))


def _set_attribute(runtime: Runtime, owner: Value, name: str, value: Value) -> None:
    if isinstance(name, Unknown):
        runtime.changes.forget_constants(owner, name)
    runtime.set_attribute(owner, str(name), value)


def _delete_attribute(runtime: Runtime, owner: Value, name: str) -> None:
    if operations.special_method(runtime, owner, "__delattr__", name) is MISSING:
        runtime.changes.store(known(owner), str(name), MISSING)


def _is_callable(runtime: Runtime, value: Value) -> bool:
    if isinstance(known_now(runtime, value), Instance):
        return _has_attribute(runtime, value, "__call__")
    return isinstance(value, PythonFunction | Builtin | BoundMethod | Class)


def _property(runtime: Runtime, getter: Value, setter: Value = None) -> Property:
    descriptor = Property(getter, setter)
    descriptor.attributes["setter"] = Builtin(lambda runtime, setter: Property(getter, setter), "setter")
    return descriptor


def _run_text(runtime: Runtime, /, *args: Value) -> None:
    raise Undecided(runtime.unknown("cnncalc does not follow code that is given as text"))


def _super(runtime: Runtime, cls: Value, receiver: Value) -> Super:
    if not isinstance(cls, Class):
        raise CannotFollow(cls if isinstance(cls, Unknown) else runtime.unknown("super() is given no class"))
    return Super(cls, receiver)


def _store_arguments(runtime: Runtime, exception: Instance, /, *args: Value) -> None:
    exception.state = args


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": lambda runtime, value: operators.unary(runtime, "abs", value),
    "all": lambda runtime, items: all(truth(runtime, item) for item in iterate(runtime, items)),
    "any": lambda runtime, items: any(truth(runtime, item) for item in iterate(runtime, items)),
    "callable": _is_callable,
    "classmethod": lambda runtime, function: StaticMethod(function, takes_class=True),
    "dir": _attribute_names,
    "eval": _run_text,
    "exec": _run_text,
    "exit": exit_program,
    "format": format_value,
    "getattr": _get_attribute,
    "hasattr": _has_attribute,
    "isinstance": is_instance_of,
    "issubclass": _is_subclass,
    "len": _length,
    "max": partial(_extreme, max),
    "min": partial(_extreme, min),
    "pow": lambda runtime, base, exponent: binary(runtime, "pow", base, exponent),
    "property": _property,
    "quit": exit_program,
    "repr": lambda runtime, value: format_value(runtime, value, conversion="r"),
    "sorted": sort_items,
    "staticmethod": lambda runtime, function: StaticMethod(function),
    "sum": _sum,
    "super": _super,
    "vars": lambda runtime, instance: runtime.get_attribute(instance, "__dict__"),
    **ITERATOR_BUILTINS,
    **dict.fromkeys(("print", "display", "help"), ignore),
    **dict.fromkeys(("open", "input", "id", "hash", "get_ipython"), unknown_data),
}


def _round(number: float, digits: int | None = None) -> float:
    if digits is not None and abs(digits) > _MOST_DIGITS:
        raise OverflowError("too many digits")
    return round(number, digits)


class Builtins:
    """The builtin names of one evaluation. Each is made when it is first used."""

    def __init__(self, types: Mapping[type, Class]) -> None:
        self._values: Keywords = {cls.name: cls for real_type, cls in types.items() if real_type is not Instance}
        self._values["Ellipsis"] = ...

    def find(self, name: str) -> Value:
        """Gives a builtin, or MISSING."""
        if name not in self._values:
            self._values[name] = self._make(name)
        return self._values[name]

    def _make(self, name: str) -> Value:
        if name in _FUNCTIONS:
            return Builtin(_FUNCTIONS[name], name)
        if name in ("setattr", "delattr"):
            return Method(_set_attribute if name == "setattr" else _delete_attribute, name)
        if name == "round":
            return plain_function(_round)
        if name in ("divmod", "chr", "ord", "bin", "hex"):
            return plain_function(getattr(builtins, name))
        real = vars(builtins).get(name)
        if isinstance(real, type) and issubclass(real, BaseException):
            bases = [self.find(base.__name__) for base in real.__bases__ if base is not object]
            return Class(name, bases, {"__init__": Method(_store_arguments)}, unlisted=None)
        return MISSING
