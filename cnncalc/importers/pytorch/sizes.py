"""Notices which sizes the model's own code reads. While those stay the same, its layers stand at another input size."""

import sys
from collections.abc import Callable
from typing import Any

import torch

Listener = Callable[[Any, int | None], None]  # takes the tensor, and the axis or None for all
_PLAIN = torch.Tensor


def can_be_heard(module: Any) -> bool:
    """Listening changes a tensor's class, which `type(x) is Tensor` would notice. TorchScript reads sizes in C++."""
    if isinstance(module, torch.jit.ScriptModule):
        return False
    code = getattr(module.forward, "__code__", None)
    return not code or not {"type", "Tensor"} <= set(code.co_names)


def listen(tensor: Any, listener: Listener) -> None:
    """Reading a size is no operator, so a dispatch mode does not see it."""
    if type(tensor) is _PLAIN:
        tensor.__class__, tensor._listener = _Heard, listener


def _reading(method: Callable[..., Any]) -> Callable[..., Any]:
    def read(tensor: Any, *args: Any, **kwargs: Any) -> Any:
        tensor._listener(tensor, None)
        return method(tensor, *args, **kwargs)

    return read


class _Heard(torch.Tensor):  # type: ignore[misc]
    __torch_function__ = torch._C._disabled_torch_function_impl
    _listener: Listener = staticmethod(lambda tensor, axis: None)

    shape = property(_reading(_PLAIN.size))
    numel = nelement = _reading(_PLAIN.numel)
    stride = _reading(_PLAIN.stride)

    def size(self, dim: int | None = None) -> Any:
        sizes = _PLAIN.size(self) if dim is None else _PLAIN.size(self, dim)
        caller = sys._getframe(1)
        # Adaptive pooling asks for all the sizes, but uses them only in place of a None.
        is_idle = caller.f_globals is vars(torch.nn.functional) and caller.f_code.co_name.startswith("adaptive_")
        if not is_idle or "None" in str(caller.f_locals.get("output_size")):
            self._listener(self, dim)
        return sizes
