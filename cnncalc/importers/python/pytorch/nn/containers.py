"""Modules that hold others: `Sequential`, the lists and dicts, and the wrappers for several devices."""

from functools import partial

from ...evaluator.library.iterators import iterator_over
from ...evaluator.operations import get_item, items_of, known_now, set_item
from ...evaluator.values import MISSING, Instance, Keywords, Value
from ..context import TableFunction, TorchContext
from ..tensor_state import is_parameter
from .members import CHILDREN, PARAMETERS, has_base, register, registry
from .module_class import add_child
from .table import add_module_class


def _members(context: TorchContext, container: Instance) -> Keywords:
    return registry(context, container, PARAMETERS if _holds_parameters(container) else CHILDREN)


def _holds_parameters(container: Instance) -> bool:
    return has_base(container, "ParameterList", "ParameterDict")


def _add(context: TorchContext, container: Instance, name: Value, member: Value) -> None:
    if not _holds_parameters(container):
        add_child(context, container, name, member)
    elif is_parameter(member):
        register(context, container, PARAMETERS, name, member)
    else:
        register(context, container, PARAMETERS, name, context.runtime.call(context.classes["Parameter"], [member]))


def _values(context: TorchContext, container: Instance) -> list[Value]:
    return list(_members(context, container).values())


def _length(context: TorchContext, container: Instance) -> int:
    return len(_members(context, container))


# Lists


def _append(context: TorchContext, container: Instance, module: Value) -> Instance:
    _add(context, container, str(_length(context, container)), module)
    return container


def _extend(context: TorchContext, container: Instance, modules: Value = None) -> Instance:
    if modules is not None:
        for module in items_of(context.runtime, modules):
            _append(context, container, module)
    return container


def _make_parameter_list(context: TorchContext, container: Instance, values: Value = None) -> None:
    _extend(context, container, values)


def _renumber(context: TorchContext, container: Instance, modules: list[Value]) -> None:
    context.runtime.changes.changing(container)
    _members(context, container).clear()
    _extend(context, container, modules)


def _insert(context: TorchContext, container: Instance, index: int, module: Value) -> Instance:
    modules = _values(context, container)
    modules.insert(index, module)
    _renumber(context, container, modules)
    return container


def _pop(context: TorchContext, container: Instance, key: Value) -> Value:
    popped = _get_position(context, container, key)
    modules = _values(context, container)
    set_item(context.runtime, modules, key, MISSING)
    _renumber(context, container, modules)
    return popped


def _get_position(context: TorchContext, container: Instance, key: Value) -> Value:
    runtime = context.runtime
    picked = get_item(runtime, list(_members(context, container).items()), key)
    if not isinstance(key, slice):
        return picked[1]
    if has_base(container, "Sequential"):
        return runtime.call(container.cls, [dict(picked)])
    return runtime.call(container.cls, [[module for _, module in picked]])


def _set_position(context: TorchContext, container: Instance, key: Value, module: Value) -> None:
    _add(context, container, get_item(context.runtime, list(_members(context, container)), key), module)


def _joined(context: TorchContext, container: Instance, other: Value) -> Value:
    joined = context.runtime.call(container.cls)
    return _extend(context, joined, [*_values(context, container), *items_of(context.runtime, other)])


def _make_sequential(context: TorchContext, sequential: Instance, *modules: Value) -> None:
    if len(modules) == 1 and isinstance(modules[0], dict):
        _update(context, sequential, modules[0])
    else:
        _extend(context, sequential, modules)


def _run_in_turn(context: TorchContext, sequential: Instance, input: Value) -> Value:
    for module in items_of(context.runtime, sequential):
        input = context.runtime.call(module, (input,))
    return input


_READING_LIST: dict[str, TableFunction] = {
    "__getitem__": _get_position,
    "__iter__": _values,
    "__len__": _length,
    "__add__": _joined,
}
_CHANGING_LIST: dict[str, TableFunction] = {
    "append": _append,
    "extend": _extend,
    "insert": _insert,
    "pop": _pop,
    "__iadd__": _extend,
    "__setitem__": _set_position,
    "__delitem__": _pop,
}
add_module_class("Sequential", _make_sequential, {**_READING_LIST, "forward": _run_in_turn}, _CHANGING_LIST)
add_module_class("ModuleList", _extend, _READING_LIST, _CHANGING_LIST)
add_module_class("ParameterList", _make_parameter_list, _READING_LIST, _CHANGING_LIST)

# Dicts

_UNKNOWN_ORDER_MARK = "_order_is_unknown"


def _update(context: TorchContext, container: Instance, modules: Value = None) -> None:
    modules = known_now(context.runtime, modules)
    if isinstance(modules, Instance):
        modules = _members(context, modules)
    if _holds_parameters(container) and isinstance(modules, dict) and list(modules) != sorted(modules):
        context.runtime.changes.store(container, _UNKNOWN_ORDER_MARK, True)
    pairs = modules.items() if isinstance(modules, dict) else items_of(context.runtime, modules or ())
    for name, module in pairs:
        _add(context, container, name, module)


def _make_parameter_dict(context: TorchContext, container: Instance, parameters: Value = None) -> None:
    _update(context, container, parameters)


def _pop_key(context: TorchContext, container: Instance, key: str) -> Value:
    context.runtime.changes.changing(container)
    return _members(context, container).pop(key)


def _view(name: str, context: TorchContext, container: Instance) -> Value:
    if _UNKNOWN_ORDER_MARK in container.attributes:
        cause = "a ParameterDict sorts the keys of a dict but not of an OrderedDict, which cnncalc does not tell apart"
        raise context.runtime.cannot_follow(cause)
    return list(getattr(_members(context, container), name)())


_READING_DICT: dict[str, TableFunction] = {
    "__getitem__": lambda context, container, key: get_item(context.runtime, _members(context, container), key),
    "__contains__": lambda context, container, key: key in _members(context, container),
    "__iter__": lambda context, container: iterator_over(_view("keys", context, container)),
    "__len__": _length,
    **{name: partial(_view, name) for name in ("keys", "values", "items")},
}
_CHANGING_DICT: dict[str, TableFunction] = {
    "update": _update,
    "pop": _pop_key,
    "__setitem__": _add,
    "__delitem__": _pop_key,
}
add_module_class("ModuleDict", _update, _READING_DICT, _CHANGING_DICT)
add_module_class("ParameterDict", _make_parameter_dict, _READING_DICT, _CHANGING_DICT)

# Wrappers


def _wrap(context: TorchContext, wrapper: Instance, module: Value, *args: Value, **kwargs: Value) -> None:
    add_child(context, wrapper, "module", module)


def _run_wrapped(context: TorchContext, wrapper: Instance, /, *args: Value, **kwargs: Value) -> Value:
    return context.runtime.call(context.runtime.get_attribute(wrapper, "module"), args, kwargs)


WRAPPERS = ("DataParallel", "DistributedDataParallel")
for _name in WRAPPERS:
    add_module_class(_name, _wrap, forward=_run_wrapped)
