"""Stands for the configuration objects that `--set config.width=64` gives in part, or a dict in whole."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import NoReturn, Protocol

from ....core.spans import Span
from ...variables import LENGTH, Members, members_by_owner
from .changes import Changes
from .described_data import DescribedAssignment, data_methods, gives_only_sizes
from .missing import MissingArguments
from .parts import holds_objects
from .values import MISSING, CannotFollow, Class, Instance, Keywords, Method, Property, Unknown, Value, known

_NEED_ALL_MEMBERS = ("keys", "values", "items", "__iter__", "__len__")
_COPIED_ATTRIBUTES = ("shape", "get_shape")  # through which no code can change their owner
_CHANGING_METHODS = ("update", "pop", "clear", "setdefault")


class _Runtime(Protocol):
    """What the methods of a configuration need of the runtime, which itself depends on this file."""

    changes: Changes
    passed_over: int
    at: Span


class Configurations:
    """The objects that the settings of one evaluation describe."""

    def __init__(self, settings: Mapping[str, Value]) -> None:
        self.members = members_by_owner(settings)
        self.reached: set[str] = set()  # the settings that have gone into an object
        self.described: list[DescribedAssignment] = []
        self._dicts: dict[int, tuple[Keywords, Unknown]] = {}  # by id, each with what stands for its other members
        for name, value in settings.items():
            self.note_given(name, value, None)

    def note_given(self, name: str, value: Value, missing: MissingArguments | None) -> None:
        """Lets the code read the items of a dict from `--set` as attributes, since no other object can be typed."""
        if type(value) is dict:
            self._dicts[id(value)] = value, not_given(name, missing)
            for key, item in value.items():
                self.note_given(f"{name}.{key}", item, missing)

    def attribute_of_dict(self, owner: Keywords, name: str, at: Span) -> Value:
        """Reads an attribute that Python's dicts lack. Gives MISSING unless the dict is from `--set`."""
        if id(owner) not in self._dicts or name.startswith("_"):
            return MISSING
        if name in owner:
            return owner[name]
        _, others = self._dicts[id(owner)]
        return others.member(name).but(at=at, is_setting=True)

    def with_members(self, name: str, value: Value, members: Members, missing: MissingArguments | None = None) -> Value:
        """Gives what a variable or an argument is with some members set. A dict is changed in place."""
        is_whole = type(value) is dict
        content = value if is_whole else {}
        for key, member in members.items():
            path = f"{name}.{key}"
            if is_whole and key not in content and id(content) not in self._dicts:
                continue  # it may be a misspelling
            if isinstance(member, Members):
                content[key] = self.with_members(path, content.get(key), member, missing)
            else:
                content[key] = deepcopy(member)
                self.note_given(path, content[key], missing)
                self.reached.add(path)
        if is_whole:
            return content
        configuration = Instance(_partial_class(name, missing))
        configuration.attributes.update(content)
        if gives_only_sizes(members):
            configuration.cls.attributes.update(data_methods(not_given(name, missing)))
            configuration.is_immutable = True  # the sizes hold, whatever the data has been through
        return configuration


def not_given(name: str, missing: MissingArguments | None) -> Unknown:
    """Makes the value of an argument, or of a member of a configuration, that `--set` has not given."""
    unknown = Unknown(f"--set gives no {name}" if missing else "--set does not give it", is_data=True, setting=name)
    return unknown.but(missing=missing, is_setting=True)


def unknown_length(value: Unknown) -> Unknown:
    """Stands for `len` of an unknown value. `--set` can give the length alone, where it could give the value."""
    if value.is_setting and value.missing is None:
        return value.member(LENGTH).but(is_setting=True, path="")
    raise CannotFollow(value)


def unknown_attribute(owner: Unknown, name: str) -> Unknown:
    """Stands for an attribute of an unknown value that is no member of a library."""
    if name in _COPIED_ATTRIBUTES and owner.aliases and all(map(_is_library_object, owner.aliases)):
        return owner.but(aliases=(), setting=None)  # it may be one of a model's weights, which stays as it is
    if owner.is_setting:
        return owner.member(name)
    if name == "shape" and owner.setting and owner.missing is None:  # which no value of that setting would have
        return owner.but(setting=None)
    return owner


def _is_library_object(value: Value) -> bool:
    return isinstance(value, Instance) and value.state is not None


def as_called(callee: Unknown, arguments: Sequence[Value]) -> Unknown:
    """Corrects the setting of an unknown value that the code calls, since `--set` can give no function.

    The result `is_setting` if the call only reads a member, as `config.get("width", 8)` does.
    """
    if not callee.is_setting:
        return callee
    name = str(callee.setting)
    owner, _, method = name.rpartition(".")
    missing = callee.missing
    is_plain_method = any(hasattr(plain_type, method) for plain_type in (str, list, dict))
    if owner and is_plain_method and not holds_objects(arguments):  # or else the code may get at a layer through it
        if missing is not None:
            missing.names.pop(name, None)
        if method == "get" and arguments and isinstance(arguments[0], str):
            return callee.but(setting=owner).member(arguments[0])
        return callee.but(setting=owner)
    if missing is None:
        return callee.but(setting=None)
    missing.called.add(name)
    return callee.but(cause=f"{missing.owner} calls {name}, which is not given", setting=None, is_data=False)


def _partial_class(name: str, missing: MissingArguments | None) -> Class:
    """Makes the class of an object of which some members are known. It is unknown whether it has any other."""
    whole = not_given(name, missing)
    rest = Unknown(f"the code needs all of {name}, and --set gives a part; give it as a dict", is_data=True)

    def read(runtime: _Runtime, configuration: Instance, key: Value, default: Value = None) -> Value:
        if configuration.is_immutable and not isinstance(key, str):  # some of the samples
            return whole.but(at=runtime.at)
        if known(key) in _CHANGING_METHODS:
            configuration.is_immutable = False
        if known(key) in configuration.attributes:
            return runtime.changes.current(configuration.attributes[key])
        runtime.passed_over += 1  # a `try` around it may see it fail
        # It may be a method, such as `update`, whose call changes the object.
        return whole.member(str(key)).but(at=runtime.at, is_setting=True, aliases=(configuration,))

    def has(runtime: _Runtime, configuration: Instance, key: Value) -> bool:
        known(read(runtime, configuration, key))
        return True

    def write(runtime: _Runtime, configuration: Instance, key: str, value: Value) -> None:
        if configuration.is_immutable and not isinstance(key, str):  # some of the samples
            return
        runtime.changes.store(configuration, known(key), value)

    def refuse(runtime: _Runtime, configuration: Instance) -> NoReturn:
        raise CannotFollow(rest.but(at=runtime.at, aliases=(configuration,)))

    readers: Keywords = {
        **dict.fromkeys(("__getattr__", "__getitem__", "get"), read),
        **dict.fromkeys(_NEED_ALL_MEMBERS, refuse),
        "__contains__": has,
        "__bool__": lambda runtime, configuration: True,
    }
    attributes: Keywords = {key: Method(function, key, changes_receiver=False) for key, function in readers.items()}
    attributes["__setitem__"] = Method(write)
    attributes["__dict__"] = Property(Method(refuse))
    cls = Class(name, attributes=attributes)
    cls.unknown_base = Unknown(f"--set gives members of {name}, but not its type", is_data=True)
    return cls
