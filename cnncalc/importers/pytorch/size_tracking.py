"""Notices which sizes the model's own code reads. While those stay the same, its layers stand at another input size.

Reading a size is no operator, so the tracer does not see it. A tensor's class is changed to one that reports it.
"""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import torch

SizeListener = Callable[[Any, int | None], None]  # takes the tensor, and the axis or None for all


def can_track_sizes(module: Any) -> bool:
    """Whether tracking works in a module. TorchScript reads sizes in C++, and `type(x) is Tensor` would be false."""
    if isinstance(module, torch.jit.ScriptModule):
        return False
    code = getattr(module.forward, "__code__", None)
    may_compare_types = code is not None and "type" in code.co_names and "Tensor" in code.co_names
    return not may_compare_types


def track_sizes(tensor: Any, listener: SizeListener) -> None:
    """Makes a plain tensor tell the listener whenever one of its sizes is read."""
    if type(tensor) is torch.Tensor:
        tensor.__class__ = SizeTrackingTensor
        tensor._size_listener = listener


def _reporting_all_axes(method: Callable[..., Any]) -> Callable[..., Any]:
    def report_and_call(tensor: Any, *args: Any, **kwargs: Any) -> Any:
        tensor._size_listener(tensor, None)
        return method(tensor, *args, **kwargs)

    return report_and_call


class SizeTrackingTensor(torch.Tensor):  # type: ignore[misc]
    """A tensor that reports the reads of its sizes, and is otherwise plain."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    _size_listener: SizeListener = staticmethod(lambda tensor, axis: None)

    shape = property(_reporting_all_axes(torch.Tensor.size))
    numel = _reporting_all_axes(torch.Tensor.numel)
    nelement = _reporting_all_axes(torch.Tensor.nelement)
    stride = _reporting_all_axes(torch.Tensor.stride)

    def size(self, dim: int | None = None) -> Any:
        sizes = torch.Tensor.size(self) if dim is None else torch.Tensor.size(self, dim)
        if not _ignores_sizes(sys._getframe(1)):
            self._size_listener(self, dim)
        return sizes


SizeTrackingTensor.__name__ = "Tensor"  # as the model's own exceptions call it


def _ignores_sizes(caller: FrameType) -> bool:
    """Whether the caller is an adaptive pooling, which asks for all the sizes but uses one only in place of a None."""
    if caller.f_globals is not vars(torch.nn.functional) or not caller.f_code.co_name.startswith("adaptive_"):
        return False
    output_size = caller.f_locals.get("output_size")
    if isinstance(output_size, list | tuple):
        return None not in output_size
    return output_size is not None
