"""The options that a step of a layer type takes, under all their names."""

import re
from typing import Protocol

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import TAKES_NORM_AND_ACTIVATION
from ...core.messages import did_you_mean, listed, quoted
from ...core.options import REQUIRED, Option, option
from ..parsing.hints import word_hint
from ..parsing.items import Item, Scalar
from .spellings import Spelling

STEP_OPTIONS = ("name", "from", "repeat", "first", "if", "shares", "frozen", "expect", "ignore")  # of any step
JOIN_OPTIONS = ("with", "via", "branches")
NORM_AND_ACTIVATION = ("norm", "activation")
# The words that `norm` takes, and their types.
NORMS = {"batch": "batchnorm", "layer": "layernorm", "instance": "instancenorm", "group": "groupnorm"}

IGNORED = "(ignored)"  # the canonical name of every option that is accepted and dropped
IGNORED_BY_EVERY_TYPE = re.compile(r"\w+_(?:initializer|regularizer|constraint)|dtype|device")
_KERAS_STEP_OPTIONS = ("trainable", "data_format")
_TOLERATED: Option = option("object", "has no effect on this type", default=None, value_only=True)


class LayerSignature:
    """A layer type under one of its spellings, with the options that it takes."""

    def __init__(self, as_written: str, spelling: Spelling) -> None:
        layer = spelling.layer
        self.as_written = as_written  # in messages
        self.label = layer.type  # in tables, and in the names of its steps
        self.family = spelling.family or layer.type  # in `defaults`
        self.spelling = spelling
        self.alternatives = layer.alternatives
        self.is_join = layer.role == "join"
        self.options = _options_of(spelling)
        self.required = [
            name
            for name, declared in self.options.items()
            if declared.default is REQUIRED and name not in spelling.supplies
        ]

        # The options that a hint lists, the main one first.
        self.names = [*JOIN_OPTIONS, *self.options] if self.is_join else [*self.options]
        has_main_option = bool(self.names) and not self.is_value_only(self.names[0])
        self._main_option = self.names[0] if has_main_option else None
        if layer.role in TAKES_NORM_AND_ACTIVATION or layer.type == "prelu":
            self.names += NORM_AND_ACTIVATION

        # Every key that a step may have, with the canonical name of its option.
        self.keys = dict.fromkeys(layer.ignored, IGNORED)
        for name, declared in self.options.items():
            self.keys |= dict.fromkeys(declared.aliases, name)
        for name in (*self.names, *STEP_OPTIONS, *_KERAS_STEP_OPTIONS):
            self.keys[name] = name
        self.keys |= spelling.renames
        self._tolerated = [name for name in layer.tolerated if name not in self.keys]
        for name in self._tolerated:
            self.keys[name] = name
            self.options[name] = _TOLERATED

    def is_value_only(self, name: str) -> bool:
        return name in self.options and self.options[name].value_only

    def main_option(self, value: Item) -> str | None:
        """Names the option that a value on its own is for, as in `dense: 10`. Raises `SourceError`."""
        read_positional = self.spelling.read_positional
        if read_positional and (name := read_positional(self.as_written, value)):
            return name
        if self._main_option != "affine":
            return self._main_option
        # For a norm the frameworks put the size first, as in BatchNorm2d(64).
        is_size = self.spelling.ranks or not isinstance(value, Scalar) or value.text[:1].isdigit()
        if not is_size:
            return "affine"
        return "normalized_shape" if "normalized_shape" in self.options else "in_channels"

    def option_name(self, key: str) -> str | None:
        """Gives the canonical name of a key, or `IGNORED`, or None if the type has no such option."""
        key = key.lower()
        if key in self.keys:
            return self.keys[key]
        if IGNORED_BY_EVERY_TYPE.fullmatch(key):
            return IGNORED
        return None

    def suggestions(self) -> list[str]:
        """Lists the keys that a misspelt one may have been meant as."""
        return [key for key, name in self.keys.items() if name != IGNORED and name not in self._tolerated]


def _options_of(spelling: Spelling) -> dict[str, Option]:
    """Lists a spelling's own options and then its layer's, with the value-only ones last."""
    options = dict(spelling.options)
    for name, declared in spelling.layer.options.items():
        options.setdefault(name, declared)
    return dict(sorted(options.items(), key=lambda entry: entry[1].value_only))


class TakesOptions(Protocol):
    """A layer type or a block."""

    as_written: str

    @property
    def names(self) -> list[str] | tuple[str, ...]: ...

    def suggestions(self) -> list[str]: ...


def unknown_option(type: TakesOptions, key: Scalar) -> SourceError:
    noun = "option" if isinstance(type, LayerSignature) else "argument"
    message = f"{type.as_written} has no {noun} {quoted(key.text)}"
    return SourceError(Code.UNKNOWN_OPTION, message, _unknown_option_hint(type, key.text), key)


def _unknown_option_hint(type: TakesOptions, key: str) -> str | None:
    if key.lower() in NORM_AND_ACTIVATION:
        return "write it as a step of its own"
    if key.lower() == "input_shape":
        return "state it as input, at the top"
    takes = f"it takes {listed(type.names)}" if type.names else f"it takes only {listed(STEP_OPTIONS)}"
    return word_hint(key) or did_you_mean(key, type.suggestions(), takes)
