"""Git LFS, which commits a short pointer in place of a large file."""

import os
import re
from pathlib import Path

from ..core.diagnostics import Diagnostic
from .folders import unchecked_note
from .git import git

PULL_HINT = "run git lfs pull; actions/checkout needs lfs: true"

_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\n")
_LARGEST_POINTER = 1024  # bytes


def pointer_digest(content: bytes) -> str | None:
    """Gives the SHA-256 of the file that a pointer stands for. None if the content is no pointer."""
    pointer = _POINTER.match(content)
    return pointer[1].decode() if pointer else None


def pointer_digest_of_file(path: Path) -> str | None:
    """Gives `pointer_digest` of a file on the disk, which is still a pointer if it was never downloaded."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as stream:
        return pointer_digest(stream.read(_LARGEST_POINTER))


def pointer_note(path: Path) -> Diagnostic:
    return unchecked_note(path, "this file is in Git LFS and not downloaded, so it is not checked", PULL_HINT)


def local_copy(digest: str, repository: Path, working_file: Path) -> Path | None:
    """Finds the file that a pointer stands for: among those that LFS has fetched, or unchanged in the working tree."""
    from hashlib import file_digest  # few repositories use LFS

    git_folder = os.fsdecode(git(repository, "rev-parse", "--git-common-dir")).rstrip("\n")
    fetched = repository / git_folder / "lfs" / "objects" / digest[:2] / digest[2:4] / digest
    if fetched.is_file():
        return fetched
    if working_file.is_file():
        with working_file.open("rb") as stream:
            if file_digest(stream, "sha256").hexdigest() == digest:
                return working_file
    return None
