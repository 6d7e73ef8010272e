"""`nn.Module`."""

from functools import partial

from ....operators.tensors import constant_tensor
from ....pytorch.conventions import kind_of_buffer
from ...evaluator.library.iterators import iterator_over
from ...evaluator.operations import known_now, truth
from ...evaluator.values import MISSING, Class, Instance, PythonFunction, Raised, Unknown, Value
from ..context import TableFunction, TorchContext, itself, passed_over
from ..tensor_class import CASTS, dtype_among, set_requires_grad
from ..tensor_state import is_parameter, is_tensor
from . import members
from .calling import HOOKS_AFTER, HOOKS_BEFORE, add_hook, call_module, missing_forward
from .members import BUFFERS, CHILDREN, PARAMETERS, REGISTRIES, is_module, named_modules, register, registry

# Attributes that the real class has, and that the table lacks.
_UNLISTED = frozenset(
    "_apply __repr__ get_parameter get_buffer set_submodule _forward_hooks _forward_pre_hooks _backward_hooks "
    "_backward_pre_hooks _call_impl _load_from_state_dict _save_to_state_dict _named_members _version "
    "_non_persistent_buffers_set _state_dict_hooks _load_state_dict_pre_hooks dump_patches".split()
)
# Hooks that have no part in the forward pass.
_OTHER_HOOKS = (
    "register_backward_hook register_full_backward_hook register_full_backward_pre_hook _register_state_dict_hook "
    "register_state_dict_pre_hook register_state_dict_post_hook _register_load_state_dict_pre_hook "
    "register_load_state_dict_pre_hook register_load_state_dict_post_hook"
).split()

# Attributes


def _get_attribute(context: TorchContext, module: Instance, name: str) -> Value:
    for kind in reversed(REGISTRIES):  # the children first, since code asks for those most
        held = known_now(context.runtime, module.attributes.get(kind, ()))
        if name in held:
            return held[name]
    return MISSING


def set_attribute(context: TorchContext, module: Instance, name: str, value: Value) -> None:
    """Registers a module or a parameter, and keeps any other value as a plain attribute."""
    changes = context.runtime.changes
    value = changes.current(value)
    holder = _registry_holding(module, name)
    is_child = is_module(context, value)
    if is_child or is_parameter(value):
        kind = CHILDREN if is_child else PARAMETERS
        if holder != kind and (holder or name in module.attributes):
            _remove(context, module, name)
        register(context, module, kind, name, value)
    elif holder is None:
        changes.store(module, name, value)
    elif value is None or isinstance(value, Unknown) or (holder == BUFFERS and is_tensor(value)):
        register(context, module, holder, name, value)
    else:
        raise Raised(
            "TypeError", f"cannot assign this value to '{name}', which is a module or a weight", context.runtime.at
        )


def _registry_holding(module: Instance, name: str) -> str | None:
    for kind in REGISTRIES:
        if name in module.attributes.get(kind, ()):
            return kind
    return None


def _remove(context: TorchContext, module: Instance, name: str) -> None:
    if name in module.attributes:
        context.runtime.changes.store(module, name, MISSING)
    for kind in REGISTRIES:
        if name in registry(context, module, kind):
            context.runtime.changes.changing(module)
            del module.attributes[kind][name]


def add_child(context: TorchContext, parent: Instance, name: Value, module: Value) -> None:
    """Stands for `Module.add_module`."""
    if known_now(context.runtime, module) is not None and not is_module(context, module):
        cls = module if isinstance(module, Class) else context.runtime.class_of(module)
        error = Raised("TypeError", f"{cls.name if cls else 'a function'} is not a Module", context.runtime.at)
        if isinstance(module, list):
            error.hint = "unpack a list of layers with *"
        elif isinstance(module, Class):
            error.hint = f"write {module.name}()"
        raise error
    if not name or "." in name:
        raise Raised("KeyError", f"a module cannot have the name '{name}'", context.runtime.at)
    register(context, parent, CHILDREN, name, module)


def _register_buffer(
    context: TorchContext, module: Instance, name: str, tensor: Value, persistent: bool = True
) -> None:
    if isinstance(tensor, Unknown) and kind_of_buffer(name) == "constant":  # which counts only where a layer uses it
        context.runtime.changes.store(module, name, tensor.but(is_data=True))
    else:
        register(context, module, BUFFERS, name, tensor)


def _register_parameter(context: TorchContext, module: Instance, name: str, param: Value) -> None:
    register(context, module, PARAMETERS, name, param)


# Walking


def _named_modules(context: TorchContext, module: Instance, prefix: str = "") -> Value:
    return iterator_over([(name, member) for member, name in named_modules(context, module, prefix).items()])


def _named_children(context: TorchContext, module: Instance) -> Value:
    return iterator_over([(name, child) for child, name in members.named_children(context, module).items()])


