"""Runs many networks, with progress on standard error."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from time import monotonic
from typing import TypeVar

from .output import write

S = TypeVar("S")
T = TypeVar("T")
_WORTH_A_PROCESS = 64  # networks


def run_all(function: Callable[[S], T], items: Sequence[S], verb: str, parallel: bool = False) -> list[T]:
    """The results, in order. With `parallel`, they and the function must pickle."""
    processes = min(len(items) // _WORTH_A_PROCESS, os.cpu_count() or 1) if parallel else 1
    if processes < 2:
        return _with_progress(map(partial(_tidily, function), items), len(items), verb)
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes) as pool:
        return _with_progress(pool.map(partial(_tidily, function), items, chunksize=16), len(items), verb)


def _tidily(function: Callable[[S], T], item: S) -> T:
    """The collector is off. A network is far cheaper to free while it is still in the processor's cache."""
    result = function(item)
    gc.collect(0)
    return result


def _with_progress(results: Iterable[T], total: int, verb: str) -> list[T]:
    """Counts once a run has taken a while: in place on a terminal, and now and then in a log."""
    in_place = sys.stderr.isatty()
    done: list[T] = []
    due, shown = monotonic() + 1, ""
    for result in results:
        done.append(result)
        if monotonic() >= due:
            shown = f"{verb} {len(done):,} of {total:,}"
            write(f"\r{shown}" if in_place else f"{shown}\n", sys.stderr)
            due = monotonic() + (0.1 if in_place else 5)
    if in_place and shown:
        write(f"\r{' ' * len(shown)}\r", sys.stderr)
    return done
