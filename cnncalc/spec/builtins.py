"""The specs that ship with cnncalc."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
PREFIX = "built-in:"


def builtin_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def builtin_path(name: str) -> Path | None:
    path = FOLDER / f"{name.lower()}.yaml"
    return path if name.replace("_", "").isalnum() and len(name) < 100 and path.is_file() else None
