"""Counts the networks of a long run on a terminal. Logs and pipes get no count."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from ..commands.many import ProgressCallback
from .output import print_text

_FIRST_DELAY = 1.0  # seconds; a shorter run shows nothing
_INTERVAL = 0.1


@contextmanager
def progress_line(verb: str) -> Iterator[ProgressCallback | None]:
    """Keeps a line such as "checked 120 of 500" up to date on standard error, and erases it at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    line = ""
    next_update = monotonic() + _FIRST_DELAY

    def update(done: int, total: int) -> None:
        nonlocal line, next_update
        if monotonic() >= next_update:
            line = f"{verb} {done:,} of {total:,}"
            print_text(f"\r{line}", sys.stderr)
            next_update = monotonic() + _INTERVAL

    try:
        yield update
    finally:
        if line:
            print_text(f"\r{' ' * len(line)}\r", sys.stderr)
