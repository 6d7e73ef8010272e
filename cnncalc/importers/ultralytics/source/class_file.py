"""A Python file whose classes rows may name."""

from functools import cached_property
from pathlib import Path

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.files import Files
from ....core.interpreter import with_room_for_frames
from ...python.evaluation import Evaluation
from ...python.evaluator.values import Class, PythonFunction, Unknown
from ...python.framework import error_for
from ..checkouts import installed_root
from ..definition_files import PYTHON_DEFINITIONS
from .drivers import ModuleScript


class ClassFile:
    """A parsed file of modules. What it imports from `ultralytics` is read from the installed package."""

    def __init__(self, path: Path, files: Files) -> None:
        self.path = path
        self.is_builtin = path == PYTHON_DEFINITIONS
        self.script = ModuleScript(path, files)
        self.text = self.script.file.text
        if not self.is_builtin and (root := installed_root()):
            self.script.package_roots["ultralytics"] = root

    @property
    def imported_paths(self) -> list[Path]:
        return [] if self.is_builtin else self.script.own_paths

    @cached_property
    def _evaluation(self) -> Evaluation:
        return with_room_for_frames(lambda: Evaluation(self.script, {}, as_main=False))

    def constructor_parameters(self, name: str) -> list[str]:
        """Lists what a class's constructor takes, after `self`."""
        cls = self._evaluation.main.attributes.get(name)
        if isinstance(cls, Unknown):
            raise error_for(cls)
        if not isinstance(cls, Class):
            raise SourceError(Code.UNKNOWN_TYPE, f"{name} is not a class in {self.path}")
        for ancestor in cls.mro:
            if ancestor.unknown_base:
                raise error_for(ancestor.unknown_base)
        constructor = cls.find("__init__")
        if isinstance(constructor, PythonFunction):
            if not constructor.parameters.vararg:
                return constructor.parameter_names[1:]
        elif all(ancestor.at or ancestor.name == "Module" for ancestor in cls.mro):
            return []
        message = f"{name}'s constructor does not name its arguments, so it is not settled what a row gives it"
        raise SourceError(Code.AMBIGUOUS, message, "give it an __init__ that names them, such as (c1, c2, k=1)")
