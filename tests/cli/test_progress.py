"""The count of a long run."""

import sys
from itertools import count

import pytest

from cnncalc.cli import progress

SWEEP = ("sweep", "lenet5", "--input", "1x32x32..1x34x34")


@pytest.fixture(autouse=True)
def slow_machine(monkeypatch):
    """Makes a minute pass at every look at the clock."""
    monkeypatch.setattr(progress, "monotonic", count(step=60).__next__)


def test_a_log_gets_no_count(cli):
    assert cli(*SWEEP).err == ""


def test_a_terminal_gets_a_count_that_is_erased_at_the_end(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert cli(*SWEEP).err.split("\r") == ["", "tried 1 of 3", "tried 2 of 3", "tried 3 of 3", " " * 12, ""]
