"""The rules of Fourier transforms. A complex number is a last axis of size 2."""

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.window import Window
from ...operators.tensors import Tensor
from ..calls import OnnxCall, OnnxRule
from .stated import stated_operation

_COMPLEX = 2


def _bin_count(length: int, onesided: bool) -> int:
    """Counts the frequencies of a transform. Those of a real signal mirror each other, so one side is enough."""
    return length // 2 + 1 if onesided else length


def _stft(call: OnnxCall) -> Tensor:
    signal = call.tensor(0, min_rank=2)
    step = call.input_integer(1, "frame_step", minimum=1)
    if call.has_input(3):
        frame_length = call.input_integer(3, "frame_length", minimum=1)
    else:
        frame_length = call.weight(2, rank=1).size(0)  # of the window
    frame_count = Window(kernel=frame_length, stride=step).output(signal.size(1))
    if frame_count < 1:
        name = call.builder.name_for("stft")
        message = f"{name}'s frame of {frame_length} is longer than its input {call.builder.describe(signal)}"
        raise SourceError(Code.KERNEL_TOO_LARGE, message)
    bin_count = _bin_count(frame_length, call.flag("onesided", True))
    return stated_operation(call, (signal.size(0), frame_count, bin_count, _COMPLEX))


RULES: dict[str, OnnxRule] = {
    "STFT": _stft,
}
