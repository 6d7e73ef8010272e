"""Standard output and standard error that may be full, closed, or a pipe whose reader has gone."""

import errno
import io
import os
import sys
from typing import Any, TextIO

from ..core.codes import Code
from ..core.errors import UsageError


def guard_standard_streams() -> None:
    """Replaces the streams, so that a failed write means the same whether cnncalc, typer or rich makes it."""
    sys.stdout = _guarded(sys.stdout, reports_errors=True)
    sys.stderr = _guarded(sys.stderr, reports_errors=False)  # there is nowhere left to report them


def _guarded(stream: TextIO | None, reports_errors: bool) -> TextIO:
    if stream and stream.isatty():
        return stream
    descriptor = stream.fileno() if stream else None  # Python gives None for a stream that is closed
    encoding = stream.encoding if stream else "utf-8"
    writer = io.BufferedWriter(_GuardedDescriptor(descriptor, reports_errors))
    return io.TextIOWrapper(writer, encoding, line_buffering=True)


class _GuardedDescriptor(io.RawIOBase):
    """Writes to a file descriptor until a write fails, and drops all that follows.

    A closed pipe, as with `| head`, is no error: its reader has all that it wants.
    """

    def __init__(self, descriptor: int | None, reports_errors: bool) -> None:
        self._descriptor = descriptor
        self._reports_errors = reports_errors
        self._has_failed = False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        if self._descriptor is None:
            raise OSError(errno.EBADF, "it is closed")
        return self._descriptor

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)
        try:
            return os.write(self.fileno(), data)
        except OSError as error:
            self._has_failed = True
            if self._reports_errors and not isinstance(error, BrokenPipeError):
                raise UsageError(Code.USAGE, f"cannot write to standard output: {error.strerror}") from None
            return len(data)
