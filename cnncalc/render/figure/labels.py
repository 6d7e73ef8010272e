"""Lines of text, measured without a font so that a layout can leave room for them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from math import fsum
from typing import Literal, NamedTuple

from ..text import escape_xml, printable
from .colours import BLACK

Anchor = Literal["start", "middle"]

_MAX_LINES = 6
_MAX_WRAPPED_CHARACTERS = 2000  # more could never fit in those lines
_WORD = re.compile(r"[^ ./_]*[ ./_]?")  # up to a place where a line may break
_BASELINE_BELOW_MIDDLE = 0.35  # ems

_FIRST_AFTER_LATIN = "\u0300"
_FIRST_AFTER_CYRILLIC = "\u0530"
_FIRST_EMOJI = "\U0001f000"

# Upper bounds of the widths of characters in Arial Bold, in ems.
_WIDTHS = {
    **dict.fromkeys(map(chr, range(ord(" "), ord("~") + 1)), 0.62),
    **dict.fromkeys(" ijlI.,'|/\\", 0.3),
    **dict.fromkeys("ftr()[]{}-:;!`*", 0.39),
    **dict.fromkeys("0123456789aceksvxyz_×", 0.58),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ&w", 0.78),
    **dict.fromkeys("mMW@%…→", 1.0),
}


class Label(NamedTuple):
    """One line of text."""

    text: str
    font_size: float = 11
    bold: bool = False
    colour: str = BLACK

    @property
    def width(self) -> float:
        return self._width_of(self.text)

    @property
    def height(self) -> float:
        # Chinese characters and emoji stand taller than Latin letters.
        is_latin = max(self.text, default="") < _FIRST_AFTER_LATIN
        return self.font_size * (1.25 if is_latin else 1.4)

    def draw(self, x: float, top: float, anchor: Anchor = "middle") -> str:
        baseline = top + self.height / 2 + self.font_size * _BASELINE_BELOW_MIDDLE
        attributes = f'x="{x:.1f}" y="{baseline:.1f}" font-size="{self.font_size:g}" fill="{self.colour}"'
        if self.bold:
            attributes += ' font-weight="bold"'
        if anchor != "start":
            attributes += f' text-anchor="{anchor}"'
        return f"<text {attributes}>{escape_xml(self.text)}</text>\n"

    def wrapped(self, max_width: float) -> list["Label"]:
        """Breaks the text into lines. The middle of a very long text is replaced by an ellipsis."""
        lines = [""]
        line_width = 0.0
        for piece in self._unbreakable_pieces(max_width):
            width = self._width_of(piece)
            if line_width and line_width + width > max_width and piece.strip():
                lines.append("")
                line_width = 0
            lines[-1] += piece
            line_width += width
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES - 1 :] = [f"…{lines[-1]}"]
        return [self._replace(text=line.strip()) for line in lines if line.strip()]

    def _unbreakable_pieces(self, max_width: float) -> Iterator[str]:
        """Yields the words, but the single characters of a word that is wider than a line."""
        text = self.text
        if len(text) > _MAX_WRAPPED_CHARACTERS:
            half = _MAX_WRAPPED_CHARACTERS // 2
            text = text[:half] + text[-half:]
        for word in _WORD.findall(printable(text)):
            if self._width_of(word) > max_width:
                yield from word
            else:
                yield word

    def _width_of(self, text: str) -> float:
        return self.font_size * fsum([_WIDTHS.get(character) or _estimate_width(character) for character in text])


def _estimate_width(character: str) -> float:
    """An upper bound, in ems, for a character that is not in the table."""
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in ("W", "F") and character < _FIRST_EMOJI:
        return 1.05
    return 0.85 if character < _FIRST_AFTER_CYRILLIC else 1.35


def widest(labels: Iterable[Label]) -> float:
    return max((label.width for label in labels), default=0)


def total_height(labels: Iterable[Label]) -> float:
    return fsum(label.height for label in labels)


def draw_lines(labels: Iterable[Label], x: float, top: float, anchor: Anchor = "middle") -> str:
    """Draws labels one below the other."""
    lines = []
    for label in labels:
        lines.append(label.draw(x, top, anchor))
        top += label.height
    return "".join(lines)
