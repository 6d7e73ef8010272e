"""Bounds a search by counting its work, so that the answer does not depend on the speed of the machine."""

from math import inf

# The unit of work is replaying one layer whose outcome is cached. These are the costs of one layer otherwise.
INFERENCE_COST = 20
REBUILD_COST = 40


class OutOfEffort(Exception):
    """A search has done all the work that it was allowed."""


class Effort:
    """The work that a search may still do."""

    def __init__(self, allowed: float = inf) -> None:
        self.left = allowed

    def spend(self, work: int) -> None:
        self.left -= work
        if self.is_used_up:
            raise OutOfEffort

    @property
    def is_used_up(self) -> bool:
        return self.left < 0
