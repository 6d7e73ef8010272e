"""Spares CPython two kinds of housekeeping, which take much of the time to follow a model's source."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_LARGE_FRAME_SLOTS = 2**15  # 256 KiB, for which CPython takes a block of twice that size


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Pauses the collector. Objects that survive its runs set off full ones, which walk all of a loaded framework."""
    was_enabled = gc.isenabled()
    if was_enabled:  # or else another thread may have paused it, and be about to start it again
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def with_room_for_frames(work: Callable[[], T]) -> T:
    """Calls a function that nests its calls deeply, again and again.

    CPython keeps frames in blocks of 16 KiB, and maps and unmaps a block each time that a call crosses the end of one.
    This function's own frame is made so large that it gets a block with room for all the calls inside it.
    """
    return work()


with_room_for_frames.__code__ = with_room_for_frames.__code__.replace(co_stacksize=_LARGE_FRAME_SLOTS)
