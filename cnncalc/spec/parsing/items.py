"""The items of a YAML file: text, lists and mappings, each a span of the file.

Text stays as it was typed. What `0x3`, `010` or `no` means is decided by the option that it is given to.
"""

from collections.abc import Callable, Iterator, Mapping

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import SourceFile, Span


class Scalar(Span):
    """A piece of text, without any quotes that were around it."""

    __slots__ = ("text",)

    def __init__(
        self, file: SourceFile, line: int, column: int, text: str, end_line: int = 0, end_column: int = 0
    ) -> None:
        # Calling `Span.__init__` would slow down parsing, since nearly all of a file is scalars.
        self.file = file
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column
        self.text = text


class ListItem(Span):
    """A list, in brackets or with dashes."""

    __slots__ = ("items",)

    def __init__(
        self, file: SourceFile, line: int, column: int, items: list["Item"], end_line: int = 0, end_column: int = 0
    ) -> None:
        Span.__init__(self, file, line, column, end_line, end_column)
        self.items = items


class MappingItem(Span):
    """A mapping. It holds pairs rather than a dict, so that a duplicate key survives to be reported."""

    __slots__ = ("pairs",)

    def __init__(
        self, file: SourceFile, line: int, column: int, pairs: list["Pair"], end_line: int = 0, end_column: int = 0
    ) -> None:
        Span.__init__(self, file, line, column, end_line, end_column)
        self.pairs = pairs


Item = Scalar | ListItem | MappingItem
Pair = tuple[Scalar, Item]
ReportError = Callable[[SourceError], None]  # takes an error that reading can carry on after


def raise_error(error: SourceError) -> None:
    """Raises the error. It is the `ReportError` of a reader that stops at the first one."""
    raise error


def scalar_at(at: Span, text: str) -> Scalar:
    """Makes a scalar that stands for whatever is written at a span."""
    return Scalar(at.file, at.line, at.column, text, at.end_line, at.end_column)


def is_empty(item: Item) -> bool:
    return isinstance(item, Scalar) and item.text in ("", "~", "null")


def text_of(item: Item, what: str) -> str:
    """Returns the text of an item that must be a scalar. `what` names the item in the error."""
    if not isinstance(item, Scalar):
        hint = "put it in quotes if it has brackets or a colon"
        raise SourceError(Code.STRUCTURE, f"{what} must be text", hint, item)
    return item.text


def items_of(item: Item) -> list[Item]:
    """Returns the items of a list. A single item may stand for a list of one, and an empty value for an empty list."""
    if isinstance(item, ListItem):
        return item.items
    if is_empty(item):
        return []
    return [item]


def pairs_of(item: Item, what: str, example: str) -> list[Pair]:
    """Returns the pairs of an item that must be a mapping or empty. `what` and `example` are for the error."""
    if is_empty(item):
        return []
    if not isinstance(item, MappingItem):
        raise SourceError(Code.STRUCTURE, f"{what} must be a mapping", f"as in {example}", item)
    return item.pairs


def unique_pairs(pairs: list[Pair], report: ReportError, normalize: Callable[[str], str] = str) -> Iterator[Pair]:
    """Yields the first pair of each key and reports the others. Keys are compared after `normalize`."""
    first_keys: dict[str, Scalar] = {}
    for key, value in pairs:
        first_key = first_keys.setdefault(normalize(key.text), key)
        if first_key is key:
            yield key, value
        else:
            report(duplicate_key(key, first_key))


def duplicate_key(key: Scalar, first_key: Scalar) -> SourceError:
    message = f"{quoted(key.text)} is already given"
    if first_key.text != key.text:
        message += f" as {quoted(first_key.text)}"
    if first_key.line != key.line:
        message += f" on line {first_key.line}"
    return SourceError(Code.DUPLICATE_KEY, message, "keep one of them", key)


def from_python(data: object, file: SourceFile) -> Item:
    """Converts Python data to the items that the same data would give as YAML. They have no lines."""
    count = 0

    def convert(value: object, depth: int) -> Item:
        nonlocal count
        count += 1
        is_huge_number = isinstance(value, int) and abs(value) > limits.NUMBER
        if depth > limits.NESTING or count > limits.VALUES or is_huge_number:
            raise SourceError(Code.LIMIT, "the data is too large or nested too deeply", at=Span(file))
        if isinstance(value, Mapping):
            pairs = [(Scalar(file, 0, 0, str(key)), convert(inner, depth + 1)) for key, inner in value.items()]
            return MappingItem(file, 0, 0, pairs)
        if isinstance(value, list | tuple):
            return ListItem(file, 0, 0, [convert(inner, depth + 1) for inner in value])
        return Scalar(file, 0, 0, "" if value is None else str(value))

    return convert(data, 0)
