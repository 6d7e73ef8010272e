"""What an expression can see: arguments, variables, `index`, the entering tensor and earlier steps."""

import re
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError
from ...core.messages import did_you_mean, listed, quoted
from ...core.node import Group, Node
from ...core.shapes import AXES, axis_names
from ...core.spans import Span
from ..parsing.hints import lookalike_hint


class BareWord(str):
    """A bare word that is no variable. Its use decides: a keyword, a type, or a step in the scope that wrote it."""

    scope: "Scope"
    syntax_fault: SourceError | None = None  # for text that is no expression, and so can only be a step's name

    def unknown(self, keywords: Iterable[str] = ()) -> SourceError:
        """The error for using it where it means nothing."""
        if self.syntax_fault:
            return self.syntax_fault
        if self in self.scope.steps:
            return SourceError(
                Code.BAD_VALUE, f"{quoted(self)} is a step, not a value", f"{self}.channels gives its channels"
            )
        if self in AXES:
            return SourceError(Code.UNKNOWN_NAME, f"there is no tensor here to take {self} from", "only steps see axes")
        keywords = list(keywords)
        known = [*keywords, *self.scope.arguments, *self.scope.variables, *AXES, "index"]
        otherwise = f"the words here are {listed(keywords)}" if keywords else "declare it under vars, or as an argument"
        if self.scope.index is not None and not keywords:
            otherwise += "; index counts the repeats"
        return SourceError(Code.UNKNOWN_NAME, f"{quoted(self)} is not defined", did_you_mean(self, known, otherwise))


class ValueList(tuple["Value", ...]):
    """A list. It knows its size, since lists of lists can double at every line."""

    size: int
    height: int

    def __init__(self, _: object) -> None:
        inner = [value for value in self if isinstance(value, ValueList)]
        self.size = len(self) + sum([value.size for value in inner])
        self.height = 1 + max([value.height for value in inner], default=0)
        if self.size > limits.VALUES or self.height > limits.NESTING:
            raise SourceError(Code.LIMIT, "the list is too long or nested too deeply")


class NamedNumber(int):
    """An argument that is a number and a name at once, such as `height` or a step called 3. Its use decides."""

    word: BareWord


Value = int | Fraction | BareWord | ValueList | None
Named = dict[str, Value]
UNKNOWN: Any = object()


class Run(NamedTuple):
    """One repeat of a step."""

    nodes: range  # positions in the network; empty if `if` left it out
    output: Node | None
    inner: "dict[str, StepResult]" = {}  # a block call's steps


class StepResult:
    """What a named step left behind."""

    __slots__ = ("inner", "node", "runs")

    def __init__(
        self, node: Node | None, inner: "dict[str, StepResult] | None" = None, runs: "list[Run] | None" = None
    ) -> None:
        self.node = node
        self.inner = inner or {}  # a block call's steps, in its last repeat
        self.runs = runs or []


class WorkMeter:
    """Bounds the work of reading or expanding a spec."""

    def __init__(self) -> None:
        self.work = 0

    def charge(self, work: int, at: Span | None = None) -> None:
        self.work += work
        if self.work > limits.WORK:
            raise LimitError(f"the spec takes more than {limits.WORK:,} steps to expand", at)


class Scope:
    """One run of a block, or of the top-level steps."""

    __slots__ = ("arguments", "caller", "group", "index", "meter", "names", "prefix", "steps", "tensor", "variables")

    def __init__(self, variables: dict[str, Value], meter: WorkMeter, caller: "Scope | None" = None) -> None:
        self.variables = variables
        self.meter = meter
        self.caller = caller
        self.arguments: dict[str, Value] = {}
        self.steps: dict[str, StepResult] = {}
        self.names: Collection[str] = ()  # of all its steps, later ones too
        self.index: int | None = caller.index if caller else None
        self.tensor: Node | None = UNKNOWN  # UNKNOWN outside steps; None after an error
        self.group: Group | None = None
        self.prefix = ""

    def word(self, text: str) -> BareWord:
        word = BareWord(text)
        word.scope = self
        return word

    def lookup(self, name: str) -> Value:
        if name in self.arguments:
            value = self.arguments[name]
        elif name in self.variables:
            value = self.variables[name]
        elif name.lower() in AXES and self.tensor is not UNKNOWN and (name in AXES or name not in self.steps):
            return self.size(self.tensor, name.lower())
        elif name == "index":
            if self.index is None:
                raise SourceError(
                    Code.UNKNOWN_NAME, "index has no repeat around it", "add repeat to this step or to its block's call"
                )
            return self.index
        else:
            return self.word(name)
        if value is UNKNOWN:
            raise AlreadyReported
        return value

    def size(self, node: Node | None, axis: str) -> int:
        if node is None:
            raise AlreadyReported
        names = axis_names(node.rank)
        if axis not in names:
            raise SourceError(
                Code.UNKNOWN_NAME, f"the output of {node.name} has no {axis}", f"its axes are {listed(names)}"
            )
        return node.size(names.index(axis))

    def find(self, name: str) -> StepResult | None:
        """The earlier step of this name, which may reach into block calls with dots."""
        return _find(self.steps, name)

    def step(self, name: str) -> StepResult:
        if result := self.find(name):
            return result
        raise SourceError(Code.UNKNOWN_NAME, f"there is no earlier step {quoted(name)}", self._missing_step_hint(name))

    def every_repeat(self, pattern: str) -> list[Node | None]:
        """For `body.*`, the output of each repeat; for `body.*.skip`, that of a step inside each."""
        name, _, inside = pattern.partition(".*")
        step = self.step(name)
        self.meter.charge(len(step.runs) // (1 if inside else 4))
        if step.node is None:
            return [None]
        runs = [run for run in step.runs if run.nodes]
        found = [_find(run.inner, inside[1:]) if inside else StepResult(run.output) for run in runs]
        if None in found:
            hint = did_you_mean(inside[1:], step.inner, "give the step in the block a name")
            raise SourceError(Code.UNKNOWN_NAME, f"{name} has no step {quoted(inside[1:])}", hint)
        return [each.node for each in found if each]

    def _missing_step_hint(self, name: str) -> str | None:
        if name in self.names:
            return "a step can only read the steps before it"
        if self.caller and self.caller.find(name):
            return "names inside a block are local: pass the outer step in as an argument"
        inner = (f"{call}.{step}" for call, result in self.steps.items() for step in result.inner)
        known = [*self.steps, *self.arguments, *inner] if len(self.steps) < 500 else self.steps
        if dotted := next((each for each in known if each.endswith(f".{name}")), None):
            return f"reach into a block as {dotted}"
        return lookalike_hint(name) or did_you_mean(name, known, "give the step a name: to read it from elsewhere")


def _in_repeat(step: StepResult, number: str, name: str) -> StepResult | None:
    """As the report names them: `body.0`, and `body.0.skip`."""
    if len(step.runs) < 2 or not re.fullmatch("[0-9]{1,9}", number) or int(number) >= len(step.runs):
        return None
    run = step.runs[int(number)]
    return _find(run.inner, name) if name else StepResult(run.output, run.inner, [run])


def _find(steps: dict[str, StepResult], name: str) -> StepResult | None:
    if name in steps:
        return steps[name]
    # A name may have dots of its own.
    for dot in (position for position, character in enumerate(name) if character == "."):
        if call := steps.get(name[:dot]):
            rest = name[dot + 1 :]
            if found := _find(call.inner, rest) or _in_repeat(call, *rest.partition(".")[::2]):
                return found
            if call.node is None:
                return call
    return None
