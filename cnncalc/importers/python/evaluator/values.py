"""The values of evaluated code.

Numbers, strings, tuples, lists, dicts, sets, ranges and slices are Python's own. Everything else is an `Object` or an
`Unknown`, so evaluated code never gets hold of a real function, class or module.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import count
from typing import Any, NoReturn

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.spans import Span
from .missing import MissingArguments

Value = Any
Keywords = dict[str, Value]

MISSING: Value = object()
SCALARS = frozenset({int, float, bool, str, bytes, complex, range, type(None), type(...)})
CONTAINERS = frozenset({list, tuple, dict, set, frozenset})

next_serial = count().__next__


class Unknown:
    """A value that cannot be worked out. Any use of it by real Python code raises `CannotFollow`."""

    is_setting = False  # it is the very value that `setting` names, and nothing that is worked out from that
    missing: MissingArguments | None = None  # of which `setting` is one
    is_of_saved_model = False  # it is a model that the code loads, or comes of one

    def __init__(
        self,
        cause: str,
        at: Span | None = None,
        *,
        is_data: bool = False,
        is_reported: bool = False,
        setting: str | None = None,
        error: SourceError | None = None,
        aliases: tuple[Value, ...] = (),
    ) -> None:
        self.cause = cause  # a clause, such as "pandas is not a library that cnncalc reads"
        self.at = at
        self.is_data = is_data  # it is no part of a model, and calling it changes none
        self.is_reported = is_reported  # it comes of an error that the builder has already
        self.setting = setting  # the name by which `--set` would supply it
        self.error = error  # in the user's code, to report in place of the cause
        self.aliases = aliases  # known objects that it may be, or be a part of
        self.is_loaded = False  # it comes from a file that may hold a whole model
        self.is_batch = False  # it is a data set, or gives or holds its samples in their own shape
        self.path = ""  # the dotted name, if it is a member of a library that is not read

    @classmethod
    def from_error(cls, error: SourceError) -> "Unknown":
        """Stands for the value that an error prevents. The error is reported if the model depends on it."""
        return cls(error.message, error.at, error=error)

    def but(self, **changes: object) -> "Unknown":
        """Makes a copy with some fields changed."""
        copy = Unknown(self.cause)
        vars(copy).update(vars(self), is_setting=False)
        vars(copy).update(changes)
        return copy

    def member(self, name: str) -> "Unknown":
        """Gives an attribute or item of a value that `--set` would supply, as `config.width` is of `config`."""
        setting = f"{self.setting}.{name}"
        if self.missing is None:
            return self.but(setting=setting, is_setting=True)
        self.missing.add(setting)
        return self.but(cause=f"--set gives no {setting}", setting=setting, is_setting=True)

    def __deepcopy__(self, memo: dict[int, Value]) -> "Unknown":
        return self

    def _refuse(self, *_: object) -> NoReturn:
        raise CannotFollow(self)

    __bool__ = __len__ = __iter__ = __index__ = __int__ = __float__ = __getitem__ = __contains__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __str__ = __format__ = __neg__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __rmod__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _refuse


class CannotFollow(Exception):
    """The work at hand needs a value that is unknown."""

    def __init__(self, unknown: Unknown) -> None:
        super().__init__(unknown.cause)
        self.unknown = unknown


class Undecided(Exception):
    """It is unknown which code runs next, so the whole statement or forward pass is given up."""

    def __init__(self, unknown: Unknown) -> None:
        super().__init__(unknown.cause)
        self.unknown = unknown


class Object:
    """A value with an identity and attributes."""

    def __init__(self, attributes: Keywords | None = None) -> None:
        self.attributes: Keywords = {} if attributes is None else attributes
        self.serial = next_serial()  # tells whether it is older than a branch that may not run

    def __deepcopy__(self, memo: dict[int, Value]) -> "Object":
        """Classes, functions and modules are not copied, as in Python."""
        return self


class PythonScope(Object):
    """The variables of a function call, a class body or a comprehension."""

    def __init__(self, parent: "PythonScope | None", variables: Keywords | None = None) -> None:
        super().__init__(variables)
        self.parent = parent


class Module(PythonScope):
    """A file of the project, or a table that stands for a library's module."""

    def __init__(self, name: str, members: Keywords | None = None, *, is_data: bool = False) -> None:
        super().__init__(None, members)
        self.name = name
        self.is_data = is_data  # whether the members that the table lacks are `Unknown.is_data`
        self.is_file = False  # and no table
        self.find_member: Callable[[str], Value] | None = None  # for a name that it lacks; may give MISSING
        self.star_imports: list[Value] = []


