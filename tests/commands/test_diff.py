"""`diff OLD NEW`. tests/sources/test_history.py has `--against`."""

import pytest
from support import flow

CONV = "conv: {filters: 4, kernel: 3, padding: 1, activation: relu}"
OLD = flow("4x8x8", CONV, CONV, "maxpool: 2", "dense: 10")  # 946 parameters
WIDER = OLD.replace("dense: 10", "dense: 11")  # 1,011


@pytest.mark.parametrize(
    ("limit", "status_if_wider", "status_if_narrower"),
    [
        ("params=65", 0, 0),
        ("params=64", 1, 0),
        ("params=7%", 0, 0),
        ("params=6.8%", 1, 0),
        ("macs=1K", 0, 0),
        ("macs=0%", 1, 0),
        ("macs=x%", 2, 2),
        ("mcas=1", 2, 2),
    ],
)
def test_max_increase(cli, write, limit, status_if_wider, status_if_narrower):
    old = write("old.yaml", OLD)
    wider = write("wider.yaml", WIDER)
    assert cli("diff", old, wider, "--max-increase", limit).status == status_if_wider
    assert cli("diff", wider, old, "--max-increase", limit).status == status_if_narrower


def test_a_broken_side_never_passes(cli, write):
    good = write("good.yaml", OLD)
    broken = write("broken.yaml", OLD.replace("maxpool: 2", "maxpool: 9"))
    assert cli("diff", good, broken).status == 1
    assert cli("diff", broken, good).status == 1
    assert cli("diff", good, "missing.yaml").status == 2
    assert cli("diff", good).status == 2


def test_markdown(cli, write):
    old = write("old.yaml", OLD)
    new = write("new.yaml", OLD.replace("dense: 10", "dense: {units: 11, name: a|b}"))
    text = cli("diff", old, new, "-f", "markdown").out
    assert "a\\|b" in text
    assert "+6.87%" in text
