"""Truth, iteration and indexing, for Python's own values and for instances."""

import operator
from collections.abc import Callable, Iterable, Iterator

from ....core.open_sizes import OpenNumber
from . import limits
from .changes import one_of
from .parts import parts_of, reachable_from
from .runtime import Runtime
from .values import (
    CONTAINERS,
    MISSING,
    SCALARS,
    CannotFollow,
    Class,
    DictView,
    Instance,
    Object,
    PythonIterator,
    Raised,
    Undecided,
    Unknown,
    Value,
    known,
)

_PYTHON_ERRORS = (TypeError, ValueError, LookupError, ArithmeticError)
SEQUENCES = (str, bytes, list, tuple)


def apply_real(runtime: Runtime, function: Callable[..., Value], /, *args: Value, **kwargs: Value) -> Value:
    """Applies one of Python's own functions. Its exception becomes the code's, unless a stand-in may have caused it."""
    try:
        return checked_size(runtime, function(*args, **kwargs))
    except _PYTHON_ERRORS as error:
        if isinstance(error, TypeError) and not is_plain(runtime, (args, kwargs)):
            raise runtime.cannot_follow("cnncalc cannot follow this operation on these values") from None
        raise Raised(type(error).__name__, str(error)[:200], runtime.at) from None


def is_plain(runtime: Runtime, value: Value) -> bool:
    """Whether a value holds no `Object`. Raises `CannotFollow` if a part is unknown.

    It spends a step for each part, so that what Python then does with the value takes bounded time.
    """
    has_objects = False
    pending = [value]
    while pending:
        part = known_now(runtime, pending.pop())
        if type(part) in CONTAINERS:
            runtime.spend(len(part))
            pending.extend(parts_of(part))
        elif isinstance(part, Object):
            has_objects = True
        elif isinstance(part, str | bytes):
            runtime.spend(len(part) // limits.CHARACTERS_PER_STEP)
    return not has_objects


def check_keys(runtime: Runtime, keys: Value) -> None:
    """Checks what is about to be hashed. An open size is refused, since it would match no key."""
    is_plain(runtime, keys)
    for part in reachable_from([keys]):
        if isinstance(part, OpenNumber):
            part.refuse_number()


def known_now(runtime: Runtime, value: Value) -> Value:
    """Returns a value, or raises `CannotFollow` if it is unknown or in doubt."""
    if type(value) is Unknown:
        raise CannotFollow(value)
    if runtime.changes.doubts and id(value) in runtime.changes.doubts:
        raise CannotFollow(runtime.changes.doubts[id(value)])
    return value


def checked_size(runtime: Runtime, value: Value) -> Value:
    if type(value) is int and value.bit_length() > limits.INTEGER_BITS:
        raise runtime.cannot_follow(f"a number has more than {limits.INTEGER_BITS} bits")
    if type(value) in CONTAINERS or type(value) in SEQUENCES:
        check_length(runtime, len(value))
    return value


def check_length(runtime: Runtime, length: int) -> None:
    if length > limits.ITEMS:
        raise runtime.cannot_follow(f"a value has more than {limits.ITEMS:,} items")


def special_method(runtime: Runtime, value: Value, name: str, *args: Value) -> Value:
    """Calls a method such as `__len__` of an instance's class. Gives MISSING if there is none."""
    if isinstance(value, Instance):
        method = value.cls.find(name)
    elif isinstance(value, Class):
        method = value.own_methods.get(name, MISSING)
    else:
        return MISSING
    if method is MISSING:
        return MISSING
    return runtime.call(method, (value, *args))


def truth(runtime: Runtime, value: Value) -> bool:
    """Whether a value counts as true. Raises `CannotFollow` if that is unknown."""
    if isinstance(value, Instance):
        for name in ("__bool__", "__len__"):
            result = special_method(runtime, value, name)
            if result is not MISSING:
                return bool(result)
    return bool(value)


def length(runtime: Runtime, value: Value) -> Value:
    result = special_method(runtime, value, "__len__")
    return apply_real(runtime, len, value) if result is MISSING else result


def items_of(runtime: Runtime, value: Value) -> list[Value]:
    """Lists what a loop over a value gives, and uses up an iterator. Raises `CannotFollow` if that is unknown."""
    value = known_now(runtime, value)
    if isinstance(value, Object):
        return all_items(runtime, iterate(runtime, value))
    if isinstance(value, range):
        check_length(runtime, len(value[: limits.ITEMS + 1]))
    if isinstance(value, set | frozenset) and len(value) > 1 and not all(isinstance(item, int) for item in value):
        raise runtime.cannot_follow("the order of a set differs from run to run")
    items = apply_real(runtime, list, value)
    runtime.spend(len(items) // limits.ITEMS_PER_STEP)
    return [runtime.changes.current(item) for item in items]


def all_items(runtime: Runtime, source: Iterator[Value]) -> list[Value]:
    """Lists items as they are worked out. If the rest are unknown, so is the list, which may hold those so far."""
    items = []
    try:
        for item in source:
            items.append(item)
            check_length(runtime, len(items))
    except CannotFollow as error:
        if not items:
            raise
        raise CannotFollow(one_of([error.unknown, *items], error.unknown)) from None
    return items


def iterate(runtime: Runtime, value: Value) -> Iterator[Value]:
    """Gives the items of a loop over a value one by one. Raises `CannotFollow` as soon as the rest are unknown."""
    value = known_now(runtime, value)
    if isinstance(value, PythonIterator):
        return _take_items(runtime, value)
    if isinstance(value, list):
        return read_items(runtime, value, value)
    if not isinstance(value, Object):
        return iter(items_of(runtime, value))
    iterable = special_method(runtime, value, "__iter__")
    if iterable is MISSING or isinstance(iterable, Instance):
        raise CannotFollow(runtime.unknown("cnncalc cannot follow a loop over this object", aliases=(value,)))
    return iterate(runtime, iterable)


def read_items(runtime: Runtime, items: list[Value], in_order: Iterable[Value]) -> Iterator[Value]:
    """Yields the items of a list, which may change or come into doubt in between."""
    known_now(runtime, items)
    for item in in_order:
        yield runtime.changes.current(item)
        known_now(runtime, items)


def _take_items(runtime: Runtime, iterator: PythonIterator) -> Iterator[Value]:
    while (item := next_item(runtime, iterator)) is not MISSING:
        yield item


def next_item(runtime: Runtime, iterator: PythonIterator) -> Value:
    """Takes an item from an iterator, or gives MISSING if it has no more."""
    if known_now(runtime, iterator).is_running:
        raise Raised("ValueError", "generator already executing", runtime.at)
    runtime.spend()
    runtime.changes.changing(iterator)
    place = runtime.file, runtime.node
    iterator.is_running = True
    try:
        return runtime.changes.current(next(iterator.source, MISSING))
    except (CannotFollow, Undecided) as error:
        iterator.inputs += error.unknown.aliases
        runtime.changes.doubt(iterator, error.unknown)
        raise
    finally:
        iterator.is_running = False
        runtime.file, runtime.node = place


def most_items(value: Value) -> int | None:
    """The most items that a loop over a value gives, if that shows without running any code."""
    if isinstance(value, PythonIterator):
        return value.size
    if isinstance(value, range):
        return len(value[: limits.ITEMS + 1])
    if isinstance(value, DictView):
        return len(value.real_view)
    return len(value) if type(value) in CONTAINERS or type(value) in SEQUENCES else None


def get_item(runtime: Runtime, container: Value, key: Value) -> Value:
    """Evaluates `container[key]`."""
    if isinstance(container, Unknown):
        if container.is_setting and isinstance(key, str):
            return container.member(key).but(path="", is_setting=True)
        return container.but(path="")
    if isinstance(container, Class) and not container.own_methods:  # a type such as list[int]
        return container
    result = special_method(runtime, container, "__getitem__", key)
    if result is MISSING:
        result = apply_real(runtime, operator.getitem, container, checked_key(runtime, key))
        if isinstance(key, slice) and isinstance(result, SEQUENCES):
            runtime.spend(len(result) // limits.ITEMS_PER_STEP)
    return runtime.changes.current(result)


def set_item(runtime: Runtime, container: Value, key: Value, value: Value) -> None:
    """Sets an item, or deletes it if `value` is MISSING. If that cannot be followed, the container is put in doubt."""
    name, arguments = ("__delitem__", ()) if value is MISSING else ("__setitem__", (value,))
    if isinstance(container, Unknown):
        container.is_batch = False
    try:
        if special_method(runtime, known_now(runtime, container), name, key, *arguments) is MISSING:
            runtime.changes.changing(container)
            if isinstance(key, slice) and arguments:
                arguments = (items_of(runtime, value),)
            apply_real(runtime, getattr(operator, name), container, checked_key(runtime, key), *arguments)
            checked_size(runtime, container)
    except CannotFollow as error:
        if isinstance(container, Unknown):
            for changed in container.aliases:
                runtime.changes.doubt_all([changed], error.unknown)
        runtime.changes.doubt(container, error.unknown)


def checked_key(runtime: Runtime, key: Value) -> Value:
    """Gives an index or key in a form that Python's own containers can take."""
    if isinstance(key, Instance) and key.cls.find("__index__") is not MISSING:
        return known(special_method(runtime, key, "__index__"))
    if type(key) not in SCALARS:
        check_keys(runtime, key)
    if isinstance(key, Instance) and key.cls.find("__eq__") is not MISSING:
        raise runtime.cannot_follow("cnncalc cannot follow this index")
    return key
