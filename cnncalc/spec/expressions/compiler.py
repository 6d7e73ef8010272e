"""Compiles YAML items into expressions, in one of three ways according to what the item is used for."""

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import listed, quoted
from ...core.shapes import AXES, MAX_NAMED_RANK, axis_names, to_channels_last
from ..parsing.commas import check_list_commas
from ..parsing.items import Item, ListItem, MappingItem, Scalar
from .operations import Expression, Keywords, TreeCompiler, constant, list_of
from .parser import parse_expression
from .scope import Scope, known_value
from .values import UNKNOWN, BareWord, NamedNumber, Value, ValueList
from .work import PARSED_CHARACTERS_PER_UNIT, PASSED_ITEMS_PER_UNIT, WorkMeter

CONSTANT_WORDS: dict[str, Value] = {"true": True, "false": False, "none": None, "null": None}
_DIGITS_WITHIN_LIMIT = 17  # a number of no more needs no check
_MOST_SHOWN_KEYS = 6


class ExpressionCompiler:
    """Compiles the values of one file. Its methods raise `SourceError`.

    `variables_first` is for the file's `defaults`, which are written outside any block, so that a variable hides an
    argument of the same name there.
    """

    def __init__(self, meter: WorkMeter, channels_last: bool = False, variables_first: bool = False) -> None:
        self._meter = meter
        self._channels_last = channels_last
        self._variables_first = variables_first
        self._compiled: dict[tuple[str, Keywords], Expression] = {}

    def value(self, item: Item, keywords: Keywords = ()) -> Expression:
        """Compiles the value of an option."""
        if isinstance(item, Scalar):
            key = (item.text, keywords)
            if key not in self._compiled:
                self._compiled[key] = self._compile_scalar(item, keywords)
            return self._compiled[key]
        self._meter.charge(1, item)
        children = item.items if isinstance(item, ListItem) else self._sizes_of_named_axes(item)
        check_list_commas(children)
        return list_of([self.value(child, keywords) for child in children])

    def argument(self, item: Item) -> Expression:
        """Compiles a value whose use is not known yet, so that it may also name an axis, or a step such as `enc-1`."""
        if isinstance(item, ListItem):
            check_list_commas(item.items)
            return list_of([self.argument(child) for child in item.items])
        if isinstance(item, MappingItem):
            return self.value(item)
        text = item.text
        expression = self._value_or_word(item)
        if text in AXES or text.isdigit():
            return lambda scope: _keep_name(expression(scope), text, scope)
        if text.isidentifier():
            return expression
        return lambda scope: scope.word(text) if text in scope.steps else expression(scope)

    def step_reference(self, item: Item) -> Expression:
        """Compiles the value of `from`, `with` or `shares`, which names a step or a list of them."""
        if isinstance(item, ListItem):
            return list_of([self.step_reference(child) for child in item.items])
        if isinstance(item, MappingItem):
            raise SourceError(Code.BAD_VALUE, "this must be the name of a step, or a list of names", at=item)
        text = item.text
        expression = self._value_or_word(item)
        return lambda scope: _resolve_step_reference(text, expression, scope)

    def _value_or_word(self, item: Scalar) -> Expression:
        """Compiles a scalar. One that does not parse is a word, which keeps its error in case it names no step."""
        try:
            return self.value(item)
        except SourceError as error:
            if error.code == Code.LIMIT:
                raise
            syntax_error = error

        def evaluate(scope: Scope) -> Value:
            word = scope.word(item.text)
            word.syntax_error = syntax_error
            return word

        return evaluate

    def _compile_scalar(self, item: Scalar, keywords: Keywords) -> Expression:
        text = item.text
        if text in ("", "~"):
            return constant(None)
        # Most values are a plain number or name, which need no parser.
        if text.isascii() and text.isdigit() and len(text) <= _DIGITS_WITHIN_LIMIT:
            return constant(int(text))
        if text.isascii() and text.isidentifier():
            return self._compile_name(text, keywords)
        self._meter.charge(1 + min(len(text), limits.EXPRESSION_LENGTH) // PARSED_CHARACTERS_PER_UNIT, item)
        try:
            parsed = parse_expression(text)
            return TreeCompiler(parsed, self._compile_name).compile(parsed.tree, keywords=keywords)
        except SourceError as error:
            error.at = item
            raise

    def _compile_name(self, name: str, keywords: Keywords) -> Expression:
        lower_case = name.lower()
        if lower_case in CONSTANT_WORDS:
            return constant(CONSTANT_WORDS[lower_case])
        if lower_case in keywords:
            return lambda scope: scope.word(lower_case)
        variables_first = self._variables_first

        def evaluate(scope: Scope) -> Value:
            if variables_first and name in scope.variables:
                value = known_value(scope.variables[name])
            else:
                value = scope.lookup(name)
            if isinstance(value, ValueList):
                scope.meter.charge_later(value.size // PASSED_ITEMS_PER_UNIT)
            return value

        return evaluate

    def _sizes_of_named_axes(self, item: MappingItem) -> list[Item]:
        """Lists the sizes of `{channels: 3, length: 9}` in the file's layout, like any other shape in it."""
        sizes = {key.text.lower(): value for key, value in item.pairs}
        names = axis_names(min(len(item.pairs), MAX_NAMED_RANK))
        if not names or sorted(sizes) != sorted(names) or len(sizes) != len(item.pairs):
            keys = listed(quoted(key.text) for key, _ in item.pairs[:_MOST_SHOWN_KEYS])
            message = f"a mapping here must be the axes of a shape, but its keys are {keys}"
            hint = "a shape has channels, and then length, or height and width, or depth, height and width"
            raise SourceError(Code.BAD_VALUE, message, hint, item)
        if self._channels_last:
            names = to_channels_last(names)
        return [sizes[name] for name in names]


def _keep_name(value: Value, text: str, scope: Scope) -> Value:
    """Lets a number remember the text that it was written as, if that also names an axis or a step."""
    is_name = text in AXES or text in scope.steps
    if not isinstance(value, int) or not is_name:
        return value
    number = NamedNumber(value)
    number.word = scope.word(text)
    return number


def _resolve_step_reference(text: str, expression: Expression, scope: Scope) -> Value:
    """Reads text as a variable that holds a step, or else as a step's own name, or else as an expression."""
    is_unknown = False
    if text in scope.arguments or text in scope.variables:
        value = scope.arguments.get(text, scope.variables.get(text))
        if value is None or isinstance(value, BareWord | ValueList):
            return value
        if isinstance(value, NamedNumber):
            return value.word
        is_unknown = value is UNKNOWN
    if not is_unknown and scope.has_step(text):
        return scope.word(text)
    try:
        value = expression(scope)
    except SourceError:
        is_meant_as_expression = "[" in text or " if " in text
        if is_meant_as_expression:
            raise
        return scope.word(text)
    if text.isdigit() or text in AXES:
        return scope.word(text)
    return value
