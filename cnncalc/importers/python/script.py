"""A script or notebook with the files that it imports, parsed once."""

import ast
import os
import re
from importlib.util import find_spec
from pathlib import Path

from ...core.files import Files
from ...core.spans import SourceFile
from .evaluator import limits
from .framework import Framework
from .frameworks import KERAS_MODEL_PACKAGES, framework_for
from .parsing import CodeBlock, parse_file

PACKAGE_FILE = "__init__.py"
_IMPORT = re.compile(r"(?:from|import) +(\w+)")
_IMPORTED_PACKAGE = r"(?m)^ *(?:from|import) +(\w+)"  # without what is imported from one
_PACKAGE_AND_MEMBER = re.compile(r"(?:from|import) +(\w+)(?:\.| +import +)(\w+)")


class Script:
    """The parsed code of a file, and of those that it has imported so far."""

    def __init__(self, path: Path, files: Files) -> None:
        self.path = path
        self.files = files
        self.file = self._read()
        self.name = self.file.name
        self.blocks = self._parse()
        self.has_main_guard = "__name__" in self.file.text and path.suffix == ".py"
        self.imported: dict[Path, list[CodeBlock]] = {}
        roots = [path.parent, self._folder_above_packages(), Path(), *roots_named_by_imports(path, self.file, files)]
        self.import_roots = list(dict.fromkeys(roots))
        self.package_roots: dict[str, Path] = {}  # the folder above each installed package that is read too

    def _read(self) -> SourceFile:
        return self.files.read(self.path)

    def _parse(self) -> list[CodeBlock]:
        return parse_file(self.file, self.path, is_shared=True)

    def _folder_above_packages(self) -> Path:
        folder = self.path.parent
        for _ in range(limits.PACKAGE_DEPTH - 1):
            if not self.files.exists(folder / PACKAGE_FILE):
                break
            folder /= os.pardir
        return normalized(folder)

    @property
    def paths(self) -> list[Path]:
        return [self.path, *self.imported]

    def parse_import(self, path: Path) -> list[CodeBlock]:
        if path not in self.imported:
            self.imported[path] = parse_file(self.files.read(path), path, is_shared=True)
        return self.imported[path]

    def imported_frameworks(self) -> list[type[Framework]]:
        """Lists the frameworks that the file's own text imports, without evaluating it."""
        frameworks = [framework for framework in map(framework_for, sorted(self._imported_libraries())) if framework]
        keras = framework_for("keras") if not frameworks and self._imports_keras_models() else None
        return [keras] if keras else frameworks

    def _imports_keras_models(self) -> bool:
        """Whether the file imports a package of Keras models, and no module of the project's by such a name."""
        names = {name for block in self.blocks for name in re.findall(_IMPORTED_PACKAGE, block.file.text)}
        return not all(map(self._is_own_module, names & KERAS_MODEL_PACKAGES))

    def _is_own_module(self, name: str) -> bool:
        roots = self.import_roots
        return any(self.files.exists(root / f"{name}.py") or self.files.is_folder(root / name) for root in roots)

    def _imported_libraries(self) -> set[str]:
        return {name for block in self.blocks for name in _IMPORT.findall(block.file.text)}


class ImportedName(Script):
    """Stands for `package.module:name`: a script in the current folder that only imports that name."""

    def __init__(self, module_name: str, name: str, files: Files) -> None:
        self._text = f"{module_name}:{name}"
        self._library = module_name.partition(".")[0]
        super().__init__(Path(self._text), files)
        # The statement has no line, so that errors are shown in the package's code.
        statement = ast.ImportFrom(module_name, [ast.alias(name)], 0, lineno=0, col_offset=0)
        self.blocks = [CodeBlock(self.file, [statement])]
        self.import_roots = [Path()]
        self.is_found = self._find_library()

    def _read(self) -> SourceFile:
        return SourceFile(self._text)

    def _find_library(self) -> bool:
        if os.path.isdir(self._library) or os.path.isfile(f"{self._library}.py"):
            return True
        try:
            spec = find_spec(self._library)  # which imports nothing, for a name without dots
        except (ImportError, ValueError):
            return False
        if spec is None or not spec.origin or not spec.origin.endswith(".py"):
            return False
        file = Path(spec.origin)
        self.package_roots[self._library] = file.parents[1] if file.name == PACKAGE_FILE else file.parent
        return True

    @property
    def paths(self) -> list[Path]:
        return list(self.imported)

    def _imported_libraries(self) -> set[str]:
        return {self._library}


def roots_named_by_imports(path: Path, file: SourceFile, files: Files) -> list[Path]:
    """Lists the folders from which a file's imports reach back into its own folders, which need no `__init__.py`.

    `nets/unet.py` with `from nets.blocks import Block` shows that it is run from the folder above `nets`.
    """
    imports = set(_PACKAGE_AND_MEMBER.findall(file.text))
    roots = []
    folder = path.parent
    for ancestor in Path(os.path.abspath(path)).parents[: limits.PACKAGE_DEPTH]:
        members = [member for package, member in imports if package == ancestor.name]
        above = normalized(folder / os.pardir)
        if any(files.exists(folder / f"{member}.py") or files.is_folder(folder / member) for member in members):
            roots.append(above)
        folder = above
    return roots


def normalized(path: Path) -> Path:
    """Removes `..` from a path where it can, so that one file has one path."""
    return Path(os.path.normpath(path))
