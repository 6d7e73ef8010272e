"""Reads lists of steps: the three forms of a step, its type, and its name."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from ...core import limits
from ...core.codes import Code
from ...core.errors import LimitError, SourceError
from ...core.messages import nearest, quoted
from ..layer_types.spellings import is_reserved, type_key
from ..parsing.hints import lookalike_hint
from ..parsing.items import Item, ListItem, MappingItem, Scalar, duplicate_key, is_empty, items_of, text_of
from .binding import bind
from .program import Namespace, Setting, Step

if TYPE_CHECKING:
    from .spec_file import SpecFile

_LONGEST_NAME = 200
_SWALLOWED_OPTION = re.compile(r"[，、；]\s*\w+\s*：")


def read_body(item: Item, module: "SpecFile", namespace: Namespace) -> list[Step]:
    """The steps of a block or of `layers`. Those without a name are numbered by type: conv1, conv2, ..."""
    if isinstance(item, MappingItem) and len(item.pairs) > 1:
        hint = lookalike_hint(item.pairs[0][0].text) or "start each step with a dash and a space"
        module.complain(SourceError(Code.STRUCTURE, "steps must be a list", hint, item))
        return [Step(item, namespace)]
    steps = read_steps(item, module, namespace)
    counts: Counter[str] = Counter()
    for step in namespace.steps:
        label = step.label
        counts[label] += 1
        while not step.named:
            step.name = f"{label}{'_' if label[-1].isdigit() else ''}{counts[label]}"
            if step.name not in namespace.named:
                break
            counts[label] += 1
    return steps


def read_steps(item: Item, module: "SpecFile", namespace: Namespace) -> list[Step]:
    if item not in namespace.lists:
        items = items_of(item)
        if len(items) > limits.LAYERS:
            raise LimitError(f"the network has more than {limits.LAYERS:,} layers", item)
        # Listed before they are read, since through `defaults` a step can hold itself.
        steps = namespace.lists[item] = [Step(each, namespace) for each in items]
        for step, each in zip(steps, items):
            _read_step(step, each, module)
    return namespace.lists[item]


def _read_step(step: Step, item: Item, module: "SpecFile") -> None:
    """A step with an error has no plan, and leaves what reads it unknown."""
    module.library.meter.charge(2, item)
    step.namespace.steps.append(step)
    try:
        written = _split(step, item, module)
        _read_name(step, step.namespace)
        _read_type(step, written, module)
    except SourceError as fault:
        module.complain(fault)


def _split(step: Step, item: Item, module: "SpecFile") -> Scalar:
    """Sets the step's options and returns its type."""
    if isinstance(item, Scalar):
        return item
    if isinstance(item, ListItem) or not item.pairs:
        raise SourceError(
            Code.STRUCTURE,
            "a step must be a type, or a type with options",
            "as in - conv: {filters: 8, kernel: 3}",
            item,
        )
    key, value = item.pairs[0]
    if len(item.pairs) == 1 and key.text.lower() != "type":
        if type_key(key.text) == "activation" and not module.library.kind(key.text):
            return _activation_step(step, value)
        if isinstance(value, MappingItem):
            step.pairs = value.pairs
        elif not is_empty(value):
            step.main = value
        return key
    types = [pair for pair in item.pairs if pair[0].text.lower() == "type"]
    step.pairs = [pair for pair in item.pairs if pair[0].text.lower() != "type"]
    if len(types) > 1:
        raise _forgotten_dash(types[1][0], Code.DUPLICATE_KEY)
    if not types:
        _keep_name(step, value)
        raise _several_keys(item, module)
    if not isinstance(types[0][1], Scalar):
        raise SourceError(Code.STRUCTURE, "type must be the name of a layer type or block", at=types[0][1])
    if type_key(types[0][1].text) == "activation" and any(key.text.lower() == "activation" for key, _ in step.pairs):
        return _activation_step(step, MappingItem(item.file, item.line, item.column, step.pairs))
    return types[0][1]


