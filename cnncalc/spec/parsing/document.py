"""Composes libyaml's events into nodes. Unlike `yaml.compose`, it can stop at a limit and keeps no marks."""

import json
import re
from typing import Any

import yaml
from yaml import events

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import SourceFile, Span
from .commas import rejoin_items, rejoin_pairs
from .hints import syntax_hint
from .items import Item, ListItem, MappingItem, Pair, ReportError, Scalar, from_python, is_empty, raise_error

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SCALAR: Any = events.ScalarEvent
_STARTS = {events.MappingStartEvent, events.SequenceStartEvent}
_ENDS = {events.MappingEndEvent, events.SequenceEndEvent}
_ODD = {"", "<<"}
_HARMLESS_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map|python/tuple)")

_ESCAPED_PAIR = r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"


def parse_yaml(source: SourceFile, complain: ReportError) -> Item:
    """Raises a `SourceError` where there is nothing to go on with, and complains of the rest."""
    try:
        return _Composer(source, complain).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, source) from None
    except (yaml.YAMLError, UnicodeError):
        raise _control_character_fault(source) from None


def _whole_characters(text: str) -> str:
    """JSON escapes a rare character or an emoji as two halves, which YAML refuses."""
    if not text.startswith("{"):
        return text
    return re.sub(_ESCAPED_PAIR, lambda match: json.loads(f'"{match[1]}"') if match[1] else match[0], text)


class _Composer:
    def __init__(self, source: SourceFile, complain: ReportError) -> None:
        self.source = source
        self.complain = complain
        self.next_event: Any = _Loader(_whole_characters(source.text)).get_event
        self.values = 0
        self.deepest = 0
        self.anchors: dict[str, tuple[Item, int, int] | None] = {}  # with its values and height; None while it is open

    def document(self) -> Item:
        documents: list[Item] = []
        self.next_event()
        while isinstance(self.next_event(), events.DocumentStartEvent):
            item = self.item(self.next_event(), 1)
            self.next_event()
            if not is_empty(item):
                documents.append(item)
        if len(documents) > 1:
            self.complain(
                SourceError(Code.SYNTAX, "a second YAML document starts here", "keep one spec in a file", documents[1])
            )
        return documents[0] if documents else Scalar(self.source, 1, 1, "")

    def item(self, event: Any, depth: int) -> Item:
        if type(event) is events.AliasEvent:
            return self.alias(event, depth)
        if event.tag and not _HARMLESS_TAG.fullmatch(event.tag):
            hint = "write not for a negation, and put other text that starts with ! in quotes"
            self.complain(
                SourceError(Code.SYNTAX, f"a spec has no YAML tags such as {quoted(event.tag)}", hint, self.at(event))
            )
        if not event.anchor:
            return self.content(event, depth)
        self.anchors[event.anchor] = None
        values, deepest, self.deepest = self.values, self.deepest, depth
        item = self.content(event, depth)
        self.anchors[event.anchor] = (item, self.values - values, self.deepest - depth)
        self.deepest = max(deepest, self.deepest)
        return item

    def content(self, event: Any, depth: int) -> Item:
        source, next_event, scalar_event = self.source, self.next_event, _SCALAR
        mark = event.start_mark
        line, column = mark.line + 1, mark.column + 1
        self.grow(event, 1, depth)
        if type(event) is scalar_event:
            return Scalar(source, line, column, event.value)
        children: list[Any] = []
        scalars, plain = 0, True  # whether every key is text, and nothing needs merging or joining
        while True:
            child: Any = next_event()
            if (
                type(child) is scalar_event
                and scalars < 1000
                and not (child.anchor or child.tag or child.value in _ODD)
            ):
                # Most of a file is short runs of plain scalars, which are counted together below.
                mark = child.start_mark
                children.append(Scalar(source, mark.line + 1, mark.column + 1, child.value))
                scalars += 1
            elif type(child) in _ENDS:
                break
            else:
                plain = plain and len(children) % 2 == 1 and type(child) in _STARTS
                children.append(self.item(child, depth + 1))
        self.values += scalars
        if type(event) is events.SequenceStartEvent:
            return ListItem(source, line, column, rejoin_items(children) if event.flow_style else children)
        pairs = list(zip(children[::2], children[1::2]))
        return MappingItem(source, line, column, pairs if plain else self.mended(pairs, event.flow_style))

    def mended(self, written: list[tuple[Item, Item]], in_braces: bool) -> list[Pair]:
        pairs: list[Pair] = []
        for key, value in written:
            if isinstance(key, Scalar):
                pairs.append((key, value))
            else:
                self.complain(
                    SourceError(Code.SYNTAX, "a key must be text", "look for a doubled brace or a stray colon", key)
                )
        return _merged(rejoin_pairs(pairs) if in_braces else pairs)

    def alias(self, event: Any, depth: int) -> Item:
        name = quoted(f"*{event.anchor}")
        if event.anchor not in self.anchors:
            raise SourceError(
                Code.SYNTAX, f"the alias {name} has no anchor before it", "an anchor is written &name", self.at(event)
            )
        anchored = self.anchors[event.anchor]
        if anchored is None:
            raise SourceError(
                Code.LIMIT, f"the alias {name} stands inside its own anchor, so it has no end", at=self.at(event)
            )
        item, values, height = anchored
        self.grow(event, values, depth + height)
        return item

    def grow(self, event: Any, values: int, depth: int) -> None:
        self.values += values
        if self.values > limits.VALUES:
            message = f"the file has more than {limits.VALUES:,} values, with its aliases written out"
            raise SourceError(Code.LIMIT, message, "use repeat and blocks", self.at(event))
        if depth > self.deepest:
            self.deepest = depth
            if depth > limits.NESTING:
                raise SourceError(Code.LIMIT, f"the file is nested more than {limits.NESTING} deep", at=self.at(event))

    def at(self, event: Any) -> Span:
        return Span(self.source, event.start_mark.line + 1, event.start_mark.column + 1)