class Class(Object):
    """A class of the user's, or of a table.

    `unlisted` are the attributes that the real class has and the table lacks, which are unknown. None means any name.
    """

    def __init__(
        self,
        name: str,
        bases: Sequence["Class"] = (),
        attributes: Keywords | None = None,
        unlisted: Collection[str] | None = (),
    ) -> None:
        super().__init__(attributes)
        self.name = name
        self.bases = tuple(bases)
        self.unlisted = unlisted
        self.mro: list[Class] = [self, *_merge_orders(bases)]
        self.at: Span | None = None  # of the definition, if it is in source code
        self.unknown_base: Unknown | None = None  # what it stands for, if it is a base that is not followed
        self.virtual_subclasses: frozenset[str] = frozenset()  # the names of types that count as its own
        self.has_instance: Callable[[Value], bool] | None = None  # answers `isinstance`, as a metaclass may
        self.convert: Value = None  # is called in place of making an instance, as for `int`
        self.find_member: Callable[[str], Value] | None = None  # for a name that it lacks; may give MISSING
        self.own_methods: Keywords = {}  # special methods of the class itself, as an enum has `__iter__`
        # Makes a class that has this one as a base, from its name, bases and attributes, as a metaclass does.
        self.make_subclass: Callable[[str, list[Value], Keywords], Class] | None = None

    def find(self, name: str) -> Value:
        """Looks an attribute up in the class and its bases. May give MISSING."""
        for cls in self.mro:
            if name in cls.attributes:
                return cls.attributes[name]
        return self.find_member(name) if self.find_member else MISSING

    def find_after(self, base: "Class", name: str) -> Value:
        """Looks an attribute up in the bases that follow one of them, as `super()` does. May give MISSING."""
        for cls in self.mro[self.mro.index(base) + 1 :]:
            if name in cls.attributes:
                return cls.attributes[name]
        return MISSING

    def may_have(self, name: str) -> bool:
        """Whether the real class may have an attribute that `find` does not give."""
        return any(cls.unlisted is None or name in cls.unlisted for cls in self.mro)


def _merge_orders(bases: Sequence[Class]) -> list[Class]:
    """Orders a class's ancestors as Python does (C3)."""
    if len(bases) == 1:
        return bases[0].mro
    orders = [*(list(base.mro) for base in bases), list(bases)]
    merged = []
    while orders := [order for order in orders if order]:
        heads = [order[0] for order in orders if not any(order[0] in other[1:] for other in orders)]
        if not heads:
            raise CannotFollow(Unknown("the bases of a class have no consistent order"))
        merged.append(heads[0])
        orders = [[cls for cls in order if cls is not heads[0]] for order in orders]
    return merged


class Instance(Object):
    """An instance of a `Class`. A table keeps what it knows of it in `state`, out of the code's reach."""

    is_immutable = False  # so that no call can put it in doubt

    def __init__(self, cls: Class, state: Any = None, at: Span | None = None) -> None:
        self.attributes = {}
        self.serial = next_serial()
        self.cls = cls
        self.state = state
        self.at = at  # of the call that made it

    def __deepcopy__(self, memo: dict[int, Value]) -> "Instance":
        duplicate = memo[id(self)] = Instance(self.cls, at=self.at)
        duplicate.attributes = deepcopy(self.attributes, memo)
        duplicate.state = deepcopy(self.state, memo)
        return duplicate


class WithAttributes:
    """A base for a number or string that also has the attributes of an instance, as a member of an `IntEnum` does."""

    instance: Instance

    def __deepcopy__(self, memo: dict[int, Value]) -> "WithAttributes":
        return self


class PythonFunction(Object):
    """A function or lambda in source code."""

    def __init__(self, name: str, definition: ast.FunctionDef | ast.Lambda, defaults: Keywords, at: Span) -> None:
        super().__init__({"__name__": name})
        self.name = name
        self.definition = definition
        self.parameters = declared = definition.args
        # Without `*args` and `**kwargs`
        self.parameter_names = [named.arg for named in (*declared.posonlyargs, *declared.args, *declared.kwonlyargs)]
        self.defaults = defaults
        self.at = at
        self.run: Callable[[Keywords], Value]  # evaluates the body, given the parameters' values
        self.owner: Class | None = None  # the class in whose body it stands, for `super()`


