"""Reads users' files, from the disk or from wherever a subclass keeps them."""

import io
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from . import limits
from .codes import Code
from .errors import SourceError, UsageError
from .spans import SourceFile, Span


class Files:
    """The disk. Subclasses read a git commit, and files in memory."""

    def exists(self, path: Path) -> bool:
        return path.is_file()

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def resolve(self, path: Path) -> Path:
        """Gives the absolute path that a path leads to, through any links."""
        return Path(os.path.realpath(path))

    def open(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def shown_name(self, path: Path) -> str:
        """Gives what messages call a file."""
        return str(path)

    def read(self, path: Path, name: str | None = None) -> SourceFile:
        """Reads a text file. `name` is what messages call it, if not `shown_name`."""
        data = self.read_bytes(path)
        return decode_text(data, name or self.shown_name(path), encoding_of(data, path))

    def read_bytes(self, path: Path) -> bytes:
        """Reads a text file without decoding it, up to one byte past the limit on its size."""
        try:
            with self.open(path) as stream:
                return stream.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise UsageError(Code.UNREADABLE, f"cannot read {path}: {error.strerror}") from None


def read_text(stream: BinaryIO, name: str) -> SourceFile:
    return decode_text(stream.read(limits.FILE_BYTES + 1), name)


def encoding_of(data: bytes, path: Path) -> str:
    """Names a text file's encoding: one of Unicode's, or the one that a Python file declares in a `coding` comment."""
    encoding: str = json.detect_encoding(data)
    if path.suffix == ".py" and encoding == "utf-8":
        import tokenize  # a spec does not pay for the import

        with suppress(SyntaxError):  # and then decoding says what is wrong
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    return encoding


def decode_text(data: bytes, name: str, encoding: str | None = None) -> SourceFile:
    """Decodes text, by default as UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    if len(data) > limits.FILE_BYTES:
        message = f"the file is larger than {limits.FILE_BYTES >> 20} MiB"
        raise SourceError(Code.LIMIT, message, at=Span(SourceFile(name), 1, 1))
    encoding = encoding or json.detect_encoding(data)
    try:
        return SourceFile(name, data.decode(encoding), encoding=encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        message = f"the file's encoding is not {error.encoding.upper()}: it has the byte 0x{byte:02X}"
        raise SourceError(Code.ENCODING, message, "save it as UTF-8", Span(SourceFile(name), line, 1)) from None
    except (LookupError, UnicodeError):  # Python has codecs such as hex too
        raise SourceError(
            Code.ENCODING, f"{encoding} is no encoding of text", at=Span(SourceFile(name), 1, 1)
        ) from None
