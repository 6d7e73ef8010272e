"""Networks as they were at a git commit."""

import io
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.files import Files
from ..core.messages import quoted
from ..core.spans import SourceFile
from .discovery import SUFFIXES, is_candidate, open_if_network, scan
from .opening import open_file


class Commit(Files):
    """Paths are those of the working tree. A file outside the repository is read from the disk."""

    def __init__(self, ref: str, near: Path) -> None:
        self.ref = ref
        self.top = next(folder for folder in (near.resolve(), *near.resolve().parents) if folder.is_dir())
        top = self._git("rev-parse", "--show-toplevel")
        if not top:
            raise UsageError(
                Code.USAGE, f"{near} is not in a git repository", "--against needs one; diff OLD NEW does not"
            )
        self.top = Path(os.fsdecode(top).rstrip("\n")).resolve()
        self.id = (
            self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        )
        if not self.id:
            raise UsageError(
                Code.USAGE,
                f"git knows no commit {quoted(ref)}",
                "in CI, fetch it first: actions/checkout needs fetch-depth: 0",
            )
        self.paths = {
            self.top / name
            for name in os.fsdecode(self._git("ls-tree", "-r", "-z", "--name-only", self.id)).split("\0")
            if name
        }

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return subprocess.run(["git", *arguments], cwd=self.top, input=stdin, capture_output=True).stdout
        except OSError:
            raise UsageError(Code.USAGE, "--against needs git, which is not on PATH") from None

    def located(self, path: Path) -> Path:
        return path.parent.resolve() / path.name

    def exists(self, path: Path) -> bool:
        return self.located(path) in self.paths if self.located(path).is_relative_to(self.top) else super().exists(path)

    def open(self, path: Path) -> BinaryIO:
        if not self.located(path).is_relative_to(self.top):
            return super().open(path)
        name = os.fsencode(f"{self.id}:{self.located(path).relative_to(self.top).as_posix()}\n")
        header, _, content = self._git("cat-file", "--batch", "--follow-symlinks", stdin=name).partition(b"\n")
        if b" blob " not in header:
            raise FileNotFoundError(2, f"it is not in {self.ref}")
        return io.BytesIO(content[:-1])

    def read(self, path: Path, name: str | None = None) -> SourceFile:
        return super().read(path, name or f"{self.ref}:{path}")


class Versions(NamedTuple):
    old: Blueprint | None
    new: Blueprint | None
    renamed: bool = False


def versions(paths: Sequence[Path], ref: str, exclude: Sequence[str], blocks: Sequence[Path]) -> Iterator[Versions]:
    """Each network in these files and folders, then and now."""
    commit, disk = Commit(ref, paths[0]), Files()
    now: dict[Path, Blueprint | None] = {}
    then: dict[Path, Blueprint | None] = {}
    for path in paths:
        if not path.resolve().is_relative_to(commit.top):
            raise UsageError(Code.USAGE, f"{path} is outside the repository of {paths[0]}")
        if path.is_file() or commit.exists(path):
            now |= {path: open_file(path, disk, blocks)} if path.is_file() else {}
            then |= {path: open_file(path, commit, blocks)} if commit.exists(path) else {}
            continue
        inside = sorted(
            each.relative_to(path.resolve()) for each in commit.paths if each.is_relative_to(path.resolve())
        )
        if not inside and not path.is_dir():
            raise UsageError(Code.UNREADABLE, f"there is no {path}, here or in {ref}")
        now |= {each: open_if_network(each, disk, blocks) for each in (scan(path, exclude) if path.is_dir() else ())}
        for relative in (each for each in inside if is_candidate(PurePosixPath(each.as_posix()), path, exclude)):
            then[path / relative] = open_if_network(path / relative, commit, blocks)
    gone = {each for each in commit.paths if each.suffix.lower() in SUFFIXES and not each.exists()}
    for path, new in now.items():
        old, origin = then.pop(path, None), None
        if old and not new:  # a spec that was emptied or mangled is broken, not deleted
            new = open_file(path, disk, blocks)
        if new and not old and (origin := _renamed_from(path, gone, commit)):
            gone.remove(origin)
            then = {each: blueprint for each, blueprint in then.items() if commit.located(each) != origin}
            old = open_if_network(Path(os.path.relpath(origin)), commit, blocks)
        if old or new:
            yield Versions(old, new, bool(origin and old))
    yield from (Versions(old, None) for old in then.values() if old)


def _renamed_from(path: Path, gone: set[Path], commit: Commit) -> Path | None:
    """The most alike of the files that are gone, if half is the same. Git cannot tell for an untracked file."""

    def words(files: Files, path: Path) -> list[str]:
        try:
            return re.findall(r"\w+", files.read(path).text)[:3000]
        except SourceError:
            return []

    mine = words(Files(), path) if gone else []
    likeness = {
        each: SequenceMatcher(None, words(commit, each), mine, autojunk=False).ratio() for each in sorted(gone) if mine
    }
    return max((each for each in likeness if likeness[each] >= 0.5), key=likeness.__getitem__, default=None)