def _weights(kind: str, context: TorchContext, module: Instance, prefix: str, recurse: bool) -> list[tuple[str, Value]]:
    modules = named_modules(context, module, prefix) if recurse else {module: prefix}
    return list(members.named_weights(context, modules, kind))


def _named_weights(kind: str, context: TorchContext, module: Instance, prefix: str = "", recurse: bool = True) -> Value:
    return iterator_over(_weights(kind, context, module, prefix, recurse))


def _unnamed_weights(kind: str, context: TorchContext, module: Instance, recurse: bool = True) -> Value:
    if not context.runtime.is_inside_object:
        context.mark_used(module)
    return iterator_over([weight for _, weight in _weights(kind, context, module, "", recurse)])


def _save_or_load(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for `state_dict` and `load_state_dict`, which show that a model is not just made to try it out."""
    if not context.runtime.is_inside_object:
        context.mark_used(module)
    return passed_over(context)


def _apply(context: TorchContext, module: Instance, fn: Value) -> Instance:
    for child in members.named_children(context, module):
        _apply(context, child, fn)
    context.runtime.call(fn, (module,))
    return module


def _get_submodule(context: TorchContext, module: Instance, target: str) -> Value:
    if not target:
        return module
    for name in target.split("."):
        module = context.runtime.get_attribute(module, name)
    return module


# Modes and dtypes


def _read_mode(context: TorchContext, module: Instance) -> Value:
    if context.builder is not None:
        context.builder.depends_on_mode = True
    return module.attributes["training"]


def _train(context: TorchContext, module: Instance, mode: Value = True) -> Instance:
    """Sets the mode. The script's own call changes no report, since each forward pass sets the mode first."""
    module.attributes["training"] = mode
    for child in registry(context, module, CHILDREN).values():
        if not isinstance(child, Instance):
            continue
        if isinstance(child.attributes.get("train", child.cls.find("train")), PythonFunction):
            context.runtime.call_method(child, "train", mode)
        else:
            _train(context, child, mode)
    return module


def _set_requires_grad(context: TorchContext, module: Instance, requires_grad: Value = True) -> Instance:
    for _, parameter in _weights(PARAMETERS, context, module, "", recurse=True):
        set_requires_grad(context, parameter, truth(context.runtime, requires_grad))
    return module


def _cast(dtype: str, context: TorchContext, module: Instance) -> Instance:
    for kind in (PARAMETERS, BUFFERS):
        for _, weight in _weights(kind, context, module, "", recurse=True):
            tensor = weight.state.tensor
            if "float" in tensor.dtype and tensor.dtype != dtype:
                context.runtime.changes.changing(weight)
                weight.state.tensor = constant_tensor(tensor.shape, tensor.values, dtype)
    return module


def _to(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> Instance:
    dtype = dtype_among(context, [*args, *kwargs.values()])
    return module if dtype is None else _cast(dtype, context, module)


_READING: dict[str, TableFunction] = {
    "__getattr__": _get_attribute,
    "__call__": call_module,
    "forward": missing_forward,
    "modules": lambda context, module: iterator_over(list(named_modules(context, module))),
    "children": lambda context, module: iterator_over(list(members.named_children(context, module))),
    "named_modules": _named_modules,
    "named_children": _named_children,
    "parameters": partial(_unnamed_weights, PARAMETERS),
    "buffers": partial(_unnamed_weights, BUFFERS),
    "named_parameters": partial(_named_weights, PARAMETERS),
    "named_buffers": partial(_named_weights, BUFFERS),
    "get_submodule": _get_submodule,
    "_get_name": lambda context, module: module.cls.name,
    "train": _train,
    "eval": lambda context, module: context.runtime.call_method(module, "train", False),
    **dict.fromkeys(("cuda", "xpu", "cpu", "share_memory", "to_empty"), itself),
    **dict.fromkeys(("state_dict", "load_state_dict"), _save_or_load),
    **dict.fromkeys(("zero_grad", "extra_repr", "compile"), passed_over),
    **dict.fromkeys(_OTHER_HOOKS, passed_over),
}
_CHANGING: dict[str, TableFunction] = {
    "__init__": lambda context, module: members.initialize(module),
    "__setattr__": set_attribute,
    "__delattr__": _remove,
    "add_module": add_child,
    "register_module": add_child,
    "register_buffer": _register_buffer,
    "register_parameter": _register_parameter,
    "register_forward_hook": partial(add_hook, HOOKS_AFTER),
    "register_forward_pre_hook": partial(add_hook, HOOKS_BEFORE),
    "apply": _apply,
    "requires_grad_": _set_requires_grad,
    "to": _to,
    "type": _to,
    **{name: partial(_cast, dtype) for name, dtype in CASTS.items() if "float" in dtype},
}


def make_module_class(context: TorchContext) -> Class:
    attributes = context.methods(_READING) | context.methods(_CHANGING, changes_receiver=True)
    attributes |= context.properties({"training": _read_mode}, {})
    return Class("Module", attributes=attributes, unlisted=_UNLISTED)
