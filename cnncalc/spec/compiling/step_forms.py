"""Splits a step into its type, its options and its name, in whichever form it was written.

The forms are `relu`, `dense: 10`, `dense: {units: 10}` and `{type: dense, units: 10}`.
"""

import re

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import Span
from ..layer_types.spellings import type_key
from ..parsing.hints import lookalike_hint
from ..parsing.items import Item, ListItem, MappingItem, Pair, Scalar, duplicate_key, is_empty, scalar_at, text_of
from .program import SpecStep
from .type_table import TypeTable

_LONGEST_NAME = 200
# YAML does not end a name at a full-width comma, so the next option becomes a part of it.
_OPTION_INSIDE_NAME = re.compile(r"[，、；]\s*\w+\s*：")


def split_step(step: SpecStep, item: Item, types: TypeTable) -> Scalar:
    """Sets a step's options from its item, and returns the name of its type."""
    if isinstance(item, Scalar):
        return item
    if isinstance(item, ListItem) or not item.pairs:
        hint = "as in - conv: {filters: 8, kernel: 3}"
        raise SourceError(Code.STRUCTURE, "a step must be a type, or a type with options", hint, item)
    key, value = item.pairs[0]
    if len(item.pairs) > 1 or key.text.lower() == "type":
        return _split_at_type_key(step, item, types)
    if type_key(key.text) == "activation" and not types.find(key.text):
        return _split_keras_activation(step, value)
    if isinstance(value, MappingItem):
        step.pairs = value.pairs
    elif not is_empty(value):
        step.main_value = value
    return key


def read_name(step: SpecStep, taken: dict[str, Span]) -> None:
    """Sets a step's name from its `name` option, if it has one, and adds that to `taken`."""
    name_pairs = _with_key(step.pairs, "name")
    if not name_pairs:
        return
    key, item = name_pairs[0]
    name = text_of(item, "name")
    if not name or len(name) > _LONGEST_NAME:
        code = Code.LIMIT if name else Code.BAD_VALUE
        raise SourceError(code, f"a name has from 1 to {_LONGEST_NAME} characters", at=item)
    step.name = name
    step.named = True
    if len(name_pairs) > 1:
        second_key, _ = name_pairs[1]
        raise duplicate_key(second_key, key)
    if _OPTION_INSIDE_NAME.search(name):
        raise SourceError(Code.SYNTAX, f"the name {quoted(name)} has swallowed an option", lookalike_hint(name), item)
    if first := taken.get(name):
        where = f", on line {first.line}" if first.line else ""
        message = f"the name {quoted(name)} is already taken{where}"
        raise SourceError(Code.DUPLICATE_NAME, message, "rename one of them", item)
    taken[name] = item


def keep_name(step: SpecStep, item: Item) -> None:
    """Gives a malformed step the name that it was meant to have, so that the steps that read it add no errors."""
    if isinstance(item, Scalar):
        step.name = item.text
        step.named = True


def _split_at_type_key(step: SpecStep, item: MappingItem, types: TypeTable) -> Scalar:
    type_pairs = _with_key(item.pairs, "type")
    step.pairs = _without_key(item.pairs, "type")
    if len(type_pairs) > 1:
        second_key, _ = type_pairs[1]
        raise _forgotten_dash(second_key, Code.DUPLICATE_KEY)
    if not type_pairs:
        _, first_value = item.pairs[0]
        inner_pairs = first_value.pairs if isinstance(first_value, MappingItem) else []
        for _, name in _with_key(step.pairs + inner_pairs, "name"):
            keep_name(step, name)
        raise _several_keys_without_type(item, types)
    _, type_name = type_pairs[0]
    if not isinstance(type_name, Scalar):
        raise SourceError(Code.STRUCTURE, "type must be the name of a layer type or block", at=type_name)
    if type_key(type_name.text) == "activation" and _with_key(step.pairs, "activation"):
        options = MappingItem(item.file, item.line, item.column, step.pairs, item.end_line, item.end_column)
        return _split_keras_activation(step, options)
    return type_name


def _split_keras_activation(step: SpecStep, value: Item) -> Scalar:
    """Splits `Activation: relu` or `Activation: {activation: relu}`, where an option holds the type."""
    if isinstance(value, MappingItem):
        step.pairs = _without_key(value.pairs, "activation")
        if activation_pairs := _with_key(value.pairs, "activation"):
            _, value = activation_pairs[0]
    if not isinstance(value, Scalar):
        message = "Activation needs the name of an activation"
        raise SourceError(Code.MISSING_OPTION, message, "as in Activation: relu", value)
    if value.text.lower() == "linear":
        return scalar_at(value, "identity")
    return value


def _several_keys_without_type(item: MappingItem, types: TypeTable) -> SourceError:
    first, second = [key for key, _ in item.pairs[:2]]
    type = types.find(first.text)
    if type is None:
        hint = "add type: with a layer type or block"
        return SourceError(Code.STRUCTURE, "the step has several keys, but no type", hint, item)
    if types.find(second.text) and not type.option_name(second.text):
        return _forgotten_dash(second, Code.DUPLICATE_KEY if first.text == second.text else Code.STRUCTURE)
    message = f"{quoted(second.text)} stands beside {first.text} rather than inside it"
    hint = f"indent the options further, or write {first.text}: {{{second.text}: ...}}"
    return SourceError(Code.STRUCTURE, message, hint, second)


def _forgotten_dash(key: Scalar, code: Code) -> SourceError:
    message = f"{quoted(key.text)} stands in the step before it, which already has a type"
    return SourceError(code, message, "start it with a dash and a space, to make it a step of its own", key)


def _with_key(pairs: list[Pair], name: str) -> list[Pair]:
    return [(key, value) for key, value in pairs if key.text.lower() == name]


def _without_key(pairs: list[Pair], name: str) -> list[Pair]:
    return [(key, value) for key, value in pairs if key.text.lower() != name]
