"""The table of PyTorch's module classes."""

from collections.abc import Collection, Mapping
from functools import partial
from inspect import signature
from typing import NamedTuple

from .....core.errors import SourceError
from ...evaluator.values import MISSING, CannotFollow, Class, Instance, Raised, StaticMethod, Unknown, Value
from ..context import TableFunction, TorchContext
from .members import initialize


class ModuleClass(NamedTuple):
    """A subclass of `nn.Module`. Its functions take the context and the module, and then PyTorch's arguments."""

    base: str
    constructor: TableFunction | None
    methods: Mapping[str, TableFunction]  # that leave the module as it is, such as `forward`
    changing_methods: Mapping[str, TableFunction]
    static_methods: Mapping[str, TableFunction]


MODULE_CLASSES: dict[str, ModuleClass] = {}
# Attributes that some of the real classes have, and that the table lacks.
_UNLISTED = frozenset(
    "_conv_forward _output_padding _reversed_padding_repeated_twice all_weights _all_weights _flat_weights mode "
    "reset_running_stats _reset_parameters _check_input_dim _qkv_same_embed_dim norm_type sparse max_norm "
    "_sa_block _mha_block _ff_block add_zero_attn scale_grad_by_freq process_group _flat_weights_names proj_size "
    "nonlinearity check_input check_forward_args check_hidden_size permute_hidden has_uninitialized_params "
    "initialize_parameters".split()
)
_UNLISTED_BY_CLASS: dict[str, Collection[str]] = {
    "ModuleDict": ("clear",),
    "ParameterDict": ("clear", "copy", "fromkeys", "get", "popitem", "setdefault"),
    "ReLU6": ("min_val", "max_val"),
    "UpsamplingNearest2d": ("align_corners", "recompute_scale_factor"),
    "UpsamplingBilinear2d": ("align_corners", "recompute_scale_factor"),
    "Sequential": (),
    "_Loss": "reduction weight pos_weight ignore_index label_smoothing beta delta margin blank".split(),
}


def add_module_class(
    name: str,
    constructor: TableFunction | None = None,
    methods: Mapping[str, TableFunction] = {},
    changing_methods: Mapping[str, TableFunction] = {},
    *,
    base: str = "Module",
    forward: TableFunction | None = None,
    static_methods: Mapping[str, TableFunction] = {},
) -> None:
    """Lists a class of `torch.nn` in the table."""
    if forward:
        methods = {**methods, "forward": forward}
    MODULE_CLASSES[name] = ModuleClass(base, constructor, methods, changing_methods, static_methods)


def find_module_class(context: TorchContext, name: str) -> Value:
    """Gives the class that has this name, or MISSING."""
    if name not in context.classes and name in MODULE_CLASSES:
        context.classes[name] = _make_class(context, name, MODULE_CLASSES[name])
    return context.classes.get(name, MISSING)


def _make_class(context: TorchContext, name: str, entry: ModuleClass) -> Class:
    attributes = context.methods(entry.methods) | context.methods(entry.changing_methods, changes_receiver=True)
    for method_name, function in context.builtins(entry.static_methods).items():
        attributes[method_name] = StaticMethod(function)
    if entry.constructor:
        constructor = {name: partial(_construct, name, entry.constructor)}  # errors call it by the class's name
        attributes["__init__"] = context.methods(constructor, changes_receiver=True)[name]
    unlisted = _UNLISTED_BY_CLASS.get(name, _UNLISTED if "forward" in entry.methods else ())
    return Class(name, [find_module_class(context, entry.base)], attributes, unlisted)


def new_module(context: TorchContext, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Makes an instance of one of the table's classes."""
    return context.runtime.call(find_module_class(context, name), args, kwargs)


def _construct(
    name: str, constructor: TableFunction, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value
) -> None:
    """Runs a class's constructor, and raises what Python would if that does not take the arguments."""
    initialize(module)
    kwargs.pop("device", None)
    try:
        constructor(context, module, *args, **kwargs)
    except SourceError:
        if context.builder is not None:  # the pass goes on, without this module
            context.runtime.changes.doubt(module, Unknown("of an earlier error", is_reported=True))
        raise
    except CannotFollow as error:
        if error.unknown.is_reported:  # for which the evaluator itself doubts nothing
            context.runtime.changes.doubt(module, error.unknown)
        raise
    except TypeError:
        try:
            signature(constructor).bind(context, module, *args, **kwargs)
        except TypeError as error:
            raise Raised("TypeError", f"{name}() {error}", context.runtime.at) from None
        raise
