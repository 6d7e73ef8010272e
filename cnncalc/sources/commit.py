"""Reads files as they were at a git commit."""

import errno
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from ..core.messages import quoted
from .folders import FileTree, IsLeftOut
from .git import GitError, git, git_succeeds, is_repository, listed_files
from .lfs import local_copy, pointer_digest

# The modes that git gives to whatever is not a plain file.
_FOLDER = "040000"
_LINK = "120000"
_SUBMODULE = "160000"
_MOST_LINKS = 40  # on the way to one file; more must be a circle


class _TreeEntry(NamedTuple):
    """A file, folder, link or submodule of a commit."""

    mode: str
    object_id: str
    repository: Path  # that has the object
    name: str  # its path in that repository


class CommitFiles(FileTree):
    """The files of one commit and of its submodules, by their paths in the working tree.

    Links lead where they led at the commit. What is outside the repository is read from the disk.
    """

    def __init__(self, ref: str, root: Path) -> None:
        self.ref = ref
        self.root = root
        self._entries: dict[Path, _TreeEntry] = {}  # by absolute path
        self._real_folders: dict[Path, Path] = {}  # what `resolve` has found, since files share their folders
        self._add_commit(_commit_id(root, ref), root, root)

    def file_paths(self) -> list[Path]:
        """Lists the plain files by absolute path, without those of submodules that nothing has been read from."""
        return [path for path, entry in self._entries.items() if entry.mode not in (_FOLDER, _LINK, _SUBMODULE)]

    def is_outside(self, path: Path) -> bool:
        return not self.resolve(path).is_relative_to(self.root)

    def resolve(self, path: Path) -> Path:
        folder = path.parent
        if folder not in self._real_folders:
            self._real_folders[folder] = self._follow(Path(), folder.absolute().parts)
        return self._follow(self._real_folders[folder], [path.name])

    def exists(self, path: Path) -> bool:
        real_path = self.resolve(path)
        if real_path in self._entries:
            return self._entries[real_path].mode not in (_FOLDER, _LINK)
        return not real_path.is_relative_to(self.root) and super().exists(real_path)

    def is_folder(self, path: Path) -> bool:
        real_path = self.resolve(path)
        if real_path in self._entries:
            return self._entries[real_path].mode == _FOLDER
        return not real_path.is_relative_to(self.root) and super().is_folder(real_path)

    def is_broken_link(self, path: Path) -> bool:
        return False  # one that was broken then is simply not there

    def entries(self, folder: Path, is_left_out: IsLeftOut) -> Iterable[PurePosixPath]:
        real_folder = self.resolve(folder)
        if not real_folder.is_relative_to(self.root):
            return super().entries(real_folder, is_left_out)
        prefix = os.path.join(real_folder, "")
        paths = [str(path) for path, entry in self._entries.items() if entry.mode != _FOLDER]
        inside = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
        return [PurePosixPath(path.replace(os.sep, "/")) for path in inside]

    def open(self, path: Path) -> BinaryIO:
        real_path = self.resolve(path)
        if not real_path.is_relative_to(self.root):
            return super().open(real_path)
        if not self.exists(real_path):
            raise FileNotFoundError(errno.ENOENT, f"it is not in {self.ref}")
        entry = self._entries[real_path]
        # The filters give the file as a checkout would: fetched from Git LFS, or decrypted.
        content = git(entry.repository, "cat-file", "--filters", f"--path={entry.name}", entry.object_id)
        digest = pointer_digest(content)
        if digest is None:
            return io.BytesIO(content)
        copy = local_copy(digest, entry.repository, real_path)
        if copy is None:
            message = f"{self.shown_name(path)} is in Git LFS, and has not been fetched"
            raise GitError(message, f"run git lfs fetch origin {self.ref}")
        return copy.open("rb")

    def shown_name(self, path: Path) -> str:
        return f"{self.ref}:{path}"

    def lfs_digest(self, path: Path) -> str | None:
        """Gives the SHA-256 of a file that the commit keeps in Git LFS, without fetching it."""
        entry = self._entries.get(self.resolve(path))
        if entry is None or entry.mode == _FOLDER:
            return None
        return pointer_digest(git(entry.repository, "cat-file", "blob", entry.object_id))

    def _add_commit(self, commit_id: str, repository: Path, folder: Path) -> None:
        """Adds the entries of a repository's commit, which was checked out in `folder`."""
        self._entries[folder] = _TreeEntry(_FOLDER, commit_id, repository, "")
        listing = os.fsdecode(git(repository, "ls-tree", "-r", "-t", "-z", commit_id))
        for line in filter(None, listing.split("\0")):
            details, _, name = line.partition("\t")
            mode, _, object_id = details.split()
            self._entries[folder / name] = _TreeEntry(mode, object_id, repository, name)

    def _follow(self, start: Path, steps: Sequence[str]) -> Path:
        """Goes from a real folder through the parts of a path, and through each link and submodule on the way."""
        resolved = start
        names = list(reversed(steps))
        links_followed = 0
        while names:
            name = names.pop()
            child = resolved.parent if name == ".." else resolved / name
            target = self._link_target(child)
            if target and links_followed < _MOST_LINKS:
                names += reversed(Path(target).parts)
                links_followed += 1
            else:
                resolved = child
                self._open_if_submodule(child)
        return resolved

    def _link_target(self, path: Path) -> str | None:
        entry = self._entries.get(path)
        if entry and entry.mode == _LINK:
            return os.fsdecode(git(entry.repository, "cat-file", "blob", entry.object_id))
        if entry is None and os.path.islink(path) and not path.is_relative_to(self.root):
            return os.readlink(path)
        return None

    def _open_if_submodule(self, path: Path) -> None:
        """Adds a submodule's entries. One that is deleted or not checked out is an empty folder."""
        entry = self._entries.get(path)
        if entry is None or entry.mode != _SUBMODULE:
            return
        checkouts = [path] if is_repository(path) else _checked_out_submodules(entry.repository)  # it may have moved
        for checkout in checkouts:
            if git_succeeds(checkout, "cat-file", "-e", entry.object_id):
                self._add_commit(entry.object_id, checkout, path)
                return
        if is_repository(path):
            name = os.path.relpath(path)
            message = f"the submodule {name} lacks the commit that it had at {self.ref}"
            raise GitError(message, f"run git -C {name} fetch origin {entry.object_id}")
        self._entries[path] = entry._replace(mode=_FOLDER)


def _commit_id(root: Path, ref: str) -> str:
    git(root, "rev-parse", "--git-dir")  # which gives git's reason if it refuses the repository
    try:
        answer = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitError:
        hint = "in CI, fetch it first: actions/checkout needs fetch-depth: 0"
        raise GitError(f"git knows no commit {quoted(ref)}", hint) from None
    return answer.decode().strip()


def _checked_out_submodules(repository: Path) -> list[Path]:
    lines = listed_files(repository, "--stage")
    folders = [repository / line.partition("\t")[2] for line in lines if line.startswith(_SUBMODULE)]
    return sorted(filter(is_repository, folders))
