"""Pairs new files with the deleted ones that they were renamed from. Git cannot tell that for an untracked file.

Each new file is compared with only a few deleted ones, so the time is linear in the number of files.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

_LEAST_SIMILARITY = 0.5  # as in git
_MOST_CANDIDATES = 20  # for one new file

Words = Counter[str]


class _Likeness(NamedTuple):
    """How alike two files are. The fields are in order of weight, which is git's."""

    has_same_words: bool
    has_same_name: bool
    similarity: float
    shared_folders: int


def find_renames(deleted: Mapping[Path, Words], added: Mapping[Path, Words]) -> dict[Path, Path]:
    """Maps each added file to the deleted one most like it, if half their words are the same."""
    index = _DeletedFiles(deleted)
    best_likeness = {}
    for path, words in added.items():
        matches = index.matches(path, words)
        if matches:
            best_likeness[path] = max(matches.values())
    # The surest choose first, so that a file which is merely similar does not take another's origin.
    origins = {}
    for path in sorted(best_likeness, key=best_likeness.__getitem__, reverse=True):
        matches = index.matches(path, added[path])
        if matches:
            origins[path] = max(matches, key=matches.__getitem__)
            index.remove(origins[path])
    return origins


class _DeletedFiles:
    """The deleted files that are not yet paired, indexed by their words and the parts of their paths."""

    def __init__(self, words_by_path: Mapping[Path, Words]) -> None:
        self._words = words_by_path
        self._paths_by_key: defaultdict[object, dict[Path, None]] = defaultdict(dict)  # each an ordered set
        for path, words in words_by_path.items():
            for key in _keys(path, words):
                self._paths_by_key[key][path] = None

    def remove(self, path: Path) -> None:
        for key in _keys(path, self._words[path]):
            self._paths_by_key[key].pop(path, None)

    def matches(self, path: Path, words: Words) -> dict[Path, _Likeness]:
        """Finds the files that are alike enough, among those that share the rarest keys with a new one."""
        groups = sorted((self._paths_by_key[key] for key in _keys(path, words)), key=len)
        candidates: dict[Path, None] = {}
        for candidate in chain.from_iterable(islice(group, _MOST_CANDIDATES) for group in groups):
            candidates[candidate] = None
            if len(candidates) == _MOST_CANDIDATES:
                break
        likenesses = {old: _likeness(old, self._words[old], path, words) for old in candidates}
        return {old: likeness for old, likeness in likenesses.items() if likeness.similarity >= _LEAST_SIMILARITY}


def _keys(path: Path, words: Words) -> list[object]:
    """Lists what a file is looked up by: all its words together, each part of its path, and each word."""
    path_parts = [("path", part) for part in reversed(path.parts)]
    return [frozenset(words.items()), *path_parts, *words]


def _likeness(old_path: Path, old_words: Words, new_path: Path, new_words: Words) -> _Likeness:
    shared_words = (old_words & new_words).total()
    all_words = old_words.total() + new_words.total()
    return _Likeness(
        has_same_words=old_words == new_words,
        has_same_name=old_path.name == new_path.name,
        similarity=2 * shared_words / max(all_words, 1),
        shared_folders=len(set(old_path.parent.parts) & set(new_path.parent.parts)),
    )
