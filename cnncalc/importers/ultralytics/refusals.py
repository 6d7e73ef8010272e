"""Rows whose figures could be worked out, but that the package or PyTorch refuses."""

from fractions import Fraction
from math import floor

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import Shape, format_shape
from ...spec.expressions.values import Value, ValueList
from .table import Row


def check_input(row: Row, name: str, arguments: dict[str, Value], shape: Shape, giver: str) -> None:
    module, channels = row.module.text, shape[0]
    if len(shape) != 3:
        raise SourceError(Code.RANK, f"{name} needs maps, but {giver} gives {format_shape(shape)}")
    if arguments.get("c1", channels) != channels:
        message = f"{name} expects {arguments['c1']} channels; {giver} gives {channels}"
        raise SourceError(Code.INPUT_MISMATCH, message, f"write {channels} first: it is not scaled", row.arguments)
    if module in ("PSA", "C2PSA", "C2fPSA") and arguments["c2"] != channels:
        message = f"{module} must keep its channels, but {name} has {arguments['c2']}; {giver} gives {channels}"
        raise SourceError(Code.INPUT_MISMATCH, message, "give both rows the same channels", row.arguments)


def check_arguments(row: Row, name: str, arguments: dict[str, Value]) -> None:
    module, hidden, groups = row.module.text, _hidden(arguments), arguments.get("g")
    if module == "A2C2f" and hidden % 32:
        message = f"{name} has {hidden} hidden channels, but A2C2f needs a multiple of 32"
        raise SourceError(Code.NOT_DIVISIBLE, message, "change its channels or the width of the scale", row.arguments)
    # These build units with g, and then replace them with others.
    if module in ("C3Ghost", "C2fCIB", "C3k2") and isinstance(groups, int) and (groups < 1 or hidden % groups):
        message = f"{name} has {groups} groups, which do not divide its {hidden} hidden channels"
        raise SourceError(Code.NOT_DIVISIBLE, message, "give g a divisor of them, such as 1", row.arguments)
    if module in ("nn.MaxPool2d", "nn.AvgPool2d"):
        for kernel, padding in zip(_both_axes(arguments["kernel_size"]), _both_axes(arguments.get("padding", 0))):
            if isinstance(kernel, int) and isinstance(padding, int) and padding > kernel // 2:
                message = f"PyTorch refuses a padding of {padding} on a pooling kernel of {kernel}: more than half"
                raise SourceError(
                    Code.BAD_VALUE, message, "its arguments start [kernel_size, stride, padding]", row.arguments
                )
    if module == "nn.Upsample" and arguments.get("align_corners") is not None and arguments["mode"] == "nearest":
        raise SourceError(
            Code.BAD_VALUE, "PyTorch refuses align_corners with the mode nearest", "leave it out", row.arguments
        )


def _both_axes(value: Value) -> tuple[Value, ...]:
    return tuple(value) if isinstance(value, ValueList) else (value, value)


def _hidden(arguments: dict[str, Value]) -> int:
    channels, ratio = arguments.get("c2"), arguments.get("e", Fraction(1, 2))
    return floor(channels * ratio) if isinstance(channels, int) and isinstance(ratio, int | Fraction) else 0
