"""Where the module comes from: the caller, or the code that a name points to."""

import ast
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from fractions import Fraction
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, listed, quoted
from .devices import EmptyOnMeta, WithoutGpu
from .places import Places, is_installed

_WORDS = {"true": True, "false": False, "null": None, "none": None}
_STARRED = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Model:
    """A module that is already made."""

    def __init__(self, module: Any) -> None:
        if not isinstance(module, torch.nn.Module):
            what = f"the class {module.__name__}" if isinstance(module, type) else f"a {type(module).__name__}"
            raise UsageError(Code.USAGE, f"{what} is not a PyTorch module", "pass an instance of torch.nn.Module")
        self.target = module
        self.name = type(module).__name__
        self.source = f"<{self.name}>"
        self.places = Places(self.source)
        self.paths: list[Path] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surrounds the model's code. What that prints goes to standard error, and the random state is kept."""
        with redirect_stdout(sys.stderr), torch.random.fork_rng(devices=[]):
            yield

    def make(self, variables: Mapping[str, object], device: str) -> Any:
        """Raises a `SourceError` if the user's code does."""
        if variables:
            message = f"{self.name} is a module already, so it takes no {listed(variables)}"
            raise UsageError(Code.USAGE, message, "variables are the keyword arguments of a class or function")
        return self.target


class NamedModel(Model):
    def __init__(self, text: str) -> None:
        self.source = text
        self.home, _, self.name = text.rpartition(":")
        self.places = Places(text)
        self.target = None
        self.paths = [Path(self.home)] if self.home.endswith(".py") else []
        self._folders = [Path.cwd()]
        self._packages: list[Path] = []
        self._own_modules: dict[str, ModuleType] = {}
        self._made: dict[str, Any] = {}
        for path in self.paths:
            if not path.is_file():
                beside = map(str, path.parent.glob("*.py"))
                raise UsageError(Code.UNREADABLE, f"there is no file {path}", did_you_mean(self.home, beside))
            parents = path.absolute().parents
            self._packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), parents[:-1]))
            self._folders[:0] = [parents[0], parents[len(self._packages)]]

    @contextmanager
    def running(self) -> Iterator[None]:
        """The user's modules are importable only in here, so that two projects may each have a `blocks.py`."""
        folders = tuple(f"{folder}{os.sep}" for folder in self._folders)
        before, path, arguments = set(sys.modules), sys.path[:], sys.argv
        sys.path[:0], sys.argv = folders, [self.home]
        sys.modules.update({name: module for name, module in self._own_modules.items() if name not in before})
        try:
            with _descriptor_redirected(), super().running():
                yield
        finally:
            sys.path[:], sys.argv = path, arguments
            for name in set(sys.modules) - before:
                file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
                if file.startswith(folders) and not is_installed(file) and not _is_ours_or_pythons(name):
                    self._own_modules[name] = sys.modules.pop(name)

    def make(self, variables: Mapping[str, object], device: str) -> Any:
        if self.target is None:
            with WithoutGpu():
                self.target = self._find()
        if isinstance(self.target, torch.nn.Module):
            return super().make(variables, device)
        arguments = {name: _python_value(value) for name, value in variables.items()}
        key = repr((arguments, device))
        if key not in self._made:
            self._check(arguments)
            module = self._construct(arguments, device)
            if not isinstance(module, torch.nn.Module):
                raise UsageError(Code.USAGE, f"{self.name} gives a {type(module).__name__}, not a PyTorch module")
            self._made = {**dict(list(self._made.items())[-1:]), key: module}  # a sweep should not keep them all
        return self._made[key]

    def _construct(self, arguments: dict[str, object], device: str) -> Any:
        for context in (torch.device("meta"), EmptyOnMeta()) if device == "meta" else ():
            with suppress(Exception, SystemExit), context, WithoutGpu():
                return self.target(**arguments)
        try:
            with WithoutGpu():
                return self.target(**arguments)
        except (Exception, SystemExit) as error:
            raise self.places.fault(error, f"making {self.name}") from None

    def _find(self) -> Any:
        try:
            found: Any = self._run_file() if self.paths else import_module(self.home)
        except (Exception, SystemExit) as error:
            if isinstance(error, ModuleNotFoundError) and f"{self.home}.".startswith(f"{error.name}."):
                is_inner = "." in str(error.name)
                hint = None if is_inner else f"pip install {error.name}, or name a file, as in model.py:Net"
                raise UsageError(Code.UNREADABLE, f"there is no Python module {error.name}", hint) from None
            raise self.places.fault(error, f"importing {self.home}") from None
        if not self.paths and getattr(found, "__file__", None):
            self.paths.append(Path(found.__file__))
        for part in self.name.split("."):
            if not hasattr(found, part):
                models = [name for name, value in getattr(found, "__dict__", {}).items() if _is_model(value)]
                hint = did_you_mean(part, dir(found), f"it has {listed(models[:8])}" if models else None)
                raise UsageError(Code.USAGE, f"{self.home} has no {quoted(self.name)}", hint)
            found = getattr(found, part)
        if not callable(found):
            raise UsageError(Code.USAGE, f"{self.name} is a {type(found).__name__}, not a module, class or function")
        return found

    def _run_file(self) -> ModuleType:
        path = self.paths[0].absolute()
        package = ".".join(folder.name for folder in reversed(self._packages))
        module = ModuleType(f"{package}.{path.stem}" if package else path.stem)
        module.__file__, module.__package__ = str(path), package
        sys.modules.setdefault(module.__name__, module)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return module

    def _check(self, arguments: dict[str, object]) -> None:
        try:
            signature = inspect.signature(self.target)
        except (TypeError, ValueError):
            return
        named = {name: each for name, each in signature.parameters.items() if each.kind not in _STARRED}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        for name in () if takes_any else arguments:
            if name not in named:
                hint = did_you_mean(name, named, f"its arguments are {listed(named)}")
                raise UsageError(Code.USAGE, f"{self.name} has no argument {quoted(name)}", hint)
        if missing := [name for name, each in named.items() if each.default is each.empty and name not in arguments]:
            hint = f"add {' '.join(f'--set {name}=VALUE' for name in missing)}"
            raise UsageError(Code.USAGE, f"{self.name} needs {listed(missing)}", hint)


def _is_model(value: object) -> bool:
    return isinstance(value, torch.nn.Module) or (isinstance(value, type) and issubclass(value, torch.nn.Module))


def _is_ours_or_pythons(module: str) -> bool:
    return module.partition(".")[0] in ("cnncalc", "torch", *sys.stdlib_module_names)


def _python_value(value: object) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if not isinstance(value, str):
        return value
    try:
        tree = ast.parse(value.strip(), mode="eval")
        return ast.literal_eval(_BareWords().visit(tree))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return int(value) if value.isdecimal() and len(value) < 20 else value


class _BareWords(ast.NodeTransformer):
    """A word without quotes is text, or one of YAML's constants, as it is for a spec."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_WORDS.get(node.id.lower(), node.id))


@contextmanager
def _descriptor_redirected() -> Iterator[None]:
    """Catches what C code, child processes and loggers made earlier write to standard output."""
    with ExitStack() as stack:
        with suppress(OSError, ValueError, AttributeError):
            stream = sys.__stdout__ or sys.stdout
            stream.flush()
            saved = os.dup(1)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 1)
            stack.callback(stream.flush)
            os.dup2(2, 1)
        yield
