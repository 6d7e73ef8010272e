"""The files that git tracks, which are all that the next commit will have."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from ..core.codes import Code
from ..core.errors import UsageError
from .folders import FileTree, IsLeftOut
from .git import GitError, listed_files, repository_root


class TrackedFiles(FileTree):
    """The disk, on which a file of this repository can be read only if git tracks it."""

    def __init__(self) -> None:
        root = repository_root(Path())
        if root is None:
            raise UsageError(Code.USAGE, "--tracked needs a git repository, and this folder is in none")
        try:
            names = listed_files(root, "--cached") | listed_files(root, "--cached", "--recurse-submodules")
        except GitError as error:
            raise UsageError(Code.USAGE, error.message, error.hint) from None
        self._root = root
        self._names = names

    def open(self, path: Path) -> BinaryIO:
        if os.path.exists(path) and not self._is_tracked(path):
            raise FileNotFoundError(errno.ENOENT, "git does not track it, so the commit would lack it; run git add")
        return super().open(path)

    def entries(self, folder: Path, is_left_out: IsLeftOut) -> Iterable[PurePosixPath]:
        return [entry for entry in super().entries(folder, is_left_out) if self._has_entry(folder / entry)]

    def _is_tracked(self, path: Path) -> bool:
        """Whether git tracks a file, and each link on the way to it."""
        links = [part for part in (path, *path.parents) if os.path.islink(part)]
        return all(map(self._has_entry, [self.resolve(path), *links]))

    def _has_entry(self, path: Path) -> bool:
        """Whether git tracks a file or a link itself. What is outside the repository is no matter for its commits."""
        location = self.resolve(path.parent) / path.name
        if not location.is_relative_to(self._root):
            return True
        return location.relative_to(self._root).as_posix() in self._names
