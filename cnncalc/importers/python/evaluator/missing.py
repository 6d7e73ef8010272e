"""Keeps track of the arguments that a model's class or function was not given."""

from collections.abc import Iterable


class MissingArguments:
    """The arguments without a value, and the members of them that the code has asked for, such as `config.width`."""

    def __init__(self, owner: str) -> None:
        self.owner = owner  # the name of the class or function
        self.names: dict[str, None] = {}
        self.called: set[str] = set()  # those that the code calls, and that no value of `--set` can stand for
        self.tensors: set[str] = set()  # those that the code uses as the input of a Keras layer or model

    def add(self, name: str) -> None:
        if ".__" not in name:
            self.names[name] = None

    def values_to_give(self) -> list[str]:
        """Lists the names that stand for a value, and for no function or object with members."""
        return [name for name in self.names if name not in self.called and not members_of(name, self.names)]

    def is_configuration(self, name: str) -> bool:
        """Whether the code reads members of an argument, and calls none of them."""
        return bool(members_of(name, self.names)) and not members_of(name, self.called)


def members_of(owner: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(f"{owner}.")]
