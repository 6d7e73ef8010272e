"""Reads a layer's constants, such as a slope or an eps, which change its values but none of its figures."""

from ...core.options import Real
from ...spec.parsing.items import Scalar
from .messages import ProtoMessage, parse_flag, parse_real


class LayerConstants:
    """The constants in one message of options.

    No figure depends on them, so one that is unknown or cannot be read is no error. It goes into the layer's
    `not_understood` instead, so that nothing reproduces the layer with a default in its place.
    """

    def __init__(self, options: ProtoMessage) -> None:
        self._options = options
        self._understood: set[str] = set()

    def number(self, name: str, default: Real) -> Real:
        number = parse_real(self._text(name))
        if number is None:
            return default
        self._understood.add(name)
        return number

    def rate(self, name: str) -> Real | None:
        """Reads a number from 0 to 1, or gives None if there is none."""
        number = parse_real(self._text(name))
        if number is None or not 0 <= number <= 1:
            return None
        self._understood.add(name)
        return number

    def flag(self, name: str, default: bool) -> bool:
        flag = parse_flag(self._text(name))
        if flag is None:
            return default
        self._understood.add(name)
        return flag

    def choice(self, name: str, choices: tuple[str, ...]) -> str:
        """Reads an enum whose default is its first choice."""
        for position, choice in enumerate(choices):
            if self._text(name).upper() in (choice, str(position)):
                self._understood.add(name)
                return choice
        return choices[0]

    def not_understood(self, *other_fields: str) -> tuple[tuple[str, str], ...]:
        """Lists the name and text of each field that has not been read, apart from the `other_fields`."""
        names = self._options.unknown_fields([*self._understood, *other_fields])
        return tuple((name, self._text(name)) for name in names)

    def _text(self, name: str) -> str:
        """Gives a field's text, which is empty unless the field is a single scalar."""
        values = self._options.fields.get(name, [])
        if len(values) == 1 and isinstance(values[0], Scalar):
            return values[0].text
        return ""
