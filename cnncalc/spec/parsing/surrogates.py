"""JSON escapes an emoji or a rare character as two halves, a surrogate pair, which YAML refuses."""

import json
import re
from bisect import bisect_left
from typing import Any

# An escaped backslash is matched too, so that its second character does not start a pair.
_ESCAPED_PAIR = r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
_COLUMNS_LOST_PER_PAIR = len(r"\ud83d\ude00") - 1


class ParserText:
    """The text that the YAML parser is given, with each surrogate pair of a JSON file replaced by its character."""

    def __init__(self, text: str) -> None:
        self._replaced_columns: dict[int, list[int]] = {}  # by line, both counted from 0 in the new text
        if text.startswith("{") and "\\u" in text:
            lines = [self._replace_pairs(line, number) for number, line in enumerate(text.split("\n"))]
            text = "\n".join(lines)
        self.text = text

    def position(self, mark: Any) -> tuple[int, int]:
        """Converts a mark of the YAML parser to a line and column of the original text, counted from 1."""
        line = mark.line
        column = mark.column
        if line in self._replaced_columns:
            column += _COLUMNS_LOST_PER_PAIR * bisect_left(self._replaced_columns[line], column)
        return line + 1, column + 1

    def _replace_pairs(self, line: str, number: int) -> str:
        def replace(match: re.Match[str]) -> str:
            if not match[1]:
                return match[0]
            columns = self._replaced_columns.setdefault(number, [])
            columns.append(match.start() - _COLUMNS_LOST_PER_PAIR * len(columns))
            return str(json.loads(f'"{match[1]}"'))

        return re.sub(_ESCAPED_PAIR, replace, line)
