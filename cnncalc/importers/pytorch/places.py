"""Finds the line of the user's code that an operator or an exception comes from."""

import linecache
import os
import sysconfig
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType

import torch

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.spans import SourceFile, Span

_MACHINERY = (f"{Path(torch.__file__).parent}{os.sep}", f"{Path(__file__).parents[2]}{os.sep}", "<frozen")
Step = tuple[CodeType, int]  # an instruction


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


class Places:
    def __init__(self, source: str) -> None:
        self.nowhere = Span(SourceFile(source))
        self._standard_library = sysconfig.get_path("stdlib")
        self._ranks: dict[str, int] = {}
        self._sources: dict[str, SourceFile] = {}
        self._positions: dict[tuple[int, int], tuple[CodeType, Span]] = {}

    def of_call(self, frame: FrameType | None, outermost: FrameType) -> Span:
        def steps(frame: FrameType | None) -> Iterator[Step]:
            while frame and frame is not outermost:
                yield frame.f_code, frame.f_lasti
                frame = frame.f_back

        return self._best(steps(frame))

    def fault(self, error: BaseException, doing: str) -> SourceError:
        """What an exception from the user's code says, at its line."""
        text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            return SourceError(
                Code.SYNTAX, text, at=Span(self._source(error.filename), error.lineno, error.offset or 1)
            )
        steps, trace = [], error.__traceback__
        while trace:
            steps.append((trace.tb_frame.f_code, trace.tb_lasti))
            trace = trace.tb_next
        hint = None
        if isinstance(error, SystemExit):
            hint = 'put the code that runs a script under if __name__ == "__main__"'
        elif isinstance(error, ModuleNotFoundError):
            hint = "install it in the environment that cnncalc runs in"
        message = f"{doing} raised {type(error).__name__}{f': {text[:400]}' if text else ''}"
        return SourceError(Code.MODEL_FAILED, message, hint, self._best(reversed(steps)))

    def _best(self, steps: Iterable[Step]) -> Span:
        """The innermost step in the user's own files, or else in a library of models."""
        best = None
        for step in steps:
            file = step[0].co_filename
            rank = self._ranks.get(file)
            if rank is None:
                rank = self._ranks[file] = self._rank(file)
            if rank == 2:
                return self._position(*step)
            if rank and not best:
                best = step
        return self._position(*best) if best else self.nowhere

    def _rank(self, file: str) -> int:
        if file.startswith(_MACHINERY):
            return 0
        return 1 if is_installed(file) else 0 if file.startswith(self._standard_library) else 2

    def _position(self, code: CodeType, offset: int) -> Span:
        key = (id(code), offset)  # hashing the code itself is slow
        if key not in self._positions:
            line, _, byte, _ = next(islice(code.co_positions(), offset // 2, None))
            at = Span(self._source(code.co_filename), line or code.co_firstlineno)
            at.column = len(at.first_line_text.encode()[: byte or 0].decode(errors="ignore")) + 1
            self._positions[key] = code, at
        return self._positions[key][1]

    def _source(self, file: str) -> SourceFile:
        if file not in self._sources:
            linecache.checkcache(file)
            name = file.removeprefix(f"{Path.cwd()}{os.sep}")
            self._sources[file] = SourceFile(name, "".join(linecache.getlines(file)))
        return self._sources[file]
