"""Walks a module's children, parameters and buffers, which it keeps in dicts as PyTorch's modules do."""

from collections.abc import Iterator
from functools import cache

from ...evaluator.operations import known_now
from ...evaluator.values import CannotFollow, Instance, Keywords, Raised, Unknown, Value, is_instance
from ..context import TorchContext

CHILDREN = "_modules"
PARAMETERS = "_parameters"
BUFFERS = "_buffers"
LAZY_MARK = "_is_lazy"  # an attribute that a lazy module has until it runs
REGISTRIES = (PARAMETERS, BUFFERS, CHILDREN)


def is_module(context: TorchContext, value: Value) -> bool:
    return is_instance(value, context.classes["Module"])


def has_base(module: Instance, *names: str) -> bool:
    """Whether a module is an instance of one of PyTorch's classes that have these names."""
    return any(cls.name in names and cls.at is None for cls in module.cls.mro)


def is_lazy(module: Instance) -> bool:
    return LAZY_MARK in module.attributes


def initialize(module: Instance) -> None:
    """Does what `nn.Module.__init__` does."""
    module.state = ()  # any state marks it as a library's object
    module.attributes.update({"training": True, PARAMETERS: {}, BUFFERS: {}, CHILDREN: {}})


def registry(context: TorchContext, module: Instance, kind: str) -> Keywords:
    """Gives one of a module's `REGISTRIES`."""
    try:
        members: Keywords = module.attributes[kind]
    except KeyError:
        message = f"{module.cls.name} is used before Module.__init__() is called"
        error = Raised("AttributeError", message, context.runtime.at)
        error.hint = "start __init__ with super().__init__()"
        raise error from None
    if type(members) is not dict or context.runtime.changes.doubts:
        known_now(context.runtime, members)
    return members


def register(context: TorchContext, module: Instance, kind: str, name: str, value: Value) -> None:
    members = registry(context, module, kind)
    context.runtime.changes.changing(module)
    members[name] = value


def named_children(context: TorchContext, module: Instance) -> dict[Instance, str]:
    """Lists a module's children, each once. Raises `CannotFollow` if it may have others."""
    if Unknown in map(type, module.attributes.values()):
        _check_holds_no_unknown_module(module)
    names: dict[Instance, str] = {}
    for name, child in registry(context, module, CHILDREN).items():
        if child is not None:
            names.setdefault(known_now(context.runtime, child), name)
    return names


def _check_holds_no_unknown_module(module: Instance) -> None:
    for value in module.attributes.values():
        if isinstance(value, Unknown) and not value.is_data and not value.is_reported:
            raise CannotFollow(value)


def named_modules(context: TorchContext, root: Instance, prefix: str = "") -> dict[Instance, str]:
    """Lists a module and all those inside it, each once, with its dotted name."""
    names: dict[Instance, str] = {}
    pending = [(root, prefix)]
    while pending:
        module, name = pending.pop()
        if module not in names:
            names[module] = name
            for child, child_name in reversed(named_children(context, module).items()):
                pending.append((child, dotted(name, child_name)))
    context.runtime.spend(len(names))
    return names


def named_weights(context: TorchContext, modules: dict[Instance, str], kind: str) -> Iterator[tuple[str, Instance]]:
    """Yields the parameters or the buffers of some modules, each once."""
    seen = set()
    for module, prefix in modules.items():
        for name, weight in registry(context, module, kind).items():
            if weight is not None and known_now(context.runtime, weight) not in seen:
                seen.add(weight)
                yield dotted(prefix, name), weight


def dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


@cache
def _split(names: str) -> list[str]:
    return names.split()


def attributes_of(context: TorchContext, module: Instance, names: str) -> list[Value]:
    """Reads some attributes, whose names have spaces between them."""
    if module.cls.at is None:  # PyTorch's own classes have no property or hook that could come between
        at_hand = registry(context, module, PARAMETERS) | registry(context, module, BUFFERS) | module.attributes
        try:
            return list(map(at_hand.__getitem__, _split(names)))
        except KeyError:
            pass  # it is a child, or the code has deleted it
    return [context.runtime.get_attribute(module, name) for name in _split(names)]
