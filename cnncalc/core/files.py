"""Reading users' files, from the disk or from wherever a subclass keeps them."""

import json
import re
from pathlib import Path
from typing import BinaryIO

from . import limits
from .diagnostics import Fault, UsageError
from .source import Position, Source

_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_LINE_ENDS = re.compile("\r\n?|[\x85\u2028\u2029]")


class Files:
    """The disk. `diff --against` reads a git commit through a subclass."""

    def exists(self, path: Path) -> bool:
        return path.is_file()

    def open(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def read(self, path: Path, name: str | None = None) -> Source:
        try:
            with self.open(path) as stream:
                return read_source(stream, name or str(path))
        except OSError as error:
            raise UsageError("unreadable", f"cannot read {path}: {error.strerror}") from None


def read_source(stream: BinaryIO, name: str) -> Source:
    """Text with plain spaces and line ends, whatever editor or web page it came through."""
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise Fault("limit", f"the file is larger than {limits.FILE_BYTES >> 20} MiB", at=Position(Source(name), 1, 1))
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        at = Position(Source(name), data.count(b"\n", 0, error.start) + 1, 1)
        message = (
            f"the file's encoding is not {error.encoding.upper()}: it has the byte 0x{error.object[error.start]:02X}"
        )
        raise Fault("encoding", message, "save it as UTF-8", at) from None
    if "\r" in text or not text.isascii():
        text = _INVISIBLE.sub("", _SPACES.sub(" ", _LINE_ENDS.sub("\n", text)))
    return Source(name, text)
