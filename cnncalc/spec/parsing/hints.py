"""Names the cause when a file fails for how it was typed or pasted."""

import re

from ...core.messages import quoted
from ...core.spans import Span

_LOOKALIKES = dict(zip("：，、；（）［］【】｛｝＃＝－–—−“”„‘’", ':,,,()[][]{}#=----"""\'\''))

_NOT_YAML = {
    "``": "this line is a Markdown fence; remove it, and the one at the end",
    "//": "a comment starts with #, not //",
}


def lookalike_hint(text: str) -> str | None:
    """For punctuation that a word processor or an input method put in place of ASCII."""
    found = next((character for character in text.partition(" #")[0][:2000] if character in _LOOKALIKES), None)
    if found is None:
        return None
    from unicodedata import name

    return f"{found} is a {name(found).lower()}; type a plain {_LOOKALIKES[found]} instead"


def word_hint(text: str) -> str | None:
    """For a key or type that swallowed its value."""
    if match := re.fullmatch(r"(\w+)(?::| ?= ?)(\S.{0,40})", text):
        return f"write a colon and a space: {match[1]}: {match[2]}"
    if match := re.fullmatch(r"([\w.]+) ?\(.*\),?", text):
        return f"write its options in braces, as in {match[1]}: {{option: value}}"
    return lookalike_hint(text)


def syntax_hint(problem: str, found: Span, opened: Span) -> tuple[str, Span]:
    """A hint for an error of the YAML parser, and the place to show."""
    line = found.first_line_text[:2000]
    for number, text in enumerate(found.file.lines[: found.line], 1):
        if slip := _NOT_YAML.get(text.lstrip()[:2]):
            return slip, Span(found.file, number, len(text) - len(text.lstrip()) + 1)
    if "\t" in line[: found.column + 1]:
        return "YAML does not allow a tab here; indent with spaces", found
    match = re.search(r"[\w.]+\[[^\]]*\]?", line[max(found.column - 60, 0) : found.column + 60])
    if match and "expected ','" in problem:
        return f'inside brackets or braces, put {quoted(match[0])} in quotes: "{match[0]}"', found
    for at in (found, opened, Span(found.file, found.line - 1, 1)):
        if hint := lookalike_hint(at.first_line_text):
            return hint, at
    if "expected ':'" in problem:
        return "a key needs a colon and a space after it, and a step a dash and a space before it", opened
    if "expected ','" in problem or "end of stream" in problem:
        return "a bracket or quote is not closed, or a comma is missing", opened
    if "mapping values" in problem:
        return "check the indentation, and the colon on the line before; text with ': ' in it needs quotes", found
    return "check the indentation: the items of a list, and the keys of a mapping, line up", found
