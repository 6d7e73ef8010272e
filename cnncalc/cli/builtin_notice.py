"""Tells the user when a missing file is read as a built-in."""

from ..sources.opening import builtin_for_missing_file
from .output import print_notice


def announce_builtin(spec: str) -> None:
    builtin = builtin_for_missing_file(spec)
    if builtin:
        print_notice(f"there is no file {spec} here, so this is the built-in {builtin}")
