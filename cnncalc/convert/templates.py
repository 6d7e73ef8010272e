"""Calls of one structure become one template, with a parameter for each thing that differs between them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..core.options import REQUIRED
from .parts import Part
from .variants import MayOmit, merge_variants

_LARGEST_FACTOR = 16
CHANNELS = "channels"
Column = dict[Part, Any]  # a value for each call that has a use for it


class Parameter:
    def __init__(self, name: str, owner: str, kind: str, values: Column, default: Any) -> None:
        self.name = name
        self.owner = owner  # the part that it is first used in, to tell it from others of its name
        self.kind = kind
        self.values = values
        self.default = default


class Term(NamedTuple):
    factor: int
    parameter: Parameter | None  # None for the channels that enter the step

    def __str__(self) -> str:
        name = self.parameter.name if self.parameter else CHANNELS
        return name if self.factor == 1 else f"{self.factor} * {name}"


class Slot:
    """An option or argument. Only slots of one `kind` are taken to be related when their values agree."""

    __slots__ = ("default", "entering", "kind", "name", "term", "value")

    def __init__(self, name: str, value: Any, default: Any = REQUIRED, kind: str = "", entering: int = 0) -> None:
        self.name = name
        self.value = value
        self.default = default
        self.kind = kind or name
        self.entering = entering  # the channels that enter its step, where the target can ask for them
        self.term: Term | None = None  # where it differs between the calls of its template

    @property
    def is_default(self) -> bool:
        return self.term is None and self.value == self.default


class Template:
    """Its body is its first call, whose slots have the terms."""

    def __init__(self, calls: list[Part]) -> None:
        self.calls = calls
        self.body = calls[0]
        self.name = self.body.type
        uses: dict[Part, dict[Part, Part]] = {part: {} for part in self.body.parts}
        for call in calls:
            for part in call.parts:
                uses[part.counterpart][call] = part
        parameters = [*_parameters(self.body, uses), *_conditions(calls, uses)]
        self.parameters = sorted(parameters, key=lambda each: (each.default is not REQUIRED, each.kind != CHANNELS))

    def finish(self, take: Callable[[str], str]) -> None:
        """Names the parameters, and gives each call its arguments."""
        uses = Counter(each.name for each in self.parameters)
        for each in self.parameters:
            each.name = take(each.name if uses[each.name] == 1 else f"{each.owner}_{each.name.removeprefix('out_')}")
        for call in self.calls:
            call.template = call.form = self
            call.slots = [
                Slot(each.name, each.values.get(call, each.default), each.default, each.kind)
                for each in self.parameters
            ]


def find_templates(
    root: Part, prepare: Callable[[Part], None], namer: Callable[[], Callable[[str], str]], may_omit: MayOmit
) -> list[Template]:
    """Inner ones first. Leaves have their form and slots; `prepare` sees a call when all its parts have theirs."""
    for part in root.walk():
        part.counterpart, part.condition = part, None
    templates = []
    for calls in _levels(root):
        alike: dict[Hashable, list[Part]] = {}
        for call in calls:
            prepare(call)
            forms = tuple(part.form for part in call.parts)
            if call.is_container:
                call.form, call.slots = forms, [slot for part in call.parts for slot in part.slots]
            else:
                alike.setdefault((call.type, forms, call.wiring()), []).append(call)
        for each in merge_variants(alike.values(), may_omit):
            templates.append(Template(each))
            templates[-1].finish(namer())
    prepare(root)
    return templates


def _levels(root: Part) -> list[list[Part]]:
    """Each call comes after its parts, and as far as that allows, with the other calls of its type."""
    calls = [part for part in root.walk() if part.parts and part is not root]
    heights: dict[Part, int] = {}
    tallest: dict[str, int] = {}
    for _ in range(2):
        for call in calls:
            own = 1 + max([heights.get(part, 0) for part in call.parts])
            heights[call] = own if call.is_container else max(own, tallest.get(call.type, 0))
        tallest = {call.type: heights[call] for call in sorted(calls, key=heights.__getitem__) if not call.is_container}
    return [list(level) for _, level in groupby(sorted(calls, key=heights.__getitem__), heights.get)]


def _parameters(body: Part, uses: dict[Part, dict[Part, Part]]) -> list[Parameter]:
    columns = [
        (part, dict(zip(used, column)))
        for part, used in uses.items()
        if not part.twin
        for column in zip(*[each.slots for each in used.values()])
        if any(slot.value != column[0].value for slot in column)
    ]
    found: dict[Parameter, int] = {}
    # Those of every call first, and smaller widths before larger, so that the rest can be worked out from them.
    order = sorted(enumerate(columns), key=lambda pair: (-len(pair[1][1]), _width(pair[1][1][body])))
    for position, (part, column) in order:
        slot, values = column[body], {call: each.value for call, each in column.items()}
        bases = [(each, each.values) for each in found if each.kind == slot.kind]
        entering = {call: each.entering for call, each in column.items() if each.entering}
        slot.term = next(_terms(values, [*bases, (None, entering)], slot.kind == CHANNELS), None)
        if slot.term is None:
            default = slot.default if slot.default in values.values() else REQUIRED
            if len(values) < max(map(len, uses.values())) and default is REQUIRED:
                default = None
            name = "split" if slot.name in ("start", "stop") and slot.kind == CHANNELS else slot.name
            parameter = Parameter(name, body.local_name(part), slot.kind, values, default)
            slot.term, found[parameter] = Term(1, parameter), position
    return sorted(found, key=found.__getitem__)


def _width(slot: Slot) -> int:
    return slot.value if slot.kind == CHANNELS and isinstance(slot.value, int) else 0


def _terms(values: Column, known: list[tuple[Parameter | None, Column]], multiples: bool) -> Iterator[Term]:
    known = [(parameter, bases) for parameter, bases in known if bases.keys() >= values.keys()]
    for parameter, bases in known:
        if all(value == bases[call] for call, value in values.items()):
            yield Term(1, parameter)
    for parameter, bases in known if multiples else ():
        pairs = [(value, bases[call]) for call, value in values.items()]
        if all(isinstance(each, int) and each > 0 for pair in pairs for each in pair):
            factor = pairs[0][0] // pairs[0][1]
            if factor <= _LARGEST_FACTOR and all(value == factor * base for value, base in pairs):
                yield Term(factor, parameter)


def _conditions(calls: list[Part], uses: dict[Part, dict[Part, Part]]) -> list[Parameter]:
    """A flag for the parts that some calls leave out. Its default is what most calls have."""
    body = calls[0]
    flags: dict[frozenset[Part], Parameter] = {}
    for before, part in zip([None, *body.parts], body.parts):
        present = frozenset(uses[part])
        if len(present) == len(calls):
            continue
        if present not in flags:
            name = f"with_{body.local_name(part).partition('.')[0]}"
            if part.type == "add":
                name = "residual"
            elif before and part.inputs == body.inputs[:1] != before.outputs and part.weighted:
                name = "project"
            values = {call: call in present for call in calls}
            flags[present] = Parameter(name, body.local_name(part), name, values, 2 * len(present) > len(calls))
        part.condition = flags[present]
    return list(flags.values())


def same_arguments(first: Part, second: Part) -> bool:
    return first.form == second.form and [each.value for each in first.slots] == [each.value for each in second.slots]
