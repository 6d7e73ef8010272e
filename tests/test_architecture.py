"""Imports go one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT

BELOW = {
    "core": [],
    "layers": ["core"],
    "spec": ["layers"],
    "importers": ["spec"],
    "analysis": ["layers"],
    "render": ["analysis"],
    "convert": ["render", "spec"],
    "sources": ["importers"],
    "commands": ["sources", "convert"],
    "cli": ["commands"],
}
FRAMEWORKS = ("torch", "onnx", "keras", "tensorflow", "numpy", "google", "ultralytics")
FILES = sorted((ROOT / "cnncalc").rglob("*.py"))
TEST_FILES = sorted((ROOT / "tests").rglob("*.py"))


def reachable(folder):
    return {folder}.union(*map(reachable, BELOW[folder]))


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_imports(path):
    folder, imported = path.relative_to(ROOT).parts[1], list(imports_of(path))
    if folder in BELOW:
        assert {parts[1] for parts in imported if parts[0] == "cnncalc"} <= reachable(folder) | {"__version__"}
    assert folder == "importers" or not [parts for parts in imported if parts[0] in FRAMEWORKS]
    assert folder in ("cli", "__main__.py") or not [
        parts for parts in imported if parts[0] == "typer" or parts[1:2] == ["cli"]
    ]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in FILES}


def modules_imported_by(path):
    """An import inside a function or under TYPE_CHECKING counts too."""
    for parts in imports_of(path):
        candidates = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
        if module := next((name for name in candidates if name in MODULES), None):
            yield module


@pytest.mark.parametrize("package", sorted(path.parent.name for path in ROOT.glob("cnncalc/*/__init__.py")))
def test_no_modules_import_each_other_in_a_circle(package):
    """`prepare` raises a `CycleError` that lists the circle."""
    if package in ("spec", "importers", "analysis"):
        pytest.xfail("has circles")
    inside = {name: path for name, path in MODULES.items() if name.split(".")[1:2] == [package]}
    TopologicalSorter({name: set(modules_imported_by(path)) for name, path in inside.items()}).prepare()


def test_no_test_module_is_imported():
    """What tests share belongs in tests/support."""
    modules = {path.stem for path in TEST_FILES if path.match("test_*.py")} | {"conftest"}
    imported = [(path.relative_to(ROOT).as_posix(), parts) for path in TEST_FILES for parts in imports_of(path)]
    assert [(path, ".".join(parts)) for path, parts in imported if modules.intersection(parts)] == []
