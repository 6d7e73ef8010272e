"""Tells the user when a missing file or folder is read as a built-in."""

import os
from collections.abc import Iterable

from ..sources.opening import builtin_for_missing_file, is_builtin_name
from .output import print_notice


def announce_builtin(spec: str) -> None:
    builtin = builtin_for_missing_file(spec)
    if builtin:
        print_notice(f"there is no file {spec} here, so this is the built-in {builtin}")


def announce_builtin_names(names: Iterable[str]) -> None:
    """Says which arguments of `check` are built-ins, since one may be meant as a folder that has gone."""
    for name in names:
        if is_builtin_name(name) and not os.path.isdir(name):
            print_notice(f"there is no file or folder {name} here, so this checks the built-in {name}")
