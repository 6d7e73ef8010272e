"""Finds a path's git repository, and runs git in it."""

import os
import subprocess
from pathlib import Path

# Git sets these for a hook. They describe the folder that the hook starts in, and mislead git in any other.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitError(Exception):
    """Git cannot give what it is asked for.

    It is not a `SourceError`, so that a spec whose include cannot be fetched is never taken for a broken spec.
    """

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def repository_root(path: Path) -> Path | None:
    """Finds the top folder of the innermost repository that holds a path, which need not exist."""
    real_path = Path(os.path.realpath(path))
    for folder in (real_path, *real_path.parents):
        if is_repository(folder):
            return folder
    # A repository may also keep its history elsewhere, and be known by these variables alone.
    if "GIT_DIR" in os.environ:
        work_tree = Path(os.path.realpath(os.environ.get("GIT_WORK_TREE", ".")))
        if real_path.is_relative_to(work_tree):
            return work_tree
    return None


def is_repository(folder: Path) -> bool:
    """Whether a folder is the top of a repository, of a linked worktree, or of a submodule that is checked out."""
    return os.path.exists(folder / ".git")


def git(folder: Path, *arguments: str) -> bytes:
    """Runs git in a folder, and returns its output. If it fails, the `GitError` has git's own reason."""
    process = _run(folder, arguments)
    if process.returncode != 0:
        reason = " ".join(process.stderr.decode(errors="replace").split())
        raise GitError(f"git {arguments[0]} failed: {reason.removeprefix('fatal: ')}")
    return process.stdout


def git_succeeds(folder: Path, *arguments: str) -> bool:
    return _run(folder, arguments).returncode == 0


def listed_files(folder: Path, *options: str) -> set[str]:
    """Gives what `git ls-files` lists with some options, as paths from a folder."""
    listing = os.fsdecode(git(folder, "ls-files", "-z", *options))
    return set(listing.split("\0")) - {"", "./"}


def is_ignored(path: Path) -> bool:
    """Whether git ignores a file or a folder."""
    real_path = Path(os.path.realpath(path))
    return git_succeeds(real_path.parent, "check-ignore", "-q", "--", f"./{real_path.name}")


def _run(folder: Path, arguments: tuple[str, ...]) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=_environment(folder), stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise GitError(f"cannot run git in {folder}: {error.strerror}", "is git on PATH?") from None


def _environment(folder: Path) -> dict[str, str]:
    """Makes the environment in which git finds the repository that holds a folder."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    root = repository_root(folder)
    if root is None:
        return environment
    if not is_repository(root):
        environment["GIT_DIR"] = os.path.abspath(os.environ["GIT_DIR"])
        environment["GIT_WORK_TREE"] = str(root)
    # `git commit --all` and `git commit FILE` stage their changes in an index of their own.
    if "GIT_INDEX_FILE" in os.environ and root == repository_root(Path()):
        environment["GIT_INDEX_FILE"] = str(root / os.environ["GIT_INDEX_FILE"])
    return environment
