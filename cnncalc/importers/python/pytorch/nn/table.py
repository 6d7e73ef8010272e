"""The table of PyTorch's module classes."""

from collections.abc import Mapping
from functools import partial
from inspect import signature
from typing import NamedTuple

from .....core.errors import SourceError
from ...evaluator.values import MISSING, Class, Instance, Raised, Unknown, Value
from ..context import TableFunction, TorchContext
from .members import initialize


class ModuleClass(NamedTuple):
    """A subclass of `nn.Module`. Its functions take the context and the module, and then PyTorch's arguments."""

    base: str
    constructor: TableFunction | None
    methods: Mapping[str, TableFunction]  # that leave the module as it is, such as `forward`
    changing_methods: Mapping[str, TableFunction]


MODULE_CLASSES: dict[str, ModuleClass] = {}
# Attributes that some of the real classes have, and that the table lacks.
_UNLISTED = frozenset(
    "_conv_forward _output_padding _reversed_padding_repeated_twice all_weights _all_weights _flat_weights mode "
    "reset_running_stats _reset_parameters _check_input_dim _qkv_same_embed_dim norm_type sparse max_norm".split()
)


def add_module_class(
    name: str,
    constructor: TableFunction | None = None,
    base: str = "Module",
    changing_methods: Mapping[str, TableFunction] | None = None,
    **methods: TableFunction,
) -> None:
    MODULE_CLASSES[name] = ModuleClass(base, constructor, methods, changing_methods or {})


def find_module_class(context: TorchContext, name: str) -> Value:
    """Gives the class that has this name, or MISSING."""
    if name not in context.classes:
        if name not in MODULE_CLASSES:
            return MISSING
        entry = MODULE_CLASSES[name]
        changing_methods = dict(entry.changing_methods)
        if entry.constructor:
            changing_methods["__init__"] = partial(_construct, name, entry.constructor)
        attributes = context.methods(entry.methods) | context.methods(changing_methods, changes_receiver=True)
        if entry.constructor:
            attributes["__init__"].name = name
        unlisted = _UNLISTED if "forward" in entry.methods and name != "Sequential" else ()
        context.classes[name] = Class(name, [find_module_class(context, entry.base)], attributes, unlisted)
    return context.classes[name]


def new_module(context: TorchContext, name: str, /, *args: Value, **kwargs: Value) -> Value:
    return context.runtime.call(find_module_class(context, name), args, kwargs)


def _construct(
    name: str, constructor: TableFunction, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value
) -> None:
    initialize(module)
    kwargs.pop("device", None)
    try:
        constructor(context, module, *args, **kwargs)
    except SourceError:
        if context.builder is not None:  # the pass goes on, without this module
            context.runtime.changes.doubt(module, Unknown("of an earlier error", is_reported=True))
        raise
    except TypeError:
        try:
            signature(constructor).bind(context, module, *args, **kwargs)
        except TypeError as error:
            raise Raised("TypeError", f"{name}() {error}", context.runtime.at) from None
        raise
