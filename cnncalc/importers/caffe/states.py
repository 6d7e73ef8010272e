"""Phases, stages and levels, which choose the layers that make up the network."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...core.blueprint import check_variables
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.messages import quoted
from ...core.request import Request
from .text_format import Message

_PHASES = "TRAIN TEST"
_MOST_STATES = 10


class State(NamedTuple):
    """What `include` and `exclude` rules are held against."""

    phase: str
    level: int
    stages: frozenset[str]

    def keeps(self, layer: Message) -> bool:
        includes, excludes = layer.messages("include"), layer.messages("exclude")
        if includes and excludes:
            raise SourceError(Code.STRUCTURE, "a layer has include or exclude, but not both", at=excludes[0])
        return any(map(self._meets, includes)) if includes else not any(map(self._meets, excludes))

    def variables(self) -> dict[str, str]:
        return {"phase": self.phase} | ({"stage": ",".join(sorted(self.stages))} if self.stages else {})

    def _meets(self, rule: Message) -> bool:
        rule.check_fields(["phase", "min_level", "max_level", "stage", "not_stage"])
        return (
            rule.choice("phase", _PHASES, self.phase) == self.phase
            and rule.number("min_level", self.level) <= self.level <= rule.number("max_level", self.level)
            and self.stages.issuperset(rule.texts("stage"))
            and self.stages.isdisjoint(rule.texts("not_stage"))
        )


def _named_in(rule: Message, level: int) -> State:
    return State(rule.choice("phase", _PHASES, "TEST"), level, frozenset(rule.texts("stage")))


def states_of(net: Message, layers: list[Message]) -> list[State]:
    """Those that the file is written for. The first is the default."""
    stated = net.message("state", "phase level stage")
    plain = _named_in(stated, stated.number("level", 0))
    if "phase" in stated or "stage" in stated:
        return [plain]
    rules = [rule for layer in layers for key in ("include", "exclude") for rule in layer.messages(key)]
    states = [plain]
    if len({rule.choice("phase", _PHASES) for rule in rules if "phase" in rule}) > 1:
        states.append(plain._replace(phase="TRAIN"))
    if "input" not in net:
        # A state in which no layer gives data is not one that the file is meant for.
        sources = [layer for layer in layers if "bottom" not in layer]
        states = [state for state in states if any(map(state.keeps, sources))]
        states += [_named_in(rule, plain.level) for layer in sources for rule in layer.messages("include")]
    return sorted(dict.fromkeys(states), key=lambda state: state.phase)[:_MOST_STATES] or [plain]


def requested_state(request: Request, states: Sequence[State]) -> State:
    check_variables(request, ("phase", "level", "stage"))
    phase = str(request.variables.get("phase", states[0].phase))
    if phase.upper() not in _PHASES.split():
        raise UsageError(Code.USAGE, f"there is no phase {quoted(phase)}", "it is train or test")
    default = next((state for state in states if state.phase == phase.upper()), states[0])
    level = str(request.variables.get("level", default.level))
    if not re.fullmatch(r"-?[0-9]{1,19}", level):
        raise UsageError(Code.USAGE, f"level must be a whole number, but is {quoted(level)}")
    stages = request.variables.get("stage", default.stages)
    names = stages if isinstance(stages, frozenset | list | tuple) else re.findall(r"[^\s,\[\]]+", str(stages))
    return State(phase.upper(), int(level), frozenset(names))
