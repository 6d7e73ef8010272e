"""Unique names, for layers and for what is written from them."""

from collections.abc import Iterable


class UniqueNames:
    """Hands out each name once. The second `conv` becomes `conv#2`, or `conv_2` with that separator."""

    def __init__(self, reserved: Iterable[str] = (), separator: str = "#") -> None:
        self._uses = dict.fromkeys(reserved, 1)
        self._separator = separator

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}{self._separator}{self._uses[wanted]}"
        self._uses[name] = 1
        return name
