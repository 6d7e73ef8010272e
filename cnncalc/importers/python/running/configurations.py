"""Makes the configuration objects that `--set config.width=64` describes, for code that is run."""

from collections.abc import Collection, Mapping
from typing import NoReturn

from ....core.codes import Code
from ....core.errors import UsageError
from ...variables import Members, members_by_owner, missing_arguments_error


class GivenDict(dict[object, object]):
    """A dict whose items can be read as attributes too."""

    def __getattr__(self, name: str) -> object:
        if name not in self:
            raise AttributeError(f"--set does not give {name}")
        return self[name]


class PartialConfiguration:
    """An object of which some members are given. To ask for another is an error that no default can stand in for."""

    def __init__(self, model_name: str, name: str, members: Mapping[str, object]) -> None:
        self.__model_name = model_name
        self.__name = name
        self.__members = dict(members)

    def __getattr__(self, key: str) -> object:
        if key.startswith("_"):  # such as the hooks that `copy` looks for
            raise AttributeError(key)
        return self[key]

    def __getitem__(self, key: str) -> object:
        if key not in self.__members:
            raise missing_arguments_error(self.__model_name, [f"{self.__name}.{key}"])
        return self.__members[key]

    def __setitem__(self, key: str, value: object) -> None:
        self.__members[key] = value

    def __contains__(self, key: str) -> bool:
        self[key]
        return True

    def get(self, key: str, default: object = None) -> object:
        return self[key]

    def __iter__(self) -> NoReturn:
        raise UsageError(
            Code.USAGE, f"the code needs all of {self.__name}, and --set gives a part", "give it as a dict"
        )

    keys = values = items = __iter__


def with_configurations(model_name: str, values: Mapping[str, object], names: Collection[str]) -> dict[str, object]:
    """Gathers the variables that are members of the arguments `names` into one object for each."""
    owners = {name: members for name, members in members_by_owner(values).items() if name in names}
    arguments = {name: _with_attributes(value) for name, value in values.items() if name.split(".")[0] not in owners}
    for name, members in owners.items():
        arguments[name] = _configuration(model_name, name, _with_attributes(values.get(name)), members)
    return arguments


def _with_attributes(value: object) -> object:
    if type(value) is not dict:
        return value
    return GivenDict({key: _with_attributes(item) for key, item in value.items()})


def _configuration(model_name: str, name: str, whole: object, members: Members) -> object:
    content = whole if isinstance(whole, dict) else {}
    for key, member in members.items():
        if isinstance(member, Members):
            content[key] = _configuration(model_name, f"{name}.{key}", content.get(key), member)
        else:
            content[key] = _with_attributes(member)
    return content if content is whole else PartialConfiguration(model_name, name, content)
