"""A copy of a module that may be run, and so changed, in place of the caller's."""

import copy
import warnings
from collections import OrderedDict
from types import FunctionType, MethodType
from typing import Any

import torch

_IMMUTABLE = frozenset((int, float, bool, str, bytes, type(None), type, FunctionType, torch.dtype, torch.Size))


class Twin:
    """`copy.deepcopy` would copy the weights, and take longer than all the rest of the analysis."""

    def __init__(self, module: Any, device: str) -> None:
        self.device = device
        self.copies: dict[int, Any] = {}  # by the id of the original, as deepcopy keeps them
        for tensor in (*module.parameters(), *module.buffers()):
            self._copy(tensor)  # first, so that deepcopy finds them done
        self.module = self._copy(module)

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in _IMMUTABLE:
            return value
        if id(value) in self.copies:
            return self.copies[id(value)]
        made: Any
        if kind is OrderedDict or kind is dict:
            made = self.copies[id(value)] = kind()
            for key, each in value.items():
                made[key] = self._copy(each)
        elif kind is list:
            made = self.copies[id(value)] = []
            made += map(self._copy, value)
        elif kind is tuple or kind is set:
            made = kind(map(self._copy, value))
        elif kind is MethodType:
            made = MethodType(value.__func__, self._copy(value.__self__))
        elif isinstance(value, torch.Tensor):
            made = self.copies[id(value)] = self._tensor(value)
        elif isinstance(value, torch.nn.Module) and not isinstance(value, torch.jit.ScriptModule):
            made = self.copies[id(value)] = object.__new__(kind)
            vars(made).update(self._copy(vars(value)), training=False, _compiled_call_impl=None)
        else:
            made = self._other(value)
        return made

    def _tensor(self, tensor: Any) -> Any:
        if torch.nn.parameter.is_lazy(tensor):
            return type(tensor)(tensor.requires_grad, self.device, tensor.dtype)
        if self.device == "meta":
            made = torch.empty(
                tensor.shape, dtype=torch.float32 if tensor.is_quantized else tensor.dtype, device="meta"
            )
        else:
            made = tensor.detach().to(self.device, copy=True)
        return torch.nn.Parameter(made, tensor.requires_grad) if isinstance(tensor, torch.nn.Parameter) else made

    def _other(self, value: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                made = copy.deepcopy(value, self.copies)
        except Exception:  # a lock, an open file or the like
            return value
        if isinstance(made, torch.nn.Module):
            for original, copied in zip(value.parameters(), made.eval().parameters()):
                copied.requires_grad_(original.requires_grad)  # which TorchScript's copy loses
        return made
