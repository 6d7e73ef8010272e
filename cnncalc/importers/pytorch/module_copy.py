"""Copies a module, so that running it leaves the caller's as it was."""

import copy
import warnings
from collections import OrderedDict
from types import FunctionType, MethodType
from typing import Any

import torch

_IMMUTABLE_TYPES = frozenset((int, float, bool, str, bytes, type(None), type, FunctionType, torch.dtype, torch.Size))


class ModuleCopy:
    """A copy of a module, in evaluation mode and on one device.

    `copy.deepcopy` would copy the weights, and take longer than all the rest of the analysis.
    """

    def __init__(self, module: Any, device: str) -> None:
        self.device = device
        self.copies: dict[int, Any] = {}  # by the id of the original, as `deepcopy` keeps them
        self.original_tensors: dict[int, Any] = {}  # by the id of the copy
        for tensor in (*module.parameters(), *module.buffers()):
            self._copy(tensor)  # first, so that `deepcopy` finds them done
        self.module = self._copy(module)

    def _copy(self, value: Any) -> Any:
        value_type = type(value)
        if value_type in _IMMUTABLE_TYPES:
            return value
        if id(value) in self.copies:
            return self.copies[id(value)]
        if value_type is OrderedDict or value_type is dict:
            # Filled here and not in a method of its own, since each module has a dozen dicts of hooks.
            copied = self.copies[id(value)] = value_type()
            for key, member in value.items():
                copied[key] = member if type(member) in _IMMUTABLE_TYPES else self._copy(member)
            return copied
        if value_type is list:
            return self._copy_list(value)
        if value_type is tuple or value_type is set:
            return value_type(map(self._copy, value))
        if value_type is MethodType:
            return MethodType(value.__func__, self._copy(value.__self__))
        if isinstance(value, torch.Tensor):
            return self._copy_tensor(value)
        if isinstance(value, torch.nn.Module) and not isinstance(value, torch.jit.ScriptModule):
            return self._copy_module(value)
        return self._copy_other(value)

    # A container is recorded before it is filled, since its members may refer back to it.

    def _copy_list(self, original: list[Any]) -> Any:
        copied: list[Any] = []
        self.copies[id(original)] = copied
        copied.extend(map(self._copy, original))
        return copied

    def _copy_module(self, original: Any) -> Any:
        copied = self.copies[id(original)] = object.__new__(type(original))
        vars(copied).update(self._copy(vars(original)), training=False, _compiled_call_impl=None)
        return copied

    def _copy_tensor(self, original: Any) -> Any:
        copied = self.copies[id(original)] = self._tensor_like(original)
        self.original_tensors[id(copied)] = original
        return copied

    def _tensor_like(self, original: Any) -> Any:
        if torch.nn.parameter.is_lazy(original):
            return type(original)(original.requires_grad, self.device, original.dtype)
        if self.device == "meta":
            dtype = torch.float32 if original.is_quantized else original.dtype
            tensor = torch.empty(original.shape, dtype=dtype, device="meta")
        else:
            tensor = original.detach().to(self.device, copy=True)
        if isinstance(original, torch.nn.Parameter):
            return torch.nn.Parameter(tensor, original.requires_grad)
        return tensor

    def _copy_other(self, original: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                copied = copy.deepcopy(original, self.copies)
        except Exception:  # a lock, an open file or the like, which the copy then shares
            return original
        if isinstance(copied, torch.nn.Module):
            copied.eval()
            for parameter, copied_parameter in zip(original.parameters(), copied.parameters()):
                copied_parameter.requires_grad_(parameter.requires_grad)  # which TorchScript's copy loses
        return copied
