"""Imports the user's code, and keeps it apart from the rest of the process."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.machinery import PathFinder
from itertools import takewhile
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from ....core.codes import Code
from ....core.errors import UsageError
from ....core.files import Files
from ....core.messages import did_you_mean
from ...pytorch.conventions import is_installed
from ..parsing import parse_file
from ..script import roots_named_by_imports
from .locator import SourceLocator
from .project import Project
from .settings import FileSettings
from .siblings import SiblingFinder, run_statements, script_block
from .slicing import needed_statements
from .stopping import TrainingGuard

_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2
_SHARED_PACKAGES = frozenset(("cnncalc", "torch", "keras", "tensorflow", *sys.stdlib_module_names))


class UserCode:
    """A Python file, a notebook or an importable module, and a name in it, as in `model.py:Net`."""

    def __init__(self, location: str, name: str, files: Files) -> None:
        self._files = files
        self.location = location
        self.name = name
        self.file = Path(location) if location.endswith((".py", ".ipynb")) else None
        self._package = ""  # that the file is in
        self._folders = [Path.cwd()]  # that imports search first
        self._own_modules: dict[str, ModuleType] = {}
        self._names_before: set[str] = set()  # of the modules that the process had of its own
        if self.file:
            self._find_package(self.file)

    def _find_package(self, file: Path) -> None:
        if not file.is_file():
            neighbours = map(str, file.parent.glob("*.py"))
            raise UsageError(Code.UNREADABLE, f"there is no file {file}", did_you_mean(self.location, neighbours))
        parents = file.absolute().parents
        packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), parents[:-1]))
        self._package = ".".join(folder.name for folder in reversed(packages))
        roots = roots_named_by_imports(file.absolute(), self._files.read(file), self._files)
        self._folders = [parents[0], parents[len(packages)], *self._folders, *roots]

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Makes the user's modules importable for a while, so that two projects may each have a `blocks.py`."""
        folders = self._folder_prefixes()
        self._names_before = set(sys.modules)
        path_before = list(sys.path)
        argv_before = sys.argv
        folder_before = Path.cwd()
        finder = SiblingFinder(self._folders, _SHARED_PACKAGES, self._files)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        sys.path[:0] = folders
        sys.argv = [self.location]
        for name, module in self._own_modules.items():
            sys.modules.setdefault(name, module)
        try:
            with _output_descriptor_redirected():
                yield
        finally:
            sys.meta_path.remove(finder)
            os.chdir(folder_before)
            sys.path[:] = path_before
            sys.argv = argv_before
            for name in set(sys.modules) - self._names_before:
                if _is_users_module(name, folders):
                    self._own_modules[name] = sys.modules.pop(name)

    def load(self, locator: SourceLocator, settings: FileSettings) -> ModuleType:
        """Imports the module, or runs the statements of the file that the name needs."""
        try:
            with TrainingGuard() as guard:
                if self.file is None:
                    return import_module(self.location)
                return self._run_file(self.file.absolute(), partial(self._run_needed, locator, settings, guard))
        except (Exception, SystemExit) as error:
            if isinstance(error, ModuleNotFoundError) and f"{self.location}.".startswith(f"{error.name}."):
                raise _no_such_module(str(error.name)) from None
            raise locator.error_for(error, f"importing {self.location}") from None

    def forget_modules(self) -> None:
        """Has the user's modules run again when they are next imported."""
        folders = self._folder_prefixes()
        for name in set(sys.modules) - self._names_before:
            if _is_users_module(name, folders):
                del sys.modules[name]
        self._own_modules.clear()

    def _folder_prefixes(self) -> tuple[str, ...]:
        return tuple(f"{folder}{os.sep}" for folder in self._folders)

    def _run_needed(
        self, locator: SourceLocator, settings: FileSettings, guard: TrainingGuard, path: Path, module: ModuleType
    ) -> None:
        if path.suffix == ".ipynb":
            blocks = parse_file(self._files.read(Path(self.location)), path)
        else:
            blocks = [script_block(path, self._files)]
        settings.apply_to_variables(blocks, module)
        project = Project(path, [node for block in blocks for node in block.statements], self._folders)
        for statement in needed_statements(blocks, project, self.name):
            file_name = str(path) if statement.file.cell is None else locator.add_cell(statement.file)
            guard.cover_imported_frameworks()
            run_statements([statement.node], file_name, module)
            settings.note_run(statement.node)

    def _run_file(self, path: Path, run: Callable[[Path, ModuleType], None]) -> ModuleType:
        """Runs a file as a module of its package, whose `__init__.py` runs only if the file imports from there."""
        name = f"{self._package}.{path.stem}" if self._package else path.stem
        module = ModuleType(name)
        module.__file__ = str(path)
        module.__package__ = self._package
        sys.modules.setdefault(name, module)
        try:
            run(path, module)
        except (ImportError, AttributeError, NameError) as error:
            if not _passed_through_package(error, path):
                raise
            # The package imports from the file in turn, and found it half run. So the package has to go first.
            del sys.modules[name]
            return import_module(name)
        return module


def _passed_through_package(error: Exception, file: Path) -> bool:
    """Whether an exception came by way of the `__init__.py` of a package that a file is in."""
    initializers = {folder / "__init__.py" for folder in file.parents} - {file}
    return any(Path(frame.f_code.co_filename) in initializers for frame, _ in walk_tb(error.__traceback__))


def _no_such_module(name: str) -> UsageError:
    hint = None if "." in name else f"pip install {name}, or name a file, as in model.py:Net"
    return UsageError(Code.UNREADABLE, f"there is no Python module {name}", hint)


def _is_users_module(name: str, folders: tuple[str, ...]) -> bool:
    # Asking a lazy module for an attribute would import more.
    file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
    return file.startswith(folders) and not is_installed(file) and name.partition(".")[0] not in _SHARED_PACKAGES


@contextmanager
def _output_descriptor_redirected() -> Iterator[None]:
    """Sends to standard error what C code, child processes and existing loggers write to standard output."""
    with ExitStack() as stack:
        with suppress(OSError, ValueError, AttributeError):  # standard output may be closed
            stream = sys.__stdout__ or sys.stdout
            stream.flush()
            saved_descriptor = os.dup(_STANDARD_OUTPUT)
            stack.callback(os.close, saved_descriptor)
            stack.callback(os.dup2, saved_descriptor, _STANDARD_OUTPUT)
            stack.callback(stream.flush)
            os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
        yield
