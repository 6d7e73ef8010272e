"""Finds the specs that ship with cnncalc."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
PREFIX = "built-in:"  # of a built-in's name, where a report would show a path

_LONGEST_NAME = 99


def builtin_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def builtin_path(name: str) -> Path | None:
    """Finds the file of a built-in, if there is one of that name."""
    if not name.replace("_", "").isalnum() or len(name) > _LONGEST_NAME:
        return None
    path = FOLDER / f"{name.lower()}.yaml"
    return path if path.is_file() else None
