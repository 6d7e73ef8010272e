"""The functions of `os.path` and `pathlib` with which a script finds its project's folders. None looks at the disk."""

import os
from pathlib import PurePath

from ..operations import checked_size, known_now
from ..runtime import Runtime
from ..values import (
    Builtin,
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Property,
    Unknown,
    Value,
    table_functions,
    table_methods,
)
from .builtins import unknown_data


def path_text(value: Value) -> str | None:
    """Gives the text of a path or string, or None for anything else."""
    if isinstance(value, Instance) and isinstance(value.state, PurePath):
        return str(value.state)
    return value if type(value) is str else None


def _text(runtime: Runtime, value: Value) -> str:
    text = path_text(known_now(runtime, value))
    if text is None:
        raise CannotFollow(unknown_data(runtime))
    return text


def _absolute(runtime: Runtime, path: Value) -> str:
    return os.path.normpath(os.path.join(runtime.process.working_folder, _text(runtime, path)))


def _join(runtime: Runtime, /, *parts: Value) -> Value:
    return checked_size(runtime, os.path.join(*[_text(runtime, part) for part in parts]))


def os_members(runtime: Runtime) -> Keywords:
    return {
        "pardir": os.pardir,
        "curdir": os.curdir,
        **table_functions(getcwd=lambda runtime: runtime.process.working_folder),
    }


def os_path_members(runtime: Runtime) -> Keywords:
    functions = table_functions(
        join=_join,
        abspath=_absolute,
        realpath=_absolute,
        dirname=lambda runtime, path: os.path.dirname(_text(runtime, path)),
        normpath=lambda runtime, path: os.path.normpath(_text(runtime, path)),
        split=lambda runtime, path: os.path.split(_text(runtime, path)),
    )
    return {"pardir": os.pardir, **functions}


def pathlib_members(runtime: Runtime) -> Keywords:
    cls = Class("Path")

    def new_path(runtime: Runtime, /, *parts: Value) -> Instance | Unknown:
        texts = [path_text(part) for part in parts]
        if None in texts:
            return unknown_data(runtime)
        path = Instance(cls, PurePath(_join(runtime, "", *texts)))
        path.is_immutable = True
        return path

    def absolute(runtime: Runtime, path: Value = "") -> Value:
        return new_path(runtime, _absolute(runtime, path))

    def parents(runtime: Runtime, path: Instance) -> tuple[Value, ...]:
        return tuple(new_path(runtime, str(parent)) for parent in path.state.parents)

    cls.convert = Builtin(new_path, "Path")
    cls.attributes = {
        **table_methods(__truediv__=new_path, joinpath=new_path, resolve=absolute, absolute=absolute),
        **table_methods(__str__=_text, as_posix=_text),
        **table_methods(__getattr__=unknown_data, __eq__=unknown_data, __rtruediv__=unknown_data),
        **table_functions(cwd=absolute, home=unknown_data),
        "parent": Property(Builtin(lambda runtime, path: new_path(runtime, str(path.state.parent)), "parent")),
        "name": Property(Builtin(lambda runtime, path: path.state.name, "name")),
        "parents": Property(Builtin(parents)),
    }
    return {"Path": cls}
