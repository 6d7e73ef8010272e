"""Everything that the commands print or write goes through here."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import UsageError
from ..render.document import Document
from ..render.formats import TERMINAL_FORMATS, write_document
from ..render.styled import StyledLine, plain_text, rich_segments
from ..render.writers.terminal import terminal_lines

Page = Callable[[int | None], Iterable[StyledLine]]  # lines for a width; None where there is no limit
_ASCII = dict(
    zip("×─│┼→←…·−⌊⌋⌈⌉≤≥■□▪", [*"x-|+", "->", "<-", "...", "*", "-", "floor(", ")", "ceil(", ")", "<=", ">=", *"#o+"])
)


def _to_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_ASCII.get(character, "?") for character in error.object[error.start : error.end]), error.end


def allow_any_encoding() -> None:
    codecs.register_error("cnncalc", _to_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cnncalc")


def write(text: str, stream: TextIO | None = None) -> None:
    """`| head` closing the pipe changes neither the exit status nor standard error."""
    with suppress(BrokenPipeError):
        print(text, end="", file=stream, flush=True)


def show(page: Page, stream: TextIO | None = None) -> None:
    """In colour and to the width of a terminal; whole and plain into a pipe, unless COLUMNS asks for a width."""
    stream = stream or sys.stdout
    if not stream.isatty():
        columns = os.environ.get("COLUMNS", "")
        write(plain_text(page(int(columns) if columns.isdecimal() and int(columns) else None)), stream)
        return
    from rich.console import Console
    from rich.segment import Segments

    console = Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")
    console.print(Segments(rich_segments(page(console.width))), crop=False, end="")


def complain(diagnostics: Sequence[Diagnostic], after_output: bool = False) -> None:
    if diagnostics:
        from ..render.writers.terminal_diagnostics import diagnostic_lines

        show(lambda width: diagnostic_lines(diagnostics, width)[0 if after_output else 1 :], sys.stderr)


def notify(message: str) -> None:
    show(lambda _: [[(f"cnncalc: {message}", "dim")]], sys.stderr)


def deliver_document(
    document: Document, format: str, output: Path | None, inputs: Iterable[Path] = (), failed: bool = False
) -> None:
    """Delivers a document in a format. Text for a terminal is fitted to it, and coloured."""
    if format in TERMINAL_FORMATS and (output is None or str(output) == "-"):
        show(lambda width: terminal_lines(document, width))
    else:
        deliver(write_document(document, format), output, inputs, failed)


def deliver(text: str, output: Path | None, inputs: Iterable[Path] = (), failed: bool = False) -> None:
    """Prints it, or writes it whole or not at all. A run that `failed` replaces no file."""
    if output is None or str(output) == "-":
        write(text)
        return
    try:
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise UsageError(Code.USAGE, f"{output} is an input of this command", "choose another --output")
        if failed and output.is_file():
            notify(f"{output} is left as it was, because of the errors")
        else:
            _replace(output, text.encode(errors="backslashreplace"))
    except OSError as error:
        raise UsageError(Code.USAGE, f"cannot write {output}: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    if not path.is_file():  # a new file, a device or a pipe
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".cnncalc-{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