def _merged(pairs: list[Pair]) -> list[Pair]:
    """Applies `<<`: a mapping's own keys win, then those of the earlier mappings."""
    merged = [pair for pair in pairs if pair[0].text != "<<"]
    taken = {key.text.lower() for key, _ in merged}
    for value in (value for key, value in pairs if key.text == "<<"):
        for mapping in value.items if isinstance(value, ListItem) else [value]:
            if not isinstance(mapping, MappingItem):
                raise SourceError(Code.SYNTAX, "<< takes a mapping or a list of them", "as in <<: *common", value)
            merged += [pair for pair in mapping.pairs if pair[0].text.lower() not in taken]
            taken.update(key.text.lower() for key, _ in mapping.pairs)
    return merged


def _syntax_fault(error: yaml.MarkedYAMLError, source: SourceFile) -> SourceError:
    found, opened = (
        Span(source, mark.line + 1, mark.column + 1) if mark else Span(source, 1, 1)
        for mark in (error.problem_mark, error.context_mark or error.problem_mark)
    )
    problem = error.problem or ""
    if "nest" in problem:  # libyaml looks ahead, and has a limit of its own
        return SourceError(Code.LIMIT, f"the file is nested more than {limits.NESTING} deep", at=found)
    # For a bracket or quote that is never closed, the place where it opens is the one to mend.
    unclosed = found.line > opened.line and re.search("flow|quoted|simple key", error.context or "")
    hint, at = syntax_hint(problem, found, opened if unclosed else found)
    return SourceError(Code.SYNTAX, f"the YAML does not parse: {problem} {error.context or ''}".rstrip(), hint, at)


def _control_character_fault(source: SourceFile) -> SourceError:
    match = yaml.reader.Reader.NON_PRINTABLE.search(source.text)
    index = match.start() if match else 0
    at = Span(source, source.text.count("\n", 0, index) + 1, index - source.text.rfind("\n", 0, index))
    message = f"the file has the control character U+{ord(source.text[index]):04X}"
    return SourceError(Code.SYNTAX, message, "a spec is plain text in YAML or JSON", at)


def parse_value(value: object, what: str) -> Item:
    """Text from the command line is YAML; anything else is Python data."""
    if not isinstance(value, str):
        return from_python(value, SourceFile(what))
    return parse_yaml(SourceFile(what, value), raise_error)
