"""`torch.device`."""

from ..evaluator.operations import known_now
from ..evaluator.values import Class, Instance, Value, is_instance
from .context import TorchContext


def _make_device(context: TorchContext, type: Value, index: Value = None) -> Value:
    """Makes a device. One whose name is not known is the CPU, since the report is of a machine without a GPU."""
    if is_instance(type, context.classes["device"]):
        return type
    if isinstance(type, int):
        return _make_device(context, "cuda", type)
    name, _, number = (type if isinstance(type, str) else "cpu").partition(":")
    device = Instance(context.classes["device"])
    device.attributes["type"] = name
    device.attributes["index"] = int(number) if number.isdecimal() else index
    device.is_immutable = True
    return device


def _is_equal(context: TorchContext, device: Instance, other: Value) -> bool:
    return is_instance(known_now(context.runtime, other), device.cls) and device.attributes == other.attributes


def make_device_class(context: TorchContext) -> Class:
    cls = Class("device", attributes=context.methods({"__eq__": _is_equal}))
    cls.convert = context.builtin(_make_device, "device")
    return cls
