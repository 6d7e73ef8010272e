"""What can be reached through a value, and so may be changed by code that is given it."""

from collections.abc import Iterable

from .values import CONTAINERS, SCALARS, BoundMethod, DictView, Instance, Object, PythonIterator, Super, Unknown, Value


def parts_of(value: Value) -> Iterable[Value]:
    """The values that can be reached, and so changed, through a value. Classes, functions and modules have none."""
    if isinstance(value, Instance):
        return [*value.attributes.values(), *getattr(value.state, "parts", ())]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if type(value) in CONTAINERS:
        return list(value)
    if isinstance(value, BoundMethod | Super):
        return [value.receiver]
    if isinstance(value, PythonIterator):
        return value.inputs
    if isinstance(value, DictView):
        return list(value.real_view)
    if isinstance(value, Unknown):
        return value.aliases
    return ()


def reachable_from(roots: Iterable[Value]) -> list[Value]:
    """Lists the values that are no scalars among `roots`, their parts, the parts of those, and so on."""
    seen: dict[int, Value] = {}
    pending = list(roots)
    while pending:
        value = pending.pop()
        if type(value) not in SCALARS and id(value) not in seen:
            seen[id(value)] = value
            pending.extend(parts_of(value))
    return list(seen.values())


def objects_in(model: Instance) -> set[Instance]:
    """The layers, weights and other objects that a model is made of."""
    return {part for part in reachable_from(parts_of(model)) if isinstance(part, Instance) and part is not model}


def holds_objects(value: Value) -> bool:
    """Whether a value is more than plain data, in containers and iterators."""
    return any(isinstance(part, Object) and not isinstance(part, PythonIterator) for part in reachable_from([value]))
