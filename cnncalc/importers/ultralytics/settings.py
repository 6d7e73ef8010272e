"""The scale and the other settings of one build: the file's keys, with what the request overrides."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.messages import listed, quoted
from ...core.request import Request
from ...spec.expressions.scope import Scope
from ...spec.expressions.values import Value, ValueList
from ...spec.parsing.document import parse_value
from ...spec.parsing.items import Item, ListItem
from .table import value_of, whole, wrong_value
from .torch_names import activation

T = TypeVar("T")


class Settings:
    """Raises a `SourceError` for a wrong key, and a `UsageError` for a wrong override."""

    def __init__(
        self, keys: dict[str, Item], scale: str, scales: dict[str, Item], request: Request, scope: Scope
    ) -> None:
        self._keys, self._overrides, self._scope = keys, request.variables, scope
        self.scale = scale
        depth, width, ceiling = _constants(scale, scales[scale], scope) if scales else (1.0, 1.0, math.inf)
        # The package does this arithmetic in floating point, which decides the borderline cases.
        self.depth = self._read("depth_multiple", _factor, depth, from_file=not scales)
        self.width = self._read("width_multiple", _factor, width, from_file=not scales)
        self.max_channels = ceiling
        self.channels = self._read("channels", whole, 3)
        self.activation = self._read("activation", activation, "silu")
        self.names: dict[str, Value] = {
            "nc": self._read("nc", whole, None),
            "kpt_shape": self._read("kpt_shape", _keypoints, None),
            "reg_max": self._read("reg_max", whole, 16),
            "end2end": self._read("end2end", _flag, False),
        }

    def _read(self, name: str, convert: Callable[[Value, str, Item], T], default: T, from_file: bool = True) -> T:
        if name in self._overrides:
            try:
                item = parse_value(self._overrides[name], "--set")
                return convert(value_of(item, self._scope, {}), name, item)
            except SourceError as fault:
                raise UsageError(Code.USAGE, f"cannot set {name}: {fault.message}", fault.hint) from None
        if name not in self._keys or not from_file:
            return default
        value = value_of(self._keys[name], self._scope, {})
        return default if value is None else convert(value, name, self._keys[name])

    def scaled_channels(self, channels: int | Fraction) -> int:
        return math.ceil(min(channels, self.max_channels) * self.width / 8) * 8

    def scaled_repeats(self, repeats: int) -> int:
        return max(round(repeats * self.depth), 1) if repeats > 1 else repeats


def _constants(scale: str, item: Item, scope: Scope) -> tuple[float, float, float]:
    values = value_of(item, scope, {})
    if not isinstance(item, ListItem) or not isinstance(values, ValueList) or len(values) != 3:
        raise wrong_value(f"the scale {scale}", "[depth, width, max_channels]", values, item)
    depth, width, ceiling = map(_factor, values, ("depth", "width", "max_channels"), item.items)
    return depth, width, ceiling


def _factor(value: Value, name: str, at: Item) -> float:
    if isinstance(value, bool) or not isinstance(value, int | Fraction) or value <= 0:
        raise wrong_value(name, "a number above 0", value, at)
    return float(value)


def _flag(value: Value, name: str, at: Item) -> bool:
    if value not in (True, False):
        raise wrong_value(name, "True or False", value, at)
    return bool(value)


def _keypoints(value: Value, name: str, at: Item) -> Value:
    if not isinstance(value, ValueList) or len(value) != 2:
        raise wrong_value(name, "[keypoints, values of each]", value, at)
    return ValueList([whole(each, f"each number of {name}", at) for each in value])


def named_scale(stem: str) -> str | None:
    """As in yolov8n or yolo11s-seg. The package takes no scale from any other name."""
    match = re.search(r"yolo(?:e-)?v?\d+([nslmx])", stem)
    return match[1] if match else None


def unknown_scale(scale: str, scales: dict[str, Item]) -> tuple[str, str]:
    return f"the file has no scale {quoted(scale)}", f"its scales are {listed(scales)}" if scales else "it has none"
