"""Pairing new files with deleted ones."""

from pathlib import Path

from cnncalc.sources import renames
from cnncalc.sources.renames import Words, find_renames


def files(**texts):
    return {Path(name): Words(text.split()) for name, text in texts.items()}


def test_half_the_words_must_be_the_same():
    assert find_renames(files(old="a b c d"), files(new="a b x y")) == {Path("new"): Path("old")}
    assert find_renames(files(old="a b c d"), files(new="a x y z")) == {}


def test_the_closest_file_gets_the_origin():
    added = files(similar="a b c x y", renamed="a b c d x")
    assert find_renames(files(old="a b c d e"), added) == {Path("renamed"): Path("old")}


def test_files_that_move_together_keep_their_names():
    deleted = {Path("old", name): Words(f"conv relu dense {width}".split()) for name, width in [("a", 1), ("b", 2)]}
    added = {Path("new", name): Words(f"conv relu dense {width}".split()) for name, width in [("a", 2), ("b", 2)]}
    assert find_renames(deleted, added) == {Path("new/a"): Path("old/a"), Path("new/b"): Path("old/b")}


def test_many_alike_files_are_all_paired_in_few_comparisons(monkeypatch):
    count = 500
    comparisons = []
    likeness = renames._likeness
    monkeypatch.setattr(renames, "_likeness", lambda *arguments: comparisons.append(1) or likeness(*arguments))
    deleted = files(**{f"old{index}": f"conv relu dense {index}" for index in range(count)})
    added = files(**{f"new{index}": f"conv relu dense x{index}" for index in range(count)})
    assert len(set(find_renames(deleted, added).values())) == count
    assert len(comparisons) <= 40 * count
