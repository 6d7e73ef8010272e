"""The classes of Python's own values, with the methods that evaluated code may call."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from .....core.open_sizes import apply_to_sizes, is_open
from .. import limits
from ..operations import (
    apply_real,
    check_keys,
    check_length,
    checked_key,
    checked_size,
    is_plain,
    items_of,
    known_now,
    special_method,
    truth,
)
from ..runtime import Runtime
from ..text import format_template, format_value
from ..values import MISSING, Builtin, Class, DictView, Instance, Keywords, Method, Property, Value, known

_TEXT_METHODS = (
    "lower upper strip lstrip rstrip split rsplit splitlines startswith endswith find rfind index count isdigit "
    "isalpha isnumeric isdecimal islower isupper partition rpartition title capitalize removeprefix removesuffix"
)


def plain_function(function: Callable[..., Value]) -> Builtin:
    """Wraps a real function that takes only plain data, changes none of it, and does little work."""

    def call(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
        args = tuple(as_number(runtime, value) for value in args)
        if not is_plain(runtime, (args, kwargs)):
            raise runtime.cannot_follow(f"cnncalc cannot follow {function.__name__}() of an object")
        if any(map(is_open, args)) and not kwargs:
            return apply_real(runtime, apply_to_sizes, function, *args)
        return apply_real(runtime, function, *args, **kwargs)

    return Builtin(call, function.__name__)


def as_number(runtime: Runtime, value: Value) -> Value:
    """Converts an instance that stands for a number. Any other value is returned as it is."""
    for name in ("__index__", "__float__", "__int__"):
        number = special_method(runtime, value, name)
        if number is not MISSING:
            return number
    return value


def _reading_methods(real_type: type, names: str) -> Keywords:
    """Wraps methods that compare or read all of their arguments."""
    functions = {name: plain_function(getattr(real_type, name)).function for name in names.split()}
    return {name: Method(function, name, changes_receiver=False) for name, function in functions.items()}


def _container_method(real_type: type, name: str, *, changes: bool, has_key: bool = False) -> Method:
    """Wraps a method that moves items about without looking at them. With `has_key`, it looks at its first argument."""

    def call(runtime: Runtime, container: Value, /, *args: Value) -> Value:
        if has_key and args:
            checked_key(runtime, args[0])
        if changes:
            runtime.changes.changing(container)
        else:
            runtime.spend(len(container) // limits.ITEMS_PER_STEP)
        result = apply_real(runtime, getattr(real_type, name), container, *args)
        checked_size(runtime, container)
        return runtime.changes.current(result)

    return Method(call, name, changes_receiver=changes)


def _view(kind: str, runtime: Runtime, mapping: Keywords) -> DictView:
    return DictView(mapping, kind, partial(known_now, runtime))


def _pop_item(runtime: Runtime, mapping: Keywords, last: bool = True) -> Value:
    """Stands for the method of a dict, and for that of an `OrderedDict`, which is a dict here."""
    runtime.changes.changing(mapping)
    if last:
        return apply_real(runtime, mapping.popitem)
    key = next(iter(mapping), None)
    return key, apply_real(runtime, mapping.pop, key)


def _move_to_end(runtime: Runtime, mapping: Keywords, key: Value) -> None:
    runtime.changes.changing(mapping)
    mapping[key] = apply_real(runtime, mapping.pop, checked_key(runtime, key))


def _extend(runtime: Runtime, items: list[Value], more: Value) -> None:
    runtime.changes.changing(items)
    items.extend(items_of(runtime, more))
    runtime.spend(len(items) // limits.ITEMS_PER_STEP)
    checked_size(runtime, items)


def _remove(runtime: Runtime, items: list[Value], item: Value) -> None:
    runtime.changes.changing(items)
    is_plain(runtime, (items, item))
    apply_real(runtime, items.remove, item)


def sort_items(runtime: Runtime, iterable: Value, /, *, key: Value = None, reverse: Value = False) -> list[Value]:
    items = list(iterable) if isinstance(iterable, set | frozenset) else items_of(runtime, iterable)
    keys = sort_keys(runtime, items, key)
    order = apply_real(runtime, partial(sorted, key=keys.__getitem__), range(len(items)), reverse=bool(reverse))
    return [items[position] for position in order]


def sort_keys(runtime: Runtime, items: list[Value], key: Value) -> list[Value]:
    keys = items if key is None else [runtime.call(key, (item,)) for item in items]
    if not is_plain(runtime, keys):
        raise runtime.cannot_follow("cnncalc cannot put objects in order")
    return keys


def _sort(runtime: Runtime, items: list[Value], **options: Value) -> None:
    runtime.changes.changing(items)
    items[:] = sort_items(runtime, items, **options)


def _update(runtime: Runtime, mapping: Keywords, /, *args: Value, **kwargs: Value) -> None:
    runtime.changes.changing(mapping)
    mapping.update(make_dict(runtime, *args, **kwargs))
    checked_size(runtime, mapping)


def make_dict(runtime: Runtime, pairs: Value = (), /, **kwargs: Value) -> Keywords:
    """Stands for a call of `dict`."""
    if isinstance(pairs, dict):
        runtime.spend(len(pairs) // limits.ITEMS_PER_STEP)
        return pairs | kwargs
    if isinstance(pairs, Instance) and pairs.cls.find("items") is not MISSING:
        pairs = runtime.call_method(pairs, "items")
    items = [items_of(runtime, pair) for pair in items_of(runtime, pairs)]
    check_keys(runtime, [pair[0] for pair in items])
    return dict(items) | kwargs


def _make_set(runtime: Runtime, iterable: Value = ()) -> Value:
    items = list(iterable) if isinstance(iterable, set | frozenset) else items_of(runtime, iterable)
    check_keys(runtime, items)
    return set(items)


def _join(runtime: Runtime, separator: str, iterable: Value) -> Value:
    pieces = known(items_of(runtime, iterable))
    check_length(runtime, sum(len(piece) + len(separator) for piece in pieces))
    return separator.join(pieces)


def _replace(runtime: Runtime, text: str, old: str, new: str, count: int = -1) -> str:
    check_length(runtime, len(text) + text.count(known(old)) * len(new))
    return text.replace(old, new, count)


def _make_text(runtime: Runtime, value: Value = "") -> Value:
    text = special_method(runtime, value, "__str__")
    return format_value(runtime, value) if text is MISSING else text


def _type_of(runtime: Runtime, value: Value) -> Class:
    if isinstance(value, Class) and value.make_subclass is None and not value.own_methods:  # so it has no metaclass
        return runtime.types[type]
    cls = runtime.class_of(known_now(runtime, value))
    if cls is None or cls.unknown_base is not None:
        raise runtime.cannot_follow("cnncalc does not know the type of this value")
    return cls


def _attributes_of(runtime: Runtime, instance: Instance) -> Keywords:
    """Stands for `vars` and `__dict__`. A change to the dict is a change to the instance."""
    if known_now(runtime, instance).state is not None:
        raise runtime.cannot_follow("cnncalc does not follow the __dict__ of a library's object")
    runtime.changes.link(instance.attributes, instance)
    return instance.attributes


def _fields(*names: str) -> Keywords:
    return {name: Property(Builtin(partial(_read_field, attrgetter(name)), name)) for name in names}


def _read_field(getter: Callable[[Value], Value], runtime: Runtime, value: Value) -> Value:
    return getter(value)


def _members() -> dict[type, Keywords]:
    changing = partial(_container_method, changes=True)
    return {
        int: _reading_methods(int, "bit_length"),
        float: _reading_methods(float, "is_integer"),
        str: {
            **_reading_methods(str, _TEXT_METHODS),
            "format": Method(format_template),
            "join": Method(_join),
            "replace": Method(_replace),
        },
        tuple: _reading_methods(tuple, "index count"),
        list: {
            **_reading_methods(list, "index count"),
            **{name: changing(list, name) for name in ("append", "insert", "pop", "reverse", "clear")},
            "copy": _container_method(list, "copy", changes=False),
            "extend": Method(_extend),
            "remove": Method(_remove),
            "sort": Method(_sort),
        },
        dict: {
            **{
                name: Method(partial(_view, name), name, changes_receiver=False) for name in ("keys", "values", "items")
            },
            "copy": _container_method(dict, "copy", changes=False),
            "popitem": Method(_pop_item),
            "move_to_end": Method(_move_to_end),
            **{name: changing(dict, name, has_key=True) for name in ("pop", "setdefault", "clear")},
            "get": _container_method(dict, "get", changes=False, has_key=True),
            "update": Method(_update),
        },
        set: {
            **_reading_methods(set, "copy"),
            **{name: changing(set, name, has_key=True) for name in ("add", "discard", "remove")},
        },
        range: _fields("start", "stop", "step"),
        slice: _fields("start", "stop", "step"),
    }


_CONVERSIONS: dict[type, Builtin] = {
    int: plain_function(int),
    float: plain_function(float),
    range: plain_function(range),
    slice: plain_function(slice),
    bool: Builtin(lambda runtime, value=False: truth(runtime, value), "bool"),
    str: Builtin(_make_text, "str"),
    tuple: Builtin(lambda runtime, items=(): tuple(items_of(runtime, items)), "tuple"),
    list: Builtin(lambda runtime, items=(): items_of(runtime, items), "list"),
    dict: Builtin(make_dict, "dict"),
    set: Builtin(_make_set, "set"),
    frozenset: Builtin(lambda runtime, items=(): frozenset(_make_set(runtime, items)), "frozenset"),
    type: Builtin(_type_of, "type"),
    object: Builtin(lambda runtime: Instance(runtime.types[object]), "object"),
    Instance: Builtin(_attributes_of, "vars"),
}
_MEMBERS = _members()
_REAL_ATTRIBUTES = {real_type: dir(real_type) for real_type in (*_CONVERSIONS, type(None))}


def make_types() -> dict[type, Class]:
    """Makes the class that stands for each of Python's types."""
    types: dict[type, Class] = {}
    for real_type in _REAL_ATTRIBUTES:
        bases = [types[int]] if real_type is bool else []
        cls = Class(real_type.__name__, bases, dict(_MEMBERS.get(real_type, {})), unlisted=_REAL_ATTRIBUTES[real_type])
        cls.convert = _CONVERSIONS.get(real_type)
        types[real_type] = cls
    return types
