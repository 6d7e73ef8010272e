"""What a step can be, a layer type or a block, and the options that each takes."""

import re
from typing import TYPE_CHECKING

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import TAKES_NORM_AND_ACTIVATION
from ...core.messages import did_you_mean, listed, quoted
from ...core.options import REQUIRED, Option, option
from ...core.spans import Span
from ..expressions.operations import Expression
from ..parsing.hints import word_hint
from ..parsing.items import Item, Scalar
from .spellings import Spelling

if TYPE_CHECKING:
    from ..compiling.program import Step
    from ..compiling.spec_file import SpecFile

STEP_OPTIONS = ("name", "from", "repeat", "first", "if", "shares", "frozen", "expect", "ignore")
JOIN_OPTIONS = ("with", "via", "branches")
FOLLOWERS = ("norm", "activation")
IGNORED = "(ignored)"
# The frameworks' options that change no figure, whatever the layer.
FRAMEWORK_NOISE = re.compile(r"\w+_(?:initializer|regularizer|constraint)|dtype|device")
_TOLERATED: Option = option("object", "has no effect on this type", default=None, value_only=True)


class LayerSignature:
    def __init__(self, spelt: str, spelling: Spelling) -> None:
        self.as_written = spelt
        self.spelling = spelling
        layer = spelling.layer
        self.label = layer.type
        self.family = spelling.family or layer.type
        self.alternatives = layer.alternatives
        inherited = {name: each for name, each in layer.options.items() if name not in spelling.options}
        options = {**spelling.options, **inherited}
        self.options: dict[str, Option] = dict(sorted(options.items(), key=lambda item: item[1].value_only))
        self.is_join = layer.role == "join"
        takes_followers = layer.role in TAKES_NORM_AND_ACTIVATION or layer.type == "prelu"
        own = (*(JOIN_OPTIONS if self.is_join else ()), *self.options)
        self.names = (*own, *(FOLLOWERS if takes_followers else ()))
        self._main = own[0] if own and not self.is_value_only(own[0]) else None
        self.required = [
            name for name, each in self.options.items() if each.default is REQUIRED and name not in spelling.supplies
        ]
        self.keys = dict.fromkeys(layer.ignored, IGNORED)
        self.keys |= {alias: name for name, each in self.options.items() for alias in each.aliases}
        self.keys |= {name: name for name in (*self.names, *STEP_OPTIONS, "trainable", "data_format")}
        self._tolerated = [name for name in layer.tolerated if name not in self.keys]
        self.keys |= {name: name for name in self._tolerated}
        self.options |= dict.fromkeys(self._tolerated, _TOLERATED)

    def is_value_only(self, name: str) -> bool:
        return name in self.options and self.options[name].value_only

    def main_option(self, value: Item) -> str | None:
        # BatchNorm2d(64): the frameworks put the size first.
        if self._main == "affine" and (
            self.spelling.ranks or not isinstance(value, Scalar) or value.text[:1].isdigit()
        ):
            return "normalized_shape" if "normalized_shape" in self.options else "in_channels"
        return self._main

    def option_name(self, key: str) -> str | None:
        key = key.lower()
        return self.keys.get(key) or (IGNORED if FRAMEWORK_NOISE.fullmatch(key) else None)

    def suggestions(self) -> list[str]:
        return [key for key, name in self.keys.items() if name != IGNORED and name not in self._tolerated]


class BlockDefinition:
    alternatives = ()

    def __init__(self, name: str, at: Span, module: "SpecFile", body: Item) -> None:
        self.as_written = self.label = self.family = name
        self.at = at
        self.file = module
        self.body = body
        self.defaults: dict[str, Expression | None] = {}  # for each argument
        self.steps: list[Step] = []
        self.step_names: dict[str, Span] = {}
        self.work = 0  # of its defaults, as `work_of` counts
        self.broken = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.defaults)

    @property
    def required(self) -> list[str]:
        return [name for name, default in self.defaults.items() if default is None]

    def main_option(self, value: Item) -> str | None:
        return next(iter(self.defaults), None)

    def option_name(self, key: str) -> str | None:
        if key in self.defaults:
            return key
        return next((name for name in (*STEP_OPTIONS, *self.defaults) if name.lower() == key.lower()), None)

    def suggestions(self) -> list[str]:
        return [*self.defaults, *STEP_OPTIONS]


Kind = LayerSignature | BlockDefinition


def unknown_option(kind: Kind, key: Scalar) -> SourceError:
    noun = "argument" if isinstance(kind, BlockDefinition) else "option"
    takes = f"it takes {listed(kind.names)}" if kind.names else f"it takes only {listed(STEP_OPTIONS)}"
    if key.text.lower() in FOLLOWERS:
        hint: str | None = "write it as a step of its own"
    elif key.text.lower() == "input_shape":
        hint = "state it as input, at the top"
    else:
        hint = word_hint(key.text) or did_you_mean(key.text, kind.suggestions(), takes)
    return SourceError(Code.UNKNOWN_OPTION, f"{kind.as_written} has no {noun} {quoted(key.text)}", hint, key)
