"""What an expression can see: arguments, variables, `index`, the entering tensor and earlier steps."""

from collections.abc import Collection, Iterable
from typing import Any

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.messages import did_you_mean, listed, quoted
from ...core.node import Group, Node
from ...core.shapes import AXES, axis_names
from ..parsing.hints import lookalike_hint
from .step_results import StepResult, find_step
from .values import UNKNOWN, BareWord, NamedValues, Value
from .work import JOINED_TENSORS_PER_UNIT, WorkMeter

_OUTSIDE_STEPS: Any = object()
_MOST_STEPS_TO_LOOK_INTO = 500  # for a hint


class Scope:
    """The state of one call of a block, or of the top-level steps."""

    def __init__(self, variables: NamedValues, meter: WorkMeter, caller: "Scope | None" = None) -> None:
        self.variables = variables
        self.meter = meter
        self.caller = caller
        self.arguments: NamedValues = {}
        self.steps: dict[str, StepResult] = {}  # the named steps that have run
        self.step_names: Collection[str] = ()  # of later steps too
        self.index: int | None = caller.index if caller else None  # of the nearest repeat
        self.tensor: Node | None = _OUTSIDE_STEPS  # that enters the current step; None after an error
        self.group: Group | None = None  # that new nodes belong to
        self.prefix = ""  # of new nodes' names

    # Names

    def word(self, text: str) -> BareWord:
        """Makes a bare word that remembers this scope, wherever it is passed."""
        word = BareWord(text)
        word.scope = self
        return word

    def lookup(self, name: str) -> Value:
        """Gives the value of an argument, a variable, an axis or `index`. Any other name is a bare word."""
        if name in self.arguments:
            return known_value(self.arguments[name])
        if name in self.variables:
            return known_value(self.variables[name])
        if self._names_an_axis(name):
            return axis_size(self.tensor, name.lower())
        if name != "index":
            return self.word(name)
        if self.index is None:
            hint = "add repeat to this step or to its block's call"
            raise SourceError(Code.UNKNOWN_NAME, "index has no repeat around it", hint)
        return self.index

    def _names_an_axis(self, name: str) -> bool:
        if self.tensor is _OUTSIDE_STEPS:
            return False
        # In another letter case, as in `Height`, a step of that name wins.
        return name in AXES or (name.lower() in AXES and name not in self.steps)

    def undefined_error(self, name: str, keywords: Iterable[str]) -> SourceError:
        """Makes the error for a bare word that is used as a value. `keywords` are the words that would do."""
        if name in self.steps:
            hint = f"{name}.channels gives its channels"
            return SourceError(Code.BAD_VALUE, f"{quoted(name)} is a step, not a value", hint)
        if name in AXES:
            return SourceError(Code.UNKNOWN_NAME, f"there is no tensor here to take {name} from", "only steps see axes")
        keywords = list(keywords)
        if keywords:
            hint = f"the words here are {listed(keywords)}"
        else:
            hint = "declare it under vars, or as an argument"
            if self.index is not None:
                hint += "; index counts the repeats"
        known = [*keywords, *self.arguments, *self.variables, *AXES, "index"]
        return SourceError(Code.UNKNOWN_NAME, f"{quoted(name)} is not defined", did_you_mean(name, known, hint))

    # Steps

    def has_step(self, name: str) -> bool:
        return find_step(self.steps, name) is not None

    def step(self, name: str) -> StepResult:
        """Finds an earlier step, which must exist."""
        if result := find_step(self.steps, name):
            return result
        raise SourceError(Code.UNKNOWN_NAME, f"there is no earlier step {quoted(name)}", self._missing_step_hint(name))

    def every_repeat(self, pattern: str) -> list[Node | None]:
        """Lists the output of each repeat for `body.*`, and that of a step inside each repeat for `body.*.skip`."""
        name, _, rest = pattern.partition(".*")
        step = self.step(name)
        self.meter.charge(len(step.repeats) if rest else len(step.repeats) // JOINED_TENSORS_PER_UNIT)
        if step.node is None:
            return [None]
        repeats = [repeat for repeat in step.repeats if repeat.positions]
        if not rest:
            return [repeat.output for repeat in repeats]
        inner_name = rest.removeprefix(".")
        outputs = []
        for repeat in repeats:
            inner = find_step(repeat.inner_steps, inner_name)
            if inner is None:
                hint = did_you_mean(inner_name, step.inner_steps, "give the step in the block a name")
                raise SourceError(Code.UNKNOWN_NAME, f"{name} has no step {quoted(inner_name)}", hint)
            outputs.append(inner.node)
        return outputs

    def _missing_step_hint(self, name: str) -> str | None:
        if name in self.step_names:
            return "a step can only read the steps before it"
        if self.caller and self.caller.has_step(name):
            return "names inside a block are local: pass the outer step in as an argument"
        known = self._reachable_names()
        for dotted in known:
            if dotted.endswith(f".{name}"):
                return f"reach into a block as {dotted}"
        return lookalike_hint(name) or did_you_mean(name, known, "give the step a name: to read it from elsewhere")

    def _reachable_names(self) -> Collection[str]:
        if len(self.steps) >= _MOST_STEPS_TO_LOOK_INTO:
            return self.steps
        names = [*self.steps, *self.arguments]
        for call, result in self.steps.items():
            names += [f"{call}.{inner}" for inner in result.inner_steps]
        return names


def known_value(value: Value) -> Value:
    """Returns the value of a variable or argument, unless an error left it unknown."""
    if value is UNKNOWN:
        raise AlreadyReported
    return value


def axis_size(node: Node | None, axis: str) -> int:
    """Reads the size of a named axis of a tensor, which records a size dependency."""
    if node is None:
        raise AlreadyReported
    names = axis_names(node.rank)
    if axis not in names:
        message = f"the output of {node.name} has no {axis}"
        raise SourceError(Code.UNKNOWN_NAME, message, f"its axes are {listed(names)}")
    return node.size(names.index(axis))
