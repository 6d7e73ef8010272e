"""Applies text edits to the bytes of files, in memory. Every byte outside an edit stays as it is."""

import codecs
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from ..codes import Code
from ..errors import SourceError, UsageError
from ..files import Files, encoding_of
from ..fixes import TextEdit

_BYTE_ORDER_MARK = "\ufeff"


class EditedFiles(Files):
    """Files of which some have been edited. `contents` holds the new bytes of those, by their resolved paths."""

    def __init__(self, base: Files, contents: Mapping[Path, bytes] = {}) -> None:
        self.base = base
        self.contents = contents

    def with_edits(self, edits: Iterable[TextEdit]) -> "EditedFiles":
        """Applies more edits. Raises a `UsageError` if they were made for another text than a file now has."""
        by_path: dict[Path, list[TextEdit]] = {}
        for edit in edits:
            if not self._has_text_of(edit):
                message = f"{edit.at.file.name} is not as it was when the fix was found"
                raise UsageError(Code.USAGE, message, "check it again")
            by_path.setdefault(self.resolve(edit.path), []).append(edit)
        contents = {path: _apply_edits(self.read_bytes(edits[0].path), edits) for path, edits in by_path.items()}
        return EditedFiles(self.base, {**self.contents, **contents})

    def _has_text_of(self, edit: TextEdit) -> bool:
        try:
            return self.exists(edit.path) and self.read(edit.path).saved_text == edit.at.file.whole_file.saved_text
        except SourceError:
            return False

    def open(self, path: Path) -> BinaryIO:
        content = self.contents.get(self.resolve(path))
        return self.base.open(path) if content is None else io.BytesIO(content)

    def exists(self, path: Path) -> bool:
        return self.base.exists(path)

    def is_folder(self, path: Path) -> bool:
        return self.base.is_folder(path)

    def resolve(self, path: Path) -> Path:
        return self.base.resolve(path)

    def shown_name(self, path: Path) -> str:
        return self.base.shown_name(path)


def identity_of(edits: Iterable[TextEdit]) -> tuple[object, ...]:
    """What edits have in common with any others that do the same."""
    return tuple((edit.at.file.name, edit.start, edit.end, edit.text) for edit in edits)


def merge_edits(edits: Iterable[TextEdit]) -> tuple[TextEdit, ...] | None:
    """Puts edits in the order of their files, and keeps one of those that are equal. None if two overlap."""
    distinct = {identity_of([edit]): edit for edit in edits}
    merged = sorted(distinct.values(), key=lambda edit: (edit.at.file.name, edit.start, edit.end))
    for first, second in pairwise(merged):
        if first.at.file.name == second.at.file.name and second.start < first.end:
            return None
    return tuple(merged)


def _apply_edits(content: bytes, edits: Sequence[TextEdit]) -> bytes:
    """Applies edits that are in order and do not overlap."""
    codec = _codec_of(content, edits[0].path)
    text = content.decode(codec)
    first_line_start = 1 if text.startswith(_BYTE_ORDER_MARK) else 0
    # Each line end keeps its length. A search for one character is ten times as fast as one for any of three ends.
    with_newlines = text.replace("\r\n", " \n").replace("\r", "\n")
    line_starts = [first_line_start, *(match.end() for match in re.finditer("\n", with_newlines))]

    def offset_of(line: int, column: int) -> int:
        return line_starts[line - 1] + column - 1

    for edit in reversed(edits):
        text = text[: offset_of(*edit.start)] + edit.saved_text + text[offset_of(*edit.end) :]
    return text.encode(codec)


def _codec_of(content: bytes, path: Path) -> str:
    """Names the codec that leaves a byte order mark in the text, so that encoding gives the same bytes again."""
    encoding = encoding_of(content, path)
    if encoding in ("utf-16", "utf-32"):
        is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return f"{encoding}-be" if is_big_endian else f"{encoding}-le"
    return encoding.removesuffix("-sig")
