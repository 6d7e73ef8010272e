"""Pairs today's networks with those of a git commit."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.files import Files
from .discovery import open_if_network
from .folders import CANDIDATE_SUFFIXES, candidate_files, is_candidate
from .git import CommitFiles, absolute_path
from .opening import open_file

_RENAME_SIMILARITY = 0.5  # as in git
_WORDS_COMPARED = 3000

_Blueprints = dict[Path, Blueprint | None]  # None for a file that is no network


class Versions(NamedTuple):
    """One network at the commit and now. A side is None if the network is new or deleted."""

    old: Blueprint | None
    new: Blueprint | None
    renamed: bool = False


def versions_since(
    ref: str, paths: Sequence[Path], exclude: Sequence[str], blocks: Sequence[Path]
) -> Iterator[Versions]:
    """Finds each network in some files and folders, as it was at a commit and as it is now."""
    commit = CommitFiles(ref, paths[0])
    old_blueprints: _Blueprints = {}
    new_blueprints: _Blueprints = {}
    for path in paths:
        if not path.resolve().is_relative_to(commit.root):
            raise UsageError(Code.USAGE, f"{path} is outside the repository of {paths[0]}")
        new_blueprints |= _read_from_disk(path, exclude, blocks)
        old_blueprints |= _read_from_commit(path, commit, exclude, blocks)
    return _pair(old_blueprints, new_blueprints, commit, blocks)


def _read_from_disk(path: Path, exclude: Sequence[str], blocks: Sequence[Path]) -> _Blueprints:
    if path.is_file():
        return {path: open_file(path, Files(), blocks)}
    if path.is_dir():
        return {file: open_if_network(file, Files(), blocks) for file in candidate_files(path, exclude)}
    return {}


def _read_from_commit(path: Path, commit: CommitFiles, exclude: Sequence[str], blocks: Sequence[Path]) -> _Blueprints:
    if commit.exists(path):
        return {path: open_file(path, commit, blocks)}
    if path.is_file():
        return {}
    folder = path.resolve()
    contents = sorted(file.relative_to(folder) for file in commit.paths if file.is_relative_to(folder))
    if not contents and not path.is_dir():
        raise UsageError(Code.UNREADABLE, f"there is no {path}, here or in {commit.ref}")
    blueprints = {}
    for relative in contents:
        if is_candidate(PurePosixPath(relative.as_posix()), path, exclude):
            blueprints[path / relative] = open_if_network(path / relative, commit, blocks)
    return blueprints


def _pair(
    old_blueprints: _Blueprints, new_blueprints: _Blueprints, commit: CommitFiles, blocks: Sequence[Path]
) -> Iterator[Versions]:
    """Pairs networks by their paths, and a new one with the deleted file that it was renamed from."""
    unpaired = dict(old_blueprints)
    deleted = {path for path in commit.paths if path.suffix.lower() in CANDIDATE_SUFFIXES and not path.exists()}
    for path, new in new_blueprints.items():
        old = unpaired.pop(path, None)
        if old:
            # A spec that was emptied or mangled is broken, not deleted.
            yield Versions(old, new or open_file(path, Files(), blocks))
        elif new:
            origin = _renamed_from(path, deleted, commit)
            if origin:
                deleted.remove(origin)
                unpaired = {file: blueprint for file, blueprint in unpaired.items() if absolute_path(file) != origin}
                old = open_if_network(Path(os.path.relpath(origin)), commit, blocks)
            yield Versions(old, new, renamed=old is not None)
    for old in unpaired.values():
        if old:
            yield Versions(old, None)


def _renamed_from(path: Path, deleted: set[Path], commit: CommitFiles) -> Path | None:
    """Finds the deleted file most like a new one, if it is alike enough. Git cannot tell for an untracked file."""
    if not deleted:
        return None
    new_words = _words(path, Files())
    if not new_words:
        return None
    similarity = {}
    for old_path in sorted(deleted):
        similarity[old_path] = SequenceMatcher(None, _words(old_path, commit), new_words, autojunk=False).ratio()
    closest = max(similarity, key=similarity.__getitem__)
    return closest if similarity[closest] >= _RENAME_SIMILARITY else None


def _words(path: Path, files: Files) -> list[str]:
    try:
        text = files.read(path).text
    except SourceError:
        return []
    return re.findall(r"\w+", text)[:_WORDS_COMPARED]
