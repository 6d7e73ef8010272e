"""Runs the code that `file.py:name` or `package.module:name` points to, in any framework."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from inspect import Parameter
from pathlib import Path
from typing import Any

from ....core.codes import Code
from ....core.errors import NoSuchNameError, UsageError
from ....core.files import Files
from ....core.messages import did_you_mean, listed, quoted
from ...variables import python_settings
from .arguments import constructor_parameters, names_of, takes_any
from .locator import SourceLocator
from .settings import FileSettings
from .stopping import TrainingGuard
from .user_code import UserCode

_MOST_LISTED_MODELS = 8


class NamedCode:
    """A name in the user's code. Its `target` is a model, or a class or function that makes one."""

    def __init__(self, text: str, files: Files, is_model: Callable[[object], bool]) -> None:
        """`is_model` says whether a value is a model of the framework, or a class of such models."""
        location, _, self.name = text.rpartition(":")
        self.locator = SourceLocator(text, files)
        self.target: Any = None
        self._is_model = is_model
        self._code = UserCode(location, self.name, files)
        self._settings = FileSettings({})
        self.paths = [self._code.file] if self._code.file else []

    @property
    def is_made(self) -> bool:
        """Whether the target is a model already."""
        return self._is_model(self.target) and not isinstance(self.target, type)

    @property
    def parameters(self) -> list[Parameter]:
        return [] if self.is_made else constructor_parameters(self.target)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surrounds the user's code. What that prints goes to standard error."""
        with self._code.importable(), redirect_stdout(sys.stderr):
            yield

    @contextmanager
    def constructing(self) -> Iterator[None]:
        """Surrounds a call of the target, which may parse options itself, and must not train."""
        with TrainingGuard(), self._settings.applied_to_options():
            yield

    def load(self, variables: Mapping[str, object]) -> None:
        """Finds the target. The code is run again if other values reach its options or variables than the last time."""
        values = python_settings(variables)
        if self.target is None:
            self._run(values)
        # An argument goes before a variable of the same name.
        values = {name: value for name, value in values.items() if name not in names_of(self.parameters)}
        if self._reaching_the_file(values) != self._reaching_the_file(self._settings.values):
            self._code.forget_modules()
            self._run(values)
        self._settings.values = values

    def arguments_among(self, variables: Mapping[str, object]) -> dict[str, object]:
        """Leaves out the variables that have gone to the file's options and variables alone."""
        parameters = self.parameters
        taken = set(self._settings.options)
        if not takes_any(parameters):
            taken |= self._settings.variables
        taken -= set(names_of(parameters))
        return {name: value for name, value in variables.items() if name not in taken}

    def _reaching_the_file(self, values: Mapping[str, object]) -> str:
        reached = self._settings.options | self._settings.variables
        return repr({name: value for name, value in values.items() if name in reached})

    def _run(self, values: Mapping[str, object]) -> None:
        self.target = None
        self._settings = FileSettings(values)
        with self._settings.applied_to_options():
            target: Any = self._code.load(self.locator, self._settings)
        if not self.paths and getattr(target, "__file__", None):
            self.paths.append(Path(target.__file__))
        for attribute in self.name.split("."):
            if not hasattr(target, attribute):
                hint = did_you_mean(attribute, dir(target), self._list_models(target))
                raise NoSuchNameError(Code.USAGE, f"{self._code.location} has no {quoted(self.name)}", hint)
            target = getattr(target, attribute)
        if not callable(target):
            raise UsageError(Code.USAGE, f"{self.name} is a {type(target).__name__}, not a module, class or function")
        self.target = target

    def _list_models(self, namespace: object) -> str | None:
        """Writes a hint that lists the models, and their classes, among an object's attributes."""
        names = [name for name, value in getattr(namespace, "__dict__", {}).items() if self._is_model(value)]
        return f"it has {listed(names[:_MOST_LISTED_MODELS])}" if names else None
