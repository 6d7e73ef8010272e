"""Compiles the values of a file into functions of a scope, by what each is used for."""

from collections.abc import Collection

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.messages import listed, quoted
from ...core.shapes import AXES, MAX_NAMED_RANK, axis_names
from ..parsing.items import NOTHING, Item, ListItem, MappingItem, Scalar
from .operations import Expression, Tree, constant, listing
from .parser import parse
from .scope import UNKNOWN, BareWord, NamedNumber, Scope, Value, ValueList, WorkMeter

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None, "null": None}


def work_of(item: Item) -> int:
    """Roughly how long it takes to evaluate, in thirtieths of a step."""
    if isinstance(item, Scalar):
        return len(item.text) + 300 * (item.text.count("**") + item.text.count("sqrt"))
    children = item.items if isinstance(item, ListItem) else [value for _, value in item.pairs]
    return 10 + sum(map(work_of, children))


class ExpressionCompiler:
    """For one file. In its `defaults`, a variable hides a block's argument, since that is where they are written."""

    def __init__(self, meter: WorkMeter, channels_last: bool = False, variables_first: bool = False) -> None:
        self.meter = meter
        self.channels_last = channels_last
        self.variables_first = variables_first
        self._compiled: dict[tuple[str, tuple[str, ...]], Expression] = {}

    def value(self, item: Item, keywords: tuple[str, ...] = ()) -> Expression:
        """Raises a `SourceError`. `keywords` win over variables."""
        if isinstance(item, Scalar):
            key = (item.text, keywords)
            if key not in self._compiled:
                self._compiled[key] = self._scalar(item, keywords)
            return self._compiled[key]
        self.meter.charge(1, item)
        items = item.items if isinstance(item, ListItem) else self._named_axes(item)
        return listing([self.value(each, keywords) for each in items])

    def argument(self, item: Item) -> Expression:
        """A value whose use is not known yet, so it may also be a step's name such as `enc-1`, or an axis."""
        if isinstance(item, ListItem):
            return listing([self.argument(each) for each in item.items])
        if isinstance(item, MappingItem):
            return self.value(item)
        text = item.text
        expression = self._or_word(item)
        if text in AXES or text.isdigit():
            return lambda scope: _named(expression(scope), scope, text)
        if text.isidentifier():
            return expression
        return lambda scope: scope.word(text) if text in scope.steps else expression(scope)

    def reference(self, item: Item) -> Expression:
        """In `from`, `with` and `shares`, a step's name is plain text unless a variable of that name holds a step."""
        if isinstance(item, ListItem):
            return listing([self.reference(each) for each in item.items])
        if isinstance(item, MappingItem):
            raise SourceError(Code.BAD_VALUE, "this must be the name of a step, or a list of names", at=item)
        text, expression = item.text, self._or_word(item)

        def evaluate(scope: Scope) -> Value:
            variable = scope.arguments.get(text, scope.variables.get(text, 0))
            if isinstance(variable, BareWord | ValueList) or variable is None:
                return variable
            if isinstance(variable, NamedNumber):
                return variable.word
            if variable is not UNKNOWN and scope.find(text):
                return scope.word(text)
            try:
                value = expression(scope)
            except SourceError:
                if "[" in text or " if " in text:
                    raise
                return scope.word(text)
            return scope.word(text) if text.isdigit() or text in AXES else value

        return evaluate

    def _or_word(self, item: Scalar) -> Expression:
        try:
            return self.value(item)
        except SourceError as fault:
            if fault.code == Code.LIMIT:
                raise
            syntax_fault = fault

        def evaluate(scope: Scope) -> Value:
            word = scope.word(item.text)
            word.syntax_fault = syntax_fault
            return word

        return evaluate

    def _scalar(self, item: Scalar, keywords: tuple[str, ...]) -> Expression:
        text = item.text
        if text in NOTHING:
            return constant(None)
        if text.isascii() and text.isdigit() and len(text) < 18:
            return constant(int(text))
        try:
            if text.isidentifier() and text.isascii():
                return self.name(text, keywords)
            self.meter.charge(1 + min(len(text), limits.EXPRESSION_LENGTH) // 4, item)
            parsed = parse(text)
            return Tree(self.name, parsed, text).compile(parsed.tree, 0, keywords)
        except SourceError as fault:
            fault.at = item
            raise

    def name(self, name: str, keywords: Collection[str] = ()) -> Expression:
        lower = name.lower()
        if lower in _CONSTANTS:
            return constant(_CONSTANTS[lower])
        if lower in keywords:
            return lambda scope: scope.word(lower)
        variables_first = self.variables_first

        def evaluate(scope: Scope) -> Value:
            if not variables_first and type(value := scope.arguments.get(name)) is int:
                return value
            value = scope.variables[name] if variables_first and name in scope.variables else scope.lookup(name)
            if type(value) is ValueList:
                scope.meter.work += value.size // 256
            elif value is UNKNOWN:
                raise AlreadyReported
            return value

        return evaluate

    def _named_axes(self, item: MappingItem) -> list[Item]:
        """In the file's layout, like any other shape in it."""
        by_axis = {key.text.lower(): value for key, value in item.pairs}
        names = axis_names(min(len(item.pairs), MAX_NAMED_RANK))
        if not names or sorted(by_axis) != sorted(names) or len(by_axis) != len(item.pairs):
            keys = listed(quoted(key.text) for key, _ in item.pairs[:6])
            hint = "a shape has channels, and then length, or height and width, or depth, height and width"
            raise SourceError(
                Code.BAD_VALUE, f"a mapping here must be the axes of a shape, but its keys are {keys}", hint, item
            )
        return [by_axis[name] for name in (names[1:] + names[:1] if self.channels_last else names)]


def _named(value: Value, scope: Scope, text: str) -> Value:
    if not isinstance(value, int) or (text not in AXES and text not in scope.steps):
        return value
    number = NamedNumber(value)
    number.word = scope.word(text)
    return number
