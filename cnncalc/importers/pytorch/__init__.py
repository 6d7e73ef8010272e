"""Reads a PyTorch module by running a copy of it and watching the operators."""

from importlib.util import find_spec
from typing import Any

from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.errors import UsageError


def read_name(text: str) -> Blueprint:
    """`package.module:name` or `file.py:name`, where the name is a class, a function that makes a module, or one."""
    if find_spec("torch") is None:
        raise UsageError(Code.UNREADABLE, f"reading {text} needs PyTorch, which is not installed", "pip install torch")
    from .blueprint import ModuleBlueprint
    from .models import NamedModel

    return ModuleBlueprint(NamedModel(text))


def read_module(module: Any) -> Blueprint:
    from .blueprint import ModuleBlueprint
    from .models import Model

    return ModuleBlueprint(Model(module))
