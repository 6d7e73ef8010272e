"""Parses the words after `cnncalc layer TYPE`, which typer cannot, since the options depend on the type."""

import re
from collections.abc import Sequence

_SHORT_OPTIONS = {"-k": "--kernel", "-s": "--stride", "-p": "--padding", "-d": "--dilation", "-g": "--groups"}
_OPTION = re.compile(r"--(?P<negated>no-)?(?P<name>[\w-]+)(?:=(?P<value>.*))?", re.DOTALL)
_SIZES = re.compile(r"[\dx]+")


def parse_layer_options(words: Sequence[str]) -> list[tuple[str | None, str]]:
    """Gives the name and value of each of `--kernel 3`, `-k 3 5`, `--kernel=3`, `--ceil` and `--no-bias`.

    A word that follows no option has None for its name.
    """
    options: list[tuple[str | None, str]] = []
    awaits_value = False
    for word in words:
        option = _OPTION.fullmatch(_SHORT_OPTIONS.get(word, word))
        if option:
            options.append((option["name"].replace("-", "_"), _stated_value(option)))
            awaits_value = not option["negated"] and option["value"] is None
            continue
        name, value = options[-1] if options else (None, "")
        if awaits_value:
            options[-1] = (name, word)
        elif word.isdecimal() and _SIZES.fullmatch(value):
            options[-1] = (name, f"{value}x{word}")  # the size of one more axis
        else:
            options.append((None, word))
        awaits_value = False
    return options


def _stated_value(option: re.Match[str]) -> str:
    if option["negated"]:
        return "false"
    if option["value"] is None:
        return "true"  # unless a value follows
    return option["value"]
