"""Walks the nested lists and dicts that hold a call's arguments."""

from collections.abc import Callable, Iterator
from typing import Any

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError


def leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    """Yields all that is neither a list nor a dict, in Keras's order, which sorts a dict by its keys."""
    _check_depth(depth)
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list):
        for item in value:
            yield from leaves(item, depth + 1)
    else:
        yield value


def replace_parts(value: Any, replacement_for: Callable[[Any], Any], depth: int = 0) -> Any:
    """Makes a copy in which each part is replaced by what `replacement_for` gives for it, unless that is None."""
    replacement = replacement_for(value)
    if replacement is not None:
        return replacement
    _check_depth(depth)
    if isinstance(value, dict):
        return {key: replace_parts(item, replacement_for, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [replace_parts(item, replacement_for, depth + 1) for item in value]
    return value


def _check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise SourceError(Code.LIMIT, f"a layer's arguments are nested more than {limits.NESTING} deep")