class Builtin(Object):
    """A function of a table, which is called as `function(runtime, *args, **kwargs)`.

    If the table has a `context` of its own, the function gets that in place of the runtime.
    """

    def __init__(self, function: Callable[..., Value], name: str = "", context: object = None) -> None:
        super().__init__()
        self.function = function
        self.name = name or function.__name__.strip("_")
        self.context = context


class Method(Builtin):
    """A method of a table's class, which is called as `function(runtime, instance, *args, **kwargs)`.

    If a call cannot be followed, the instance is put in doubt, unless the method never changes it.
    """

    def __init__(
        self, function: Callable[..., Value], name: str = "", context: object = None, *, changes_receiver: bool = True
    ) -> None:
        super().__init__(function, name, context)
        self.changes_receiver = changes_receiver


def table_functions(**functions: Callable[..., Value]) -> Keywords:
    return {name: Builtin(function, name) for name, function in functions.items()}


def table_methods(**functions: Callable[..., Value]) -> Keywords:
    return {name: Method(function, name) for name, function in functions.items()}


class BoundMethod(Object):
    """A function together with its first argument."""

    def __init__(self, function: Value, receiver: Value) -> None:
        self.attributes = {}
        self.serial = next_serial()
        self.function = function
        self.receiver = receiver

    def __deepcopy__(self, memo: dict[int, Value]) -> "BoundMethod":
        return BoundMethod(self.function, deepcopy(self.receiver, memo))


class Property(Object):
    """An attribute that calls `getter` with the instance."""

    def __init__(self, getter: Value, setter: Value = None) -> None:
        super().__init__()
        self.getter = getter
        self.setter = setter


class StaticMethod(Object):
    """A function in a class that does not get the instance. A class method gets the class."""

    def __init__(self, function: Value, takes_class: bool = False) -> None:
        super().__init__()
        self.function = function
        self.takes_class = takes_class


class Super(Object):
    """What `super()` gives: the receiver, as the classes after `cls` see it."""

    def __init__(self, cls: Class, receiver: Value) -> None:
        super().__init__()
        self.cls = cls
        self.receiver = receiver


class PythonIterator(Object):
    """Items that can be taken once. Each is worked out by `source` when it is asked for, as in Python."""

    def __init__(self, source: Iterable[Value], inputs: Iterable[Value], size: int | None = None) -> None:
        super().__init__()
        self.source = iter(source)
        self.inputs = list(inputs)  # what the items come from
        self.size = size  # the most items that it gives, if that is known
        self.is_running = False


class DictView:
    """What a dict's `keys`, `values` or `items` gives, which shows the dict as it is when the view is read."""

    def __init__(self, content: dict[Value, Value], kind: str, check: Callable[[Value], Value]) -> None:
        """`check` raises `CannotFollow` if the dict is in doubt."""
        self.real_view: Collection[Value] = getattr(content, kind)()
        self._check = partial(check, content)

    def __iter__(self) -> Iterator[Value]:
        self._check()
        return iter(self.real_view)

    def __len__(self) -> int:
        self._check()
        return len(self.real_view)

    def _refuse(self, *_: object) -> NoReturn:
        raise CannotFollow(Unknown("cnncalc does not follow this use of a dict's keys, values or items"))

    __eq__ = __ne__ = __le__ = __ge__ = __and__ = __rand__ = __or__ = __ror__ = __sub__ = __rsub__ = _refuse
    __hash__ = __deepcopy__ = _refuse


class Raised(SourceError):
    """The evaluated code raises an exception, as it would in Python."""

    def __init__(self, type_name: str, text: str, at: Span | None = None, exception: Instance | None = None) -> None:
        message = f"{type_name}: {text}" if text else type_name
        super().__init__(Code.MODEL_FAILED, f"the code raises {message}", at=at)
        self.type_name = type_name
        self.exception = exception
        self.is_success = type_name == "SystemExit" and not text  # the program ends, having done its work

    def __reduce__(self) -> tuple[object, ...]:
        return SourceError, (self.code, self.message, self.hint, self.at)


def is_instance(value: Value, cls: Class) -> bool:
    return isinstance(value, Instance) and cls in value.cls.mro


def known(value: Value) -> Value:
    """Returns a value. Raises `CannotFollow` if it is unknown, or is a tuple or list with an unknown item."""
    items = value if type(value) in (tuple, list) else (value,)
    for item in items:
        if isinstance(item, Unknown):
            raise CannotFollow(item)
    return value
