"""Gives the modules that evaluated code imports: tables, the project's files, and the source of some packages."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from ...core.errors import SourceError
from .evaluator import limits
from .evaluator.library.paths import path_text
from .evaluator.library.standard import DATA_LIBRARIES, standard_module
from .evaluator.runtime import Runtime
from .evaluator.values import MISSING, Module, Unknown, Value
from .framework import Framework
from .frameworks import KERAS_MODEL_PACKAGES, framework_for
from .parsing import CodeBlock, files_written_by, parse_written_file
from .script import PACKAGE_FILE, Script, normalized


class ModuleImporter:
    """The modules of one evaluation. Each is made or evaluated once."""

    def __init__(self, script: Script, runtime: Runtime, run_file: Callable[[Module, list[CodeBlock]], None]) -> None:
        self.frameworks: dict[type[Framework], Framework] = {}
        self._script = script
        self._runtime = runtime
        self._run_file = run_file
        self._libraries: dict[str, Value] = {}
        self._installed_names: set[str] = set()
        self._files: dict[Path, Module] = {}
        self._folders: dict[Module, Path] = {}
        # A notebook's `%%writefile` replaces any file of that name.
        self._written = {
            normalized(script.path.parent / name): cells for name, cells in files_written_by(script.blocks).items()
        }
        runtime.process.working_folder = os.path.abspath(script.path.parent)
        runtime.process.search_path += map(os.path.abspath, script.import_roots)

    def new_main_module(self, as_main: bool) -> Module:
        path = self._script.path
        module = self._new_file_module("__main__" if as_main else path.stem, path)
        if as_main:
            del self._files[path]  # importing it would evaluate it again
        return module

    def import_module(self, name: str, level: int, importer: Module) -> Value:
        """Gives a module, or an unknown value. `level` counts the dots of a relative import."""
        if level and importer.name in self._installed_names:  # its relative imports may lead to tables
            module = self._import_absolute(self._absolute_name(name, level, importer))
        elif level:
            folder = normalized(self._folders[importer].joinpath(*[".."] * (level - 1)))
            module = self._import_from(folder, name) if name else self._load(folder.name, folder)
        else:
            module = self._import_absolute(name)
        if module is not MISSING:
            return module
        self._runtime.passed_over += 1
        is_data = name.partition(".")[0] in DATA_LIBRARIES and not level
        return self._runtime.unknown(f"cnncalc does not read the module {name}", is_data=is_data).but(path=name)

    def _absolute_name(self, name: str, level: int, importer: Module) -> str:
        parts = importer.name.split(".")
        if self._folders[importer].name == parts[-1]:  # it is a package's own file
            level -= 1
        return ".".join(filter(None, [*parts[: len(parts) - level], name]))

    def _import_absolute(self, name: str) -> Value:
        library = name.partition(".")[0]
        if (
            framework_for(library)
            or library in DATA_LIBRARIES
            or library in sys.stdlib_module_names
            or name == "six.moves"
        ):
            module = self._library(name)
            if module is MISSING and "." in name:
                parent, _, member = name.rpartition(".")
                package = self._import_absolute(parent)
                return MISSING if package is MISSING else self._runtime.get_attribute(package, member)
            return module
        module = self._import_from_project(name)
        if module is MISSING and library in KERAS_MODEL_PACKAGES:
            return self._import_model_package(library, name)
        return module

    def _import_model_package(self, library: str, name: str) -> Value:
        """Imports from the installed source of a package of Keras models, as if it were the project's."""
        for folder in map(Path, filter(None, sys.path)):
            if not self._script.files.exists(folder / library / PACKAGE_FILE):
                continue
            is_new = folder / library / PACKAGE_FILE not in self._files
            package = self._load(library, folder / library)
            framework = self._framework("keras")
            if is_new and framework and isinstance(package, Module):
                package.attributes.update(framework.replaced_members(library))
            return self._import_from(folder, name)
        self._runtime.passed_over += 1
        return self._runtime.unknown(f"{library} is read from its source, which is not installed")

    def _import_from_project(self, name: str) -> Value:
        """Imports from the first folder of `sys.path` that has a module, unless it is unknown which that is."""
        search_path = self._runtime.process.system_attributes.get("path", self._runtime.process.search_path)
        is_certain = isinstance(self._runtime.changes.current(search_path), list)
        entries = search_path if isinstance(search_path, list) else self._runtime.process.search_path
        folders = list(dict.fromkeys(map(self._folder_for, entries)))
        package_root = self._script.package_roots.get(name.partition(".")[0])
        if package_root:
            folders.append(package_root)
        holders = [folder for folder in folders if folder and self._has_module(folder, name)]
        if not holders:
            return MISSING
        if None in folders[: folders.index(holders[0])] or (len(holders) > 1 and not is_certain):
            self._runtime.passed_over += 1
            return self._runtime.unknown(f"which file {name} is depends on a change to sys.path that is not known")
        return self._import_from(holders[0], name)

    def _folder_for(self, entry: Value) -> Path | None:
        """Gives the folder for an entry of `sys.path`, as a relative path if the script's is one. None if unknown."""
        text = path_text(entry)
        if text is None or "\0" in text:
            return None
        folder = os.path.join(self._runtime.process.working_folder, text)
        return normalized(Path(folder)) if self._script.path.is_absolute() else Path(os.path.relpath(folder))

    def _has_module(self, folder: Path, name: str) -> bool:
        stem = folder.joinpath(*name.split("."))
        return self._exists(stem.parent / f"{stem.name}.py") or self._is_folder(stem)

    def _exists(self, path: Path) -> bool:
        return path in self._written or self._script.files.exists(path)

    def _is_folder(self, path: Path) -> bool:
        return any(path in written.parents for written in self._written) or self._script.files.is_folder(path)

    def _library(self, name: str) -> Value:
        """Gives a table's module or an installed package's source, or MISSING."""
        if name not in self._libraries:
            framework = self._framework(name.partition(".")[0])
            module = framework.module(name) if framework else standard_module(self._runtime, name)
            if module is not None:
                # Each member is made once, so that `F.relu is F.relu`.
                module.find_member = cache(partial(self._library_member, name, module.find_member))
                self._libraries[name] = module
            elif framework and any(f"{name}.".startswith(f"{package}.") for package in framework.source_packages):
                self._libraries[name] = self._import_installed(name, framework)
            else:
                self._libraries[name] = MISSING
        return self._libraries[name]

    def _library_member(self, module_name: str, find_member: Value, name: str) -> Value:
        value = find_member(name) if find_member else MISSING
        return self._library(f"{module_name}.{name}") if value is MISSING else value

    def _framework(self, library: str) -> Framework | None:
        table = framework_for(library)
        if table is None:
            return None
        if table not in self.frameworks:
            self.frameworks[table] = table(self._runtime)
            self.frameworks[table].import_library = self._import_absolute
        return self.frameworks[table]

    def _import_installed(self, name: str, framework: Framework) -> Value:
        self._installed_names.add(name)
        for folder in filter(None, sys.path):
            module = self._load(name, Path(folder, *name.split(".")), may_be_plain_folder=False)
            if isinstance(module, Module):
                module.attributes.update(framework.replaced_members(name))
            if module is not MISSING:
                return module
        return MISSING

    def _import_from(self, folder: Path, name: str) -> Value:
        """Imports a dotted name from a folder, and the packages on the way to it."""
        *packages, last = name.split(".")
        for package in packages:
            folder /= package
            self._load(package, folder, may_be_plain_folder=False)
        return self._load(name, folder / last)

    def _load(self, name: str, stem: Path, may_be_plain_folder: bool = True) -> Value:
        """Evaluates `stem/__init__.py` or `stem.py`, once. Gives MISSING if there is neither."""
        for path in (stem / PACKAGE_FILE, stem.parent / f"{stem.name}.py"):
            if path in self._files:
                return self._files[path]
            if self._exists(path):
                return self._evaluate_file(name, path)
        if may_be_plain_folder and self._is_folder(stem):
            return self._new_file_module(name, stem / PACKAGE_FILE)
        return MISSING

    def _evaluate_file(self, name: str, path: Path) -> Value:
        runtime = self._runtime
        if len(self._files) > limits.FILES:
            return runtime.unknown(f"the code imports more than {limits.FILES} files")
        try:
            blocks = self._parse(path)
        except SourceError as error:
            return Unknown(f"{path} cannot be read: {error.message}", error.at)
        module = self._new_file_module(name, path)
        place = runtime.file, runtime.node
        passed_over = runtime.passed_over
        self._run_file(module, blocks)
        runtime.file, runtime.node = place
        runtime.passed_over = passed_over
        return module

    def _parse(self, path: Path) -> list[CodeBlock]:
        if path in self._written:
            return parse_written_file(self._written[path])
        return self._script.parse_import(path)

    def _new_file_module(self, name: str, path: Path) -> Module:
        module = Module(name, {"__name__": name, "__file__": os.path.abspath(path)})
        module.is_file = True
        module.find_member = partial(self._file_member, module, path)
        self._files[path] = module
        self._runtime.process.file_modules[name] = module
        self._folders[module] = path.parent
        return module

    def _file_member(self, module: Module, path: Path, name: str) -> Value:
        if name == "__dict__":
            return module.attributes
        value = self.find_in_star_imports(module, name)
        if value is MISSING and path.name == PACKAGE_FILE and name.isidentifier():
            return self._load(f"{module.name}.{name}", path.parent / name)
        return value

    def find_in_star_imports(self, module: Module, name: str, seen: frozenset[Module] = frozenset()) -> Value:
        """Looks for a name that a module may have from `import *`. May give MISSING."""
        seen |= {module}
        for imported in reversed(module.star_imports):
            if not isinstance(imported, Module) or imported in seen:
                continue
            if imported in self._folders:
                value = self.find_in_star_imports(imported, name, seen)
            else:
                value = imported.find_member(name) if imported.find_member else MISSING
            if value is not MISSING and not isinstance(value, Unknown):
                return value
        return MISSING
