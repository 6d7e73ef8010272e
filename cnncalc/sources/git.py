"""Reads files as they were at a git commit."""

import errno
import io
import os
import subprocess
from pathlib import Path
from typing import BinaryIO

from ..core.codes import Code
from ..core.errors import UsageError
from ..core.files import Files
from ..core.messages import quoted
from ..core.spans import SourceFile


class CommitFiles(Files):
    """The files of one commit, by their paths in the working tree. One outside the repository is read from the disk."""

    def __init__(self, ref: str, path_in_repository: Path) -> None:
        self.ref = ref
        self.root = _repository_root(path_in_repository)
        self._commit_id = _commit_id(self.root, ref)
        names = os.fsdecode(_git(self.root, "ls-tree", "-r", "-z", "--name-only", self._commit_id))
        self.paths = {self.root / name for name in names.split("\0") if name}  # absolute

    def exists(self, path: Path) -> bool:
        absolute = absolute_path(path)
        if not absolute.is_relative_to(self.root):
            return super().exists(path)
        return absolute in self.paths

    def open(self, path: Path) -> BinaryIO:
        absolute = absolute_path(path)
        if not absolute.is_relative_to(self.root):
            return super().open(path)
        query = f"{self._commit_id}:{absolute.relative_to(self.root).as_posix()}\n"
        answer = _git(self.root, "cat-file", "--batch", "--follow-symlinks", stdin=os.fsencode(query))
        header, _, content = answer.partition(b"\n")
        if b" blob " not in header:
            raise FileNotFoundError(errno.ENOENT, f"it is not in {self.ref}")
        return io.BytesIO(content.removesuffix(b"\n"))  # git ends each answer with one

    def read(self, path: Path, name: str | None = None) -> SourceFile:
        return super().read(path, name or f"{self.ref}:{path}")


def absolute_path(path: Path) -> Path:
    """Resolves a file's folder. The file itself may be a link, which the commit may have had pointing elsewhere."""
    return path.parent.resolve() / path.name


def _repository_root(path: Path) -> Path:
    folder = path.resolve()
    while not folder.is_dir():  # the path may be a file, or have been deleted
        folder = folder.parent
    root = _git(folder, "rev-parse", "--show-toplevel")
    if not root:
        hint = "--against needs one; diff OLD NEW does not"
        raise UsageError(Code.USAGE, f"{path} is not in a git repository", hint)
    return Path(os.fsdecode(root).rstrip("\n")).resolve()


def _commit_id(root: Path, ref: str) -> str:
    answer = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not answer:
        hint = "in CI, fetch it first: actions/checkout needs fetch-depth: 0"
        raise UsageError(Code.USAGE, f"git knows no commit {quoted(ref)}", hint)
    return answer.decode().strip()


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Runs git and returns its output, which is empty if it fails."""
    try:
        return subprocess.run(["git", *arguments], cwd=folder, input=stdin, capture_output=True).stdout
    except OSError:
        raise UsageError(Code.USAGE, "--against needs git, which is not on PATH") from None
