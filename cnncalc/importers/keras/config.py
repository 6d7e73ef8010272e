"""Reads the options of a Keras layer, checking each as the spec language would."""

from collections.abc import Mapping
from fractions import Fraction
from math import isfinite
from typing import Any

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.messages import listed, quoted
from ...core.options import REQUIRED, Option, OptionKind, exact_number, option
from ...spec.expressions.values import BareWord, Value, ValueList
from ...spec.layer_types.options import keywords_of, read_option
from ...spec.layer_types.signature import LayerSignature
from ...spec.layer_types.value_only import add_not_understood
from ...spec.layout import Layout
from ..operators.tensors import Tensor

# Stands for a value that source code does not settle. It is kept as not understood, so no conversion makes one up.
NOT_KNOWN = "not known"

_LONGEST_LIST = 1_000
_DEEPEST_LIST = 2  # as in [[top, bottom], [left, right]]
_MOST_DIGITS = 18


class LayerConfig(dict[str, Any]):
    """A layer's saved options and the keyword arguments of its call. As a dict it gives them unchecked."""

    def __init__(self, layer_name: str, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self._layer_name = layer_name

    def read(self, key: str, kind: OptionKind, default: Any = REQUIRED, choices: str = "") -> Any:
        """Reads an option of some kind, such as a count. Without a default, it must be there."""
        if self.get(key) is not None:
            return self.check(key, option(kind, "", choices=choices), self[key])
        if default is REQUIRED:
            raise SourceError(Code.MISSING_OPTION, f"{self._layer_name} has no {key}")
        return default

    def read_integers(self, key: str, default: tuple[int, ...] = REQUIRED) -> tuple[int, ...]:
        """Reads an option that is one whole number or a list of them."""
        value = self.get(key)
        if isinstance(value, list):
            if len(value) > _LONGEST_LIST:
                raise SourceError(Code.LIMIT, f"the {key} of {self._layer_name} is too long")
            return tuple(self.check(key, option("position", ""), item) for item in value)
        if value is None and default is not REQUIRED:
            return default
        return (self.read(key, "position"),)

    def first_key(self, *keys: str) -> str:
        """Picks among the names that Keras and TensorFlow have for an option. It is the last if none is there."""
        return next((key for key in keys if key in self), keys[-1])

    def check(self, key: str, declared: Option, value: object) -> Any:
        """Converts a JSON value to what an option holds, or raises a `SourceError`."""
        if declared.value_only and str(value).lower() in declared.synonyms:
            return declared.normalise(value)
        description = f"the {key} of {self._layer_name}"
        return read_option(description, declared, _as_spec_value(description, value, declared), Layout(), None)

    def options_for(self, signature: LayerSignature, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Reads the options that a spelling of the spec language knows, except those that are overridden."""
        options = dict(overrides)
        for key, value in self.items():
            name = signature.keys.get(key.lower())
            if name in signature.names and name in signature.options and name not in overrides:
                self._add_option(options, name, key, signature.options[name], value)
        missing = [name for name in signature.required if name not in options]
        if missing:
            raise SourceError(Code.MISSING_OPTION, f"{self._layer_name} has no {listed(missing)}")
        return options

    def value_options(self, layer_type: type[Layer], **keys: str) -> dict[str, Any]:
        """Reads some options of a layer that change only its values. `keys` has Keras's name for each."""
        options: dict[str, Any] = {}
        for name, key in keys.items():
            self._add_option(options, name, key, layer_type.all_options[name], self.get(key))
        return options

    def not_understood(self, *keys: str) -> tuple[tuple[str, str], ...]:
        """Lists those that are set of some options which change the values in a way that no layer records."""
        return tuple((key, str(self[key])) for key in keys if self.get(key))

    def _add_option(self, options: dict[str, Any], name: str, key: str, declared: Option, value: object) -> None:
        if value is None or value == []:
            return
        if value == NOT_KNOWN:
            add_not_understood(options, name, NOT_KNOWN)
            return
        try:
            options[name] = self.check(key, declared, value)
        except SourceError:
            if not declared.value_only:
                raise
            add_not_understood(options, name, str(value))


def _as_spec_value(description: str, value: object, declared: Option, depth: int = 0) -> Value:
    """Converts a JSON value to the form that the spec language's expressions give."""
    keywords = keywords_of(declared) if depth == 0 else ()
    if isinstance(value, list) and depth < _DEEPEST_LIST and len(value) <= _LONGEST_LIST:
        return ValueList([_as_spec_value(description, item, declared, depth + 1) for item in value])
    if isinstance(value, str) and value.lower() in keywords:
        return BareWord(value.lower())
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)
    if isinstance(value, int | float) and abs(value) <= limits.NUMBER and isfinite(value):
        number = exact_number(value)
        assert isinstance(number, int | Fraction)
        return number
    hint = f"it is {listed(keywords, 'or')}" if keywords else None
    raise SourceError(Code.BAD_VALUE, f"{description} cannot be {_describe(value)}", hint)


def _describe(value: object) -> str:
    if isinstance(value, Tensor):
        return "a tensor"
    if isinstance(value, str | int | float):
        return quoted(value)
    return "that"