def _activation_step(step: Step, value: Item) -> Scalar:
    """Keras's `Activation: relu`, where the value is the type."""
    if isinstance(value, MappingItem):
        step.pairs = [pair for pair in value.pairs if pair[0].text.lower() != "activation"]
        value = next((item for key, item in value.pairs if key.text.lower() == "activation"), value)
    if not isinstance(value, Scalar):
        raise SourceError(
            Code.MISSING_OPTION, "Activation needs the name of an activation", "as in Activation: relu", value
        )
    return Scalar(value.file, value.line, value.column, "identity") if value.text.lower() == "linear" else value


def _keep_name(step: Step, options: Item) -> None:
    """So that the steps that read a malformed one add no errors of their own."""
    for key, value in (*step.pairs, *(options.pairs if isinstance(options, MappingItem) else ())):
        if key.text.lower() == "name" and isinstance(value, Scalar):
            step.name, step.named = value.text, True


def _forgotten_dash(key: Scalar, code: Code) -> SourceError:
    message = f"{quoted(key.text)} stands in the step before it, which already has a type"
    return SourceError(code, message, "start it with a dash and a space, to make it a step of its own", key)


def _several_keys(item: MappingItem, module: "SpecFile") -> SourceError:
    first, second = item.pairs[0][0], item.pairs[1][0]
    kind = module.library.kind(first.text)
    if kind is None:
        return SourceError(
            Code.STRUCTURE, "the step has several keys, but no type", "add type: with a layer type or block", item
        )
    if module.library.kind(second.text) and not kind.option_name(second.text):
        return _forgotten_dash(second, Code.DUPLICATE_KEY if first.text == second.text else Code.STRUCTURE)
    message = f"{quoted(second.text)} stands beside {first.text} rather than inside it"
    return SourceError(
        Code.STRUCTURE, message, f"indent the options further, or write {first.text}: {{{second.text}: ...}}", second
    )


def _read_name(step: Step, namespace: Namespace) -> None:
    names = [pair for pair in step.pairs if pair[0].text.lower() == "name"]
    if not names:
        return
    at = names[0][1]
    name = text_of(at, "name")
    if not name or len(name) > _LONGEST_NAME:
        raise SourceError(
            Code.BAD_VALUE if not name else Code.LIMIT, f"a name has from 1 to {_LONGEST_NAME} characters", at=at
        )
    step.name, step.named = name, True
    if len(names) > 1:
        raise duplicate_key(names[1][0], names[0][0])
    if not name.isascii() and _SWALLOWED_OPTION.search(name):
        raise SourceError(Code.SYNTAX, f"the name {quoted(name)} has swallowed an option", lookalike_hint(name), at)
    if first := namespace.named.get(name):
        where = f", on line {first.line}" if first.line else ""
        raise SourceError(
            Code.DUPLICATE_NAME, f"the name {quoted(name)} is already taken{where}", "rename one of them", at
        )
    namespace.named[name] = at


def _read_type(step: Step, written: Scalar, module: "SpecFile") -> None:
    text = written.text
    is_argument = text in step.namespace.arguments
    kind = None if is_argument and not is_reserved(text) else module.library.kind(text)
    if kind:
        step.label = kind.label
        step.plan = bind(step, kind, module)
        for key, value in step.pairs if step.plan.broken and not step.named else ():
            if isinstance(value, Scalar) and not kind.option_name(key.text) and nearest(key.text, ["name"]):
                step.name, step.named = value.text, True  # so that what reads it adds no error
    elif is_argument or text in module.variable_names or " if " in text or text.endswith("]"):
        step.label = text if text.isidentifier() else "step"
        step.type, step.plans = Setting(module.compiler.value(written), written), {}
    elif not module.library.lacks_blocks:
        raise module.library.unknown_type(text, written)
