"""Imports go one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT

# The packages that each one may import, along with all that those may.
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
    "api": ["commands"],
    "__init__": ["api"],
    "__main__": ["cli"],
}
FRAMEWORKS = ("torch", "onnx", "keras", "tensorflow", "numpy", "google", "ultralytics")
COPIED_INTO_GENERATED_CODE = ROOT / "cnncalc/convert/pytorch/helpers"  # read as text, and never imported
FILES = sorted((ROOT / "cnncalc").rglob("*.py"))
TEST_FILES = sorted((ROOT / "tests").rglob("*.py"))


def allowed_imports(package):
    allowed = {package}
    for lower in BELOW[package]:
        allowed |= allowed_imports(lower)
    return allowed


def imports_of(path):
    """Yields each name that a file imports, as the parts between its dots."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name.split(".")
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{module}.{alias.name}".split(".")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_imports(path):
    package = path.relative_to(ROOT).parts[1].removesuffix(".py")
    imports = list(imports_of(path))
    libraries = {parts[0] for parts in imports}
    packages = {parts[1] for parts in imports if parts[0] == "cnncalc"}
    assert packages <= allowed_imports(package) | {"__version__"}
    if package != "importers" and path.parent != COPIED_INTO_GENERATED_CODE:
        assert libraries.isdisjoint(FRAMEWORKS)
    if package != "cli":
        assert "typer" not in libraries


def test_commands_neither_print_nor_exit():
    for path in (ROOT / "cnncalc/commands").rglob("*.py"):
        names = {node.id for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Name)}
        assert names.isdisjoint({"print", "sys", "SystemExit"}), path


def test_no_reader_takes_a_shape_from_an_outcome():
    """`node.outcome.shape` records no size dependency, so a layer that is made from it would mislead a size search."""
    readers = [*(ROOT / "cnncalc/spec").rglob("*.py"), *(ROOT / "cnncalc/importers").rglob("*.py")]
    for path in readers:
        if path.parent == ROOT / "cnncalc/importers/operators":
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Attribute) and node.attr == "shape":
                assert not ast.unparse(node.value).endswith("outcome"), f"{path}:{node.lineno}"


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in FILES}


def modules_imported_by(path):
    """Yields the project's modules that a file imports, even inside a function or under TYPE_CHECKING."""
    for parts in imports_of(path):
        while parts and ".".join(parts) not in MODULES:
            parts.pop()  # a name inside a module
        if parts:
            yield ".".join(parts)


@pytest.mark.parametrize("package", sorted(path.parent.name for path in ROOT.glob("cnncalc/*/__init__.py")))
def test_no_modules_import_each_other_in_a_circle(package):
    """`prepare` raises a `CycleError` that lists the circle."""
    inside = {name: path for name, path in MODULES.items() if name.split(".")[1:2] == [package]}
    TopologicalSorter({name: set(modules_imported_by(path)) for name, path in inside.items()}).prepare()


def test_the_helpers_of_generated_code_are_never_imported():
    outside = [path for path in FILES if path.parent != COPIED_INTO_GENERATED_CODE]
    imported = {MODULES[name].parent for path in outside for name in modules_imported_by(path)}
    assert COPIED_INTO_GENERATED_CODE not in imported


def test_no_test_module_is_imported():
    """What tests share belongs in tests/support."""
    modules = {path.stem for path in TEST_FILES if path.match("test_*.py")} | {"conftest"}
    for path in TEST_FILES:
        for parts in imports_of(path):
            assert modules.isdisjoint(parts), f"{path} imports {'.'.join(parts)}"
