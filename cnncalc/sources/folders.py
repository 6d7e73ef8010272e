"""Lists the files in a folder that may be networks."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ..core.codes import Code
from ..core.errors import UsageError
from ..importers import FORMATS
from .opening import SPEC_SUFFIXES

_TEXT_FORMATS = [format for format in FORMATS if format.signature]
CANDIDATE_SUFFIXES = frozenset(SPEC_SUFFIXES).union(*[format.suffixes for format in _TEXT_FORMATS])


def candidate_files(folder: Path, exclude: Sequence[str]) -> list[Path]:
    """Lists the text files that may be networks, but for those that are hidden, excluded or ignored by git."""
    paths = [folder / relative for relative in _list_files(folder) if is_candidate(relative, folder, exclude)]
    return sorted(path for path in paths if _is_worth_opening(path))


def is_candidate(relative: PurePosixPath, folder: Path, exclude: Sequence[str]) -> bool:
    """Whether a file may be a network, going by its path from `folder` alone."""
    if relative.suffix.lower() not in CANDIDATE_SUFFIXES:
        return False
    if any(name.startswith(".") for name in relative.parent.parts):
        return False
    return not any(_matches(pattern, relative, folder) for pattern in exclude)


def _matches(pattern: str, relative: PurePosixPath, folder: Path) -> bool:
    """Whether a pattern matches a file or a folder above it: its name, or its path from `folder` or from here."""
    pattern = PurePosixPath(pattern).as_posix().removeprefix("**/")
    for path in (relative, *relative.parents[:-1]):
        spellings = (path.name, str(path), (folder / path).as_posix())
        if any(fnmatch(spelling, pattern) for spelling in spellings):
            return True
    return False


def _is_worth_opening(path: Path) -> bool:
    """False for a pipe, which might never end, and for a deleted file that git still lists."""
    is_broken_link = path.is_symlink() and not path.exists()  # opening it reports it
    return path.is_file() or is_broken_link


def _list_files(folder: Path) -> Iterator[PurePosixPath]:
    """Lists all files under a folder, as paths from it."""
    entries = _entries_known_to_git(folder)
    if entries is None:
        yield from _walk(folder)
        return
    for entry in map(PurePosixPath, entries):
        # Git lists a repository inside another as one entry.
        if not entry.name.startswith(".") and os.path.exists(f"{folder}/{entry}/.git"):
            yield from (entry / inner for inner in _list_files(folder / entry))
        else:
            yield entry


def _entries_known_to_git(folder: Path) -> set[str] | None:
    """Lists what git does not ignore. None without git, outside a repository, and in a folder that is itself ignored.

    A user who names an ignored folder wants it checked.
    """
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        listing = subprocess.run(command, cwd=folder, capture_output=True)
    except OSError:
        return None
    entries = set(os.fsdecode(listing.stdout).split("\0")) - {"", "./"}
    if entries:
        return entries
    if listing.returncode != 0 or _is_ignored_by_git(folder):
        return None
    return set()


def _is_ignored_by_git(folder: Path) -> bool:
    return subprocess.run(["git", "check-ignore", "-q", "."], cwd=folder, capture_output=True).returncode == 0


def _walk(folder: Path) -> Iterator[PurePosixPath]:
    for parent, subfolders, names in os.walk(folder, onerror=_raise_unreadable):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            yield PurePosixPath(Path(parent, name).relative_to(folder).as_posix())


def _raise_unreadable(error: OSError) -> None:
    raise UsageError(Code.UNREADABLE, f"cannot read {error.filename}: {error.strerror}")
