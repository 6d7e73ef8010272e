"""YAML as it was typed: text with positions. `0x3`, `010` and `no` mean what their option makes of them."""

from collections.abc import Callable, Iterator
from collections.abc import Mapping as AnyMapping

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import SourceFile, Span


class Scalar(Span):
    __slots__ = ("text",)

    def __init__(self, source: SourceFile, line: int, column: int, text: str) -> None:
        self.file = source
        self.line = line
        self.column = column
        self.end_line = self.end_column = 0
        self.text = text


class ListItem(Span):
    __slots__ = ("items",)

    def __init__(self, source: SourceFile, line: int, column: int, items: list["Item"]) -> None:
        super().__init__(source, line, column)
        self.items = items


class MappingItem(Span):
    """Pairs rather than a dict, so that a duplicate key survives to be reported."""

    __slots__ = ("pairs",)

    def __init__(self, source: SourceFile, line: int, column: int, pairs: list["Pair"]) -> None:
        self.file = source
        self.line = line
        self.column = column
        self.end_line = self.end_column = 0
        self.pairs = pairs


Item = Scalar | ListItem | MappingItem
Pair = tuple[Scalar, Item]
ReportError = Callable[[SourceError], None]
NOTHING = frozenset(("", "~", "null", "Null", "NULL", "none", "None", "NONE"))


def raise_error(fault: SourceError) -> None:
    """For a reader that stops at the first complaint."""
    raise fault


def is_empty(item: Item) -> bool:
    return isinstance(item, Scalar) and item.text in ("", "~", "null")


def text_of(item: Item, what: str) -> str:
    if not isinstance(item, Scalar):
        raise SourceError(
            Code.STRUCTURE, f"{what} must be text", "put it in quotes if it has brackets or a colon", item
        )
    return item.text


def items_of(item: Item) -> list[Item]:
    """A list, where one item may stand alone."""
    return item.items if isinstance(item, ListItem) else [] if is_empty(item) else [item]


def pairs_of(item: Item, what: str, example: str) -> list[Pair]:
    if is_empty(item):
        return []
    if not isinstance(item, MappingItem):
        raise SourceError(Code.STRUCTURE, f"{what} must be a mapping", f"as in {example}", item)
    return item.pairs


def unique_pairs(pairs: list[Pair], complain: ReportError, key_of: Callable[[str], str] = str) -> Iterator[Pair]:
    seen: dict[str, Scalar] = {}
    for key, value in pairs:
        first = seen.setdefault(key_of(key.text), key)
        if first is key:
            yield key, value
        else:
            complain(duplicate_key(key, first))


def duplicate_key(key: Scalar, first: Scalar) -> SourceError:
    spelt = "" if first.text == key.text else f" as {quoted(first.text)}"
    where = f" on line {first.line}" if first.line != key.line else ""
    return SourceError(
        Code.DUPLICATE_KEY, f"{quoted(key.text)} is already given{spelt}{where}", "keep one of them", key
    )


def from_python(data: object, source: SourceFile) -> Item:
    """The nodes that the same data would give as YAML."""
    remaining = limits.VALUES

    def convert(value: object, depth: int) -> Item:
        nonlocal remaining
        remaining -= 1
        if depth > limits.NESTING or remaining < 0 or (isinstance(value, int) and abs(value) > limits.NUMBER):
            raise SourceError(Code.LIMIT, "the data is too large or nested too deeply", at=Span(source))
        if isinstance(value, AnyMapping):
            pairs = [(Scalar(source, 0, 0, str(key)), convert(item, depth + 1)) for key, item in value.items()]
            return MappingItem(source, 0, 0, pairs)
        if isinstance(value, list | tuple):
            return ListItem(source, 0, 0, [convert(item, depth + 1) for item in value])
        return Scalar(source, 0, 0, "" if value is None else str(value))

    return convert(data, 0)
