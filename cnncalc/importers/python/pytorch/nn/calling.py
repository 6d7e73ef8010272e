"""Calls a module: in the forward pass, in a constructor that tries it on a dummy tensor, or in the script."""

from .....core.errors import SourceError
from ....operators.modules import ModuleCall
from ...evaluator.operations import known_now
from ...evaluator.runtime import Runtime
from ...evaluator.values import Builtin, CannotFollow, Class, Instance, Keywords, Raised, Unknown, Value
from ..calls import not_followed
from ..context import TorchContext
from ..examples import note_call
from ..tensor_state import is_tensor
from . import members
from .members import CHILDREN, named_modules

HOOKS_BEFORE = "_forward_pre_hooks"
HOOKS_AFTER = "_forward_hooks"


def call_module(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for `Module.__call__`."""
    runtime = context.runtime
    if context.builder is None:
        has_unknown_input = any(isinstance(value, Unknown) for value in (*args, *kwargs.values()))
        if has_unknown_input or not (runtime.under_construction or context.is_probing):
            result = note_call(context, module, args, kwargs)
            if kwargs or len(args) != 1 or not is_tensor(args[0]):
                return result
            return _probe(context, module, args[0], result)
    return _run_with_hooks(context, module, args, kwargs)


def _probe(context: TorchContext, module: Instance, input: Instance, unknown: Unknown) -> Value:
    """Follows the script's call of PyTorch's own layers, by which it may find the size for the next one."""
    if module.cls.at is not None or context.runtime.changes.trials:
        return unknown
    context.is_probing = True
    try:
        if any(member.cls.at is not None or members.is_lazy(member) for member in named_modules(context, module)):
            return unknown
        return _run_with_hooks(context, module, (input,), {})
    except (SourceError, CannotFollow):  # which the forward pass reports, if it is the model's
        return unknown
    finally:
        context.is_probing = False


def _run_with_hooks(context: TorchContext, module: Instance, args: tuple[Value, ...], kwargs: Keywords) -> Value:
    runtime = context.runtime
    if HOOKS_BEFORE in module.attributes:
        args = _run_hooks_before(runtime, module, args)
    call = _enter(context, module)
    result = runtime.call_own_method(module, "forward", args, kwargs)
    _leave(context, call)
    if HOOKS_AFTER in module.attributes:
        result = _run_hooks_after(runtime, module, args, result)
    if isinstance(result, Unknown) and context.builder is not None:
        return not_followed(context, result)
    return result


def _run_hooks_before(runtime: Runtime, module: Instance, args: tuple[Value, ...]) -> tuple[Value, ...]:
    for hook in list(module.attributes[HOOKS_BEFORE].values()):
        replacement = known_now(runtime, runtime.call(hook, (module, args)))
        if replacement is not None:
            args = replacement if isinstance(replacement, tuple) else (replacement,)
    return args


def _run_hooks_after(runtime: Runtime, module: Instance, args: tuple[Value, ...], result: Value) -> Value:
    for hook in list(module.attributes[HOOKS_AFTER].values()):
        replacement = runtime.call(hook, (module, args, result))
        if replacement is not None:
            result = replacement
    return result


def grouping_forward(context: TorchContext, module: Instance, forward: Value) -> Value:
    """Gives a module's `forward` as the code sees it during the pass, so that a direct call gets the group too."""
    if module not in context.module_names:
        return forward

    def run_in_group(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
        call = _enter(context, module)
        result = runtime.call(forward, args, kwargs)
        _leave(context, call)
        return result

    return Builtin(run_in_group, "forward")


def _enter(context: TorchContext, module: Instance) -> ModuleCall | None:
    """Makes a module the group of the nodes to come, if it is a part of the model."""
    builder = context.builder
    context.running_module = module
    name = context.module_names.get(module)
    if builder is None or not name:
        return None
    is_leaf = not module.attributes[CHILDREN] or members.has_base(module, "MultiheadAttention")
    call = builder.enter_module(name, module.cls.name, is_leaf)
    call.called_at = context.runtime.at
    if is_leaf and module.cls.at is None:
        call.module = name
        call.made_at = module.at
    return call


def _leave(context: TorchContext, call: ModuleCall | None) -> None:
    if context.builder and call:
        context.builder.leave_module(call)


def missing_forward(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
    error = Raised("NotImplementedError", f"{module.cls.name} has no forward method", context.runtime.at)
    error.hint = "check the name and the indentation of forward, and call the members of a ModuleList one by one"
    raise error


def add_hook(kind: str, context: TorchContext, module: Instance, hook: Value) -> Instance:
    """Registers a hook, and gives the handle that removes it."""
    hooks = module.attributes.setdefault(kind, {})
    key = max(hooks, default=0) + 1
    context.runtime.changes.changing(module)
    hooks[key] = hook

    def remove(context: TorchContext, handle: Instance) -> None:
        context.runtime.changes.changing(module)
        hooks.pop(key, None)

    return Instance(Class("RemovableHandle", attributes=context.methods({"remove": remove})))
