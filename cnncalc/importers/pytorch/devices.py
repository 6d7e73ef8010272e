"""Lets code that was written for a GPU, or for training, run on a twin."""

from typing import Any

import torch

from ...core.codes import Code
from ...core.errors import SourceError

_MOVES = (torch.Tensor.cuda, torch.Tensor.cpu, torch.Tensor.pin_memory)
_GRADIENT_HOOKS = (torch.Tensor.register_hook, torch.Tensor.retain_grad)
_BACKWARD = (torch.autograd.grad, torch.autograd.backward, torch.Tensor.backward)
_DEVICES = (str, torch.device, int)


class WithoutGpu(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """A tensor stays where it is, and one that is made for a GPU is made on the CPU."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if function in _MOVES:
            return args[0]
        if function is torch.Tensor.type and len(args) > 1 and isinstance(args[1], type(torch.FloatTensor)):
            return args[0].to(args[1].dtype)  # such a type names a device too
        is_move = function is torch.Tensor.to
        if is_move and len(args) > 1 and type(args[1]) in _DEVICES:
            args = (args[0], _place(args[1], args[0]), *args[2:])
        elif kwargs.get("device") is not None:
            kwargs = kwargs | {"device": _place(kwargs["device"], args[0] if is_move else None)}
        return function(*args, **kwargs)


class InForward(WithoutGpu):
    """The pass runs in inference mode, and an input that is a mask is made up of real numbers like any other."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in _GRADIENT_HOOKS:
            return None
        if function is torch.Tensor.__invert__ and args[0].is_floating_point():
            return ~args[0].bool()
        if function in _BACKWARD:
            raise SourceError(Code.UNSUPPORTED, "cnncalc cannot count a backward pass inside the forward pass")
        return super().__torch_function__(function, types, args, kwargs)


class EmptyOnMeta(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Layers start their weights from `torch.empty`. Other tensors keep the values that RegNet's constructor needs."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return function(*args, **(kwargs or {}) | ({"device": "meta"} if function is torch.empty else {}))


def _place(device: object, moved: Any) -> str:
    return "meta" if str(device) == "meta" or (moved is not None and moved.is_meta) else "cpu"
