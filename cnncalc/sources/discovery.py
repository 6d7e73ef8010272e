"""Finds the networks in folders, and tells them from other YAML."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.files import Files
from ..core.messages import nearest
from ..importers import FORMATS, ModelFile
from ..spec.blueprint import SpecBlueprint
from ..spec.compiling.spec_file import SPEC_KEYS
from ..spec.layer_types.spellings import find_spelling
from ..spec.parsing.document import parse_yaml
from ..spec.parsing.items import Item, ListItem, MappingItem, Scalar
from .opening import SPEC_SUFFIXES, BrokenBlueprint, open_file

SUFFIXES = (*SPEC_SUFFIXES, *(suffix for format in FORMATS if format.signature for suffix in format.suffixes))
# Everyday words that are layer types too, and so prove nothing.
_EVERYDAY = "add local select scale slice identity cat tokens concat linear crop pad exp".split()


def is_candidate(relative: PurePosixPath, folder: Path, exclude: Sequence[str]) -> bool:
    """`relative` is from `folder`. A pattern may match any name on the way, or the path from there or from here."""
    if relative.suffix.lower() not in SUFFIXES or any(part.startswith(".") for part in relative.parts[:-1]):
        return False
    ways = [relative, *relative.parents][:-1] if exclude else []
    names = [name for way in ways for name in (way.name, str(way), (folder / way).as_posix())]
    return not any(
        fnmatch(name, PurePosixPath(pattern).as_posix().removeprefix("**/")) for pattern in exclude for name in names
    )


def scan(folder: Path, exclude: Sequence[str]) -> list[Path]:
    return sorted(
        folder / relative
        for relative in _listing(folder)
        if is_candidate(relative, folder, exclude) and not _is_special(folder / relative)
    )


def _is_special(path: Path) -> bool:
    """Deleted but still in git's index, or a pipe that would never end. A dangling link is kept, to be reported."""
    return not path.is_file() and (path.exists() or not path.is_symlink())


def _listing(folder: Path) -> Iterator[PurePosixPath]:
    if names := _known_to_git(folder):
        for name in map(PurePosixPath, names):
            is_repository = not name.name.startswith(".") and os.path.exists(f"{folder}/{name}/.git")
            yield from (name / inner for inner in _listing(folder / name)) if is_repository else [name]
        return

    def refuse(error: OSError) -> None:
        raise UsageError(Code.UNREADABLE, f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (PurePosixPath(Path(parent, name).relative_to(folder).as_posix()) for name in files)


def _known_to_git(folder: Path) -> set[str]:
    """Empty outside a repository, and for a folder that is itself ignored: naming it is asking for it."""
    try:
        listed = subprocess.run(
            ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=folder, capture_output=True
        )
        names = set(os.fsdecode(listed.stdout).split("\0")) - {"", "./"}
        if names or listed.returncode:
            return names
        ignored = subprocess.run(["git", "check-ignore", "-q", "."], cwd=folder, capture_output=True).returncode == 0
        return set() if ignored else {".git"}
    except OSError:
        return set()


def open_if_network(path: Path, files: Files, blocks: Sequence[Path] = ()) -> Blueprint | None:
    """None only for a file that is clearly something else. YAML that does not parse is not clearly anything."""
    suffix, text = path.suffix.lower(), None
    try:
        source = files.read(path)
        text = source.text
        if format := next((each for each in FORMATS if each.recognises(text)), None):
            return format.read(ModelFile(path, files, tuple(blocks)))
        if suffix not in SPEC_SUFFIXES or (suffix == ".json" and not re.search(r'"(?i:layers?|blocks|input)"', text)):
            return None
        complaints: list[SourceError] = []
        root = parse_yaml(source, complaints.append)
        later_spec = complaints and re.search(r"^layers:", text, re.MULTILINE)
        return SpecBlueprint(root, path, files, complaints) if later_spec or _is_spec(root) else None
    except UsageError:
        raise
    except SourceError as fault:
        if suffix == ".json" and fault.code == Code.LIMIT and '"layers"' not in (text or ""):
            return None  # a data set
        if suffix not in SPEC_SUFFIXES:
            return open_file(path, files, blocks)
        if not re.search(r"\blayers\b", text or ""):
            fault.hint = "; ".join(filter(None, (fault.hint, "if the file is no network, leave it out with --exclude")))
        return BrokenBlueprint(str(path), fault, [path])


def _is_spec(root: Item) -> bool:
    if isinstance(root, Scalar):
        return re.search(r"\blayers\s*[:：]", root.text) is not None
    if isinstance(root, ListItem):
        return _has_layer(root)
    values = {key.text.lower(): value for key, value in root.pairs}
    if {"format", "diagnostics"} <= values.keys():  # one of our reports
        return False
    meant = {key: key if key in SPEC_KEYS else next(iter(nearest(key, SPEC_KEYS)), None) for key in list(values)[:40]}
    steps = [value for key, value in values.items() if meant.get(key) in ("layers", "blocks")]
    if any(_has_layer(value) for value in steps) or ("input" in values and any(map(_has_layer, values.values()))):
        return True
    if {"input", "inputs"}.isdisjoint(meant.values()):
        return all(meant.values()) and any(map(_could_be_steps, steps))
    mostly_ours = 3 * sum(map(bool, meant.values())) >= 2 * len(meant)
    has_shape = isinstance(shape := values.get("input"), ListItem) or (
        isinstance(shape, Scalar) and shape.text[:1].isdigit()
    )
    return mostly_ours and (
        has_shape or any(map(_could_be_steps, steps)) or bool(steps and values.keys() & {"input", "inputs"})
    )


def _could_be_steps(item: Item) -> bool:
    if isinstance(item, MappingItem):
        return any(isinstance(body, ListItem) for _, body in item.pairs)
    return isinstance(item, ListItem) and not any(
        isinstance(each, Scalar) and each.text.isdigit() for each in item.items
    )


def _has_layer(item: Item) -> bool:
    """In a list of steps, or in a mapping of such lists."""
    if isinstance(item, MappingItem):
        return any(_has_layer(body) for _, body in item.pairs if isinstance(body, ListItem))
    for step in item.items[:200] if isinstance(item, ListItem) else ():
        words: list[Item] = [step]
        if isinstance(step, MappingItem):
            words = [
                value if key.text == "type" else key
                for key, value in step.pairs
                if key.text == "type" or len(step.pairs) == 1
            ]
        if any(isinstance(word, Scalar) and word.text not in _EVERYDAY and find_spelling(word.text) for word in words):
            return True
    return False
