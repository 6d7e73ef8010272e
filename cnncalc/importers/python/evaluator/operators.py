"""Arithmetic, comparisons and `in`, for Python's own values and for instances."""

import operator
from collections.abc import Sequence

from . import limits
from .operations import (
    SEQUENCES,
    apply_real,
    check_length,
    checked_key,
    is_plain,
    items_of,
    iterate,
    known_now,
    most_items,
    special_method,
    truth,
)
from .runtime import Runtime
from .text import format_with_percent
from .values import CONTAINERS, MISSING, CannotFollow, DictView, Instance, Object, Unknown, Value

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def contains(runtime: Runtime, container: Value, item: Value) -> bool:
    """Evaluates `item in container`."""
    result = special_method(runtime, container, "__contains__", item)
    if result is not MISSING:
        return truth(runtime, result)
    if isinstance(container, Object | list | tuple | DictView):
        members = iterate(runtime, container)
        runtime.spend((most_items(container) or 0) // limits.ITEMS_PER_STEP)
        known_now(runtime, item)
        return any(member is item or truth(runtime, binary(runtime, "eq", member, item)) for member in members)
    if isinstance(container, range) and not isinstance(item, int):
        container = items_of(runtime, container)
    return bool(apply_real(runtime, operator.contains, container, checked_key(runtime, item)))


def unary(runtime: Runtime, name: str, operand: Value) -> Value:
    """Applies `neg`, `pos`, `invert` or `abs`."""
    result = special_method(runtime, known_now(runtime, operand), f"__{name}__")
    if result is not MISSING:
        return result
    return _apply_operator(runtime, name, operand)


def binary(runtime: Runtime, name: str, left: Value, right: Value) -> Value:
    """Applies an operator or comparison by its special method's name, such as `add` or `lt`."""
    if isinstance(left, Instance) or isinstance(right, Instance):
        result = _binary_on_instances(runtime, name, left, right)
        if result is not MISSING:
            return result
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        raise CannotFollow(_unknown_result(name, [left, right]))
    if name == "mod" and isinstance(left, str | bytes):
        is_all_plain = is_plain(runtime, right)
        return apply_real(runtime, format_with_percent, runtime, left, right, is_all_plain)
    compares_containers = name in _MIRRORED and type(left) in CONTAINERS and type(right) in CONTAINERS
    if compares_containers and not is_plain(runtime, (left, right)):
        raise runtime.cannot_follow("cnncalc cannot compare containers of objects")
    _check_growth(runtime, name, left, right)
    return _apply_operator(runtime, name, left, right)


def _apply_operator(runtime: Runtime, name: str, *operands: Value) -> Value:
    """Applies Python's own operator. Arithmetic on one of NumPy's integers gives another."""
    result = apply_real(runtime, getattr(operator, f"__{name}__"), *operands)
    numpy_integers = runtime.numpy_integers
    if not numpy_integers or type(result) is not int:
        return result
    if any(type(operand) is int and operand in numpy_integers for operand in operands):
        numpy_integers.add(result)
    return result


def _unknown_result(name: str, operands: Sequence[Value]) -> Unknown:
    unknowns = [operand for operand in operands if isinstance(operand, Unknown)]
    reported = [unknown for unknown in unknowns if unknown.is_reported]
    is_data = all(unknown.is_data for unknown in unknowns) and not any(isinstance(part, Object) for part in operands)
    is_batch = unknowns[0].is_batch and name != "matmul" and any(type(part) in (int, float) for part in operands)
    return (reported or unknowns)[0].but(is_data=is_data, is_batch=is_batch, path="")


def _binary_on_instances(runtime: Runtime, name: str, left: Value, right: Value) -> Value:
    result = special_method(runtime, left, f"__{name}__", right)
    if result is MISSING:
        result = special_method(runtime, right, f"__{_MIRRORED.get(name, 'r' + name)}__", left)
    if result is not MISSING:
        return result
    if name == "ne":
        return not truth(runtime, binary(runtime, "eq", left, right))
    return MISSING


def _check_growth(runtime: Runtime, name: str, left: Value, right: Value) -> None:
    """Refuses an operation whose result would be too large, before Python starts on it."""
    if name == "mul":
        for sequence, times in ((left, right), (right, left)):
            if isinstance(sequence, SEQUENCES) and isinstance(times, int):
                check_length(runtime, len(sequence) * times)
                runtime.spend(max(len(sequence) * times, 0) // limits.ITEMS_PER_STEP)
    elif name in ("pow", "lshift"):
        if isinstance(left, int) and isinstance(right, int) and right > limits.INTEGER_BITS:
            raise runtime.cannot_follow(f"a number has more than {limits.INTEGER_BITS} bits")
    elif type(left) in CONTAINERS and type(right) in CONTAINERS:
        runtime.spend((len(left) + len(right)) // limits.ITEMS_PER_STEP)


def in_place(runtime: Runtime, name: str, left: Value, right: Value) -> Value:
    """Applies an operator such as `+=`."""
    result = special_method(runtime, left, f"__i{name}__", right)
    if result is not MISSING:
        return result
    if isinstance(left, Unknown):
        runtime.changes.doubt_all([left], left)
    if not isinstance(left, list | dict | set):
        return binary(runtime, name, left, right)
    runtime.changes.changing(left)
    try:
        if isinstance(left, list) and name == "add":
            right = items_of(runtime, right)
        _check_growth(runtime, name, left, known_now(runtime, right))
        return apply_real(runtime, getattr(operator, f"__i{name}__"), left, right)
    except CannotFollow as error:
        runtime.changes.doubt(left, error.unknown)
        raise
