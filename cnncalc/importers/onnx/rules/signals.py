"""The rules of Fourier transforms and their tables. The last axis of a signal holds its real and imaginary parts."""

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.shapes import with_axis
from ....core.window import Window
from ...operators.tensors import Tensor, constant_tensor
from ..calls import OnnxCall, OnnxRule
from .stated import stated_operation

_REAL = 1
_COMPLEX = 2
_OPSET_WITH_AXIS_INPUT = 20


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


def _dft(call: OnnxCall) -> Tensor:
    signal = call.tensor(0, min_rank=2)
    default_axis = -2 if call.opset >= _OPSET_WITH_AXIS_INPUT else 1
    axes = call.input_integers(2, "axis") or [default_axis]
    axis = call.builder.axis(signal, axes[0])
    if axis == signal.rank - 1:
        raise call.invalid("its axis is that of the real and imaginary parts")
    onesided = call.flag("onesided")
    gives_real_signal = onesided and call.flag("inverse")
    if call.has_input(1):
        length = call.input_integer(1, "dft_length", minimum=1)
    elif gives_real_signal:
        length = 2 * (signal.size(axis) - 1)
    else:
        length = signal.size(axis)
    if gives_real_signal:
        return stated_operation(call, (*with_axis(signal.shape, axis, length)[:-1], _REAL))
    return stated_operation(call, (*with_axis(signal.shape, axis, _bin_count(length, onesided))[:-1], _COMPLEX))


def _window_function(call: OnnxCall) -> Tensor:
    return constant_tensor([call.input_integer(0, "size", minimum=0)])


def _mel_matrix(call: OnnxCall) -> Tensor:
    mel_bin_count = call.input_integer(0, "num_mel_bins", minimum=1)
    length = call.input_integer(1, "dft_length", minimum=1)
    return constant_tensor([_bin_count(length, onesided=True), mel_bin_count])


RULES: dict[str, OnnxRule] = {
    "STFT": _stft,
    "DFT": _dft,
    **dict.fromkeys(("HannWindow", "HammingWindow", "BlackmanWindow"), _window_function),
    "MelWeightMatrix": _mel_matrix,
}
