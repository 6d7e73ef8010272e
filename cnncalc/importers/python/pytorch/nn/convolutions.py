"""The modules that convolve."""

from functools import partial

from .....core.codes import Code
from .....core.errors import SourceError
from ...evaluator.values import Instance, Keywords, Value
from ..calls import call_function, plain_argument
from ..context import TorchContext
from ..functions.table import per_axis, pytorch_error, whole_number, whole_numbers
from .known_layers import apply_known_layer
from .members import attributes_of, is_lazy
from .weights import (
    add_private_base,
    add_weight,
    add_weighted_class,
    materialize,
    shape_if,
    size_argument,
)

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")
_PADDING_AS_MADE = "_reversed_padding_repeated_twice"  # PyTorch's name for it
_OPTIONS = "stride padding dilation groups padding_mode"
_WEIGHTS_AND_OPTIONS = f"weight bias {_OPTIONS}"


def _set_up_convolution(
    context: TorchContext, module: Instance, rank: int, bias: Value, dtype: Value, options: Keywords
) -> None:
    for name in ("in_channels", "out_channels", "groups"):
        options[name] = size_argument(context, options[name])
    for name in ("kernel_size", "stride", "padding", "dilation", "output_padding"):
        options[name] = _window_option(context, options[name], rank)
    _check_options(module.cls.name, options)
    module.attributes.update(options)
    if options["padding_mode"] != "zeros":  # a later change of `padding` has no effect on such a module
        module.attributes[_PADDING_AS_MADE] = _explicit_padding(module, rank)
    add_weight(context, module, "weight", _kernel_shape(module), dtype)
    add_weight(context, module, "bias", shape_if(context, bias, options["out_channels"]), dtype)


def _check_options(class_name: str, options: Keywords) -> None:
    groups = options["groups"]
    for name in ("in_channels", "out_channels"):
        if groups < 1 or options[name] % groups:
            raise SourceError(Code.BAD_VALUE, f"{name}={options[name]} is not divisible by groups={groups}")
    padding_modes = ("zeros",) if options["transposed"] else _PADDING_MODES
    if options["padding_mode"] not in padding_modes:
        raise pytorch_error(f"{class_name} has no padding_mode {options['padding_mode']!r}")
    if isinstance(options["padding"], str) and (options["transposed"] or options["padding"] not in ("same", "valid")):
        raise pytorch_error(f"{class_name} does not take padding={options['padding']!r}")


def _window_option(context: TorchContext, value: Value, rank: int) -> tuple[int, ...] | str:
    """Expands one number to all axes. PyTorch checks the length of a sequence only when the module runs."""
    if type(value) is int:
        return (value,) * rank
    value = plain_argument(context, value)
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return tuple(whole_numbers(value))
    return (whole_number(value),) * rank


def _kernel_shape(module: Instance) -> tuple[int, ...]:
    options = module.attributes
    if options["transposed"]:
        return (options["in_channels"], options["out_channels"] // options["groups"], *options["kernel_size"])
    return (options["out_channels"], options["in_channels"] // options["groups"], *options["kernel_size"])


def _make_convolution(
    rank: int,
    context: TorchContext,
    module: Instance,
    in_channels: Value,
    out_channels: Value,
    kernel_size: Value,
    stride: Value = 1,
    padding: Value = 0,
    dilation: Value = 1,
    groups: Value = 1,
    bias: Value = True,
    padding_mode: str = "zeros",
    device: Value = None,
    dtype: Value = None,
) -> None:
    channels = {"in_channels": in_channels, "out_channels": out_channels, "groups": groups}
    window = {"kernel_size": kernel_size, "stride": stride, "padding": padding, "dilation": dilation}
    others = {"output_padding": 0, "padding_mode": padding_mode, "transposed": False}
    _set_up_convolution(context, module, rank, bias, dtype, channels | window | others)


def _make_transposed_convolution(
    rank: int,
    context: TorchContext,
    module: Instance,
    in_channels: Value,
    out_channels: Value,
    kernel_size: Value,
    stride: Value = 1,
    padding: Value = 0,
    output_padding: Value = 0,
    groups: Value = 1,
    bias: Value = True,
    dilation: Value = 1,
    padding_mode: str = "zeros",
    device: Value = None,
    dtype: Value = None,
) -> None:
    channels = {"in_channels": in_channels, "out_channels": out_channels, "groups": groups}
    window = {"kernel_size": kernel_size, "stride": stride, "padding": padding, "dilation": dilation}
    others = {"output_padding": output_padding, "padding_mode": padding_mode, "transposed": True}
    _set_up_convolution(context, module, rank, bias, dtype, channels | window | others)


def _convolve(rank: int, context: TorchContext, module: Instance, input: Value) -> Value:
    if is_lazy(module):
        _materialize_convolution(rank, context, module, input)
    return _apply_convolution(rank, context, module, input, attributes_of(context, module, _WEIGHTS_AND_OPTIONS))


def _convolve_with(
    rank: int, context: TorchContext, module: Instance, input: Value, weight: Value, bias: Value
) -> Value:
    return _apply_convolution(rank, context, module, input, [weight, bias, *attributes_of(context, module, _OPTIONS)])


def _apply_convolution(
    rank: int, context: TorchContext, module: Instance, input: Value, arguments: list[Value]
) -> Value:
    weight, bias, stride, padding, dilation, groups, mode = arguments
    if mode != "zeros":
        amounts = module.attributes.get(_PADDING_AS_MADE) or _explicit_padding(module, rank)
        input = call_function(context, "F.pad", input, amounts, mode)
        padding = 0
    options = (stride, padding, dilation, groups)
    call = partial(call_function, context, f"F.conv{rank}d", input, weight, bias, *options)
    return apply_known_layer(context, call, input, (weight, bias), ("conv", rank, options))


def _explicit_padding(module: Instance, rank: int) -> list[int]:
    """Writes a convolution's padding as `F.pad` takes it."""
    padding = module.attributes["padding"]
    if padding == "same":
        windows = zip(module.attributes["kernel_size"], module.attributes["dilation"])
        totals = [dilation * (size - 1) for size, dilation in windows]
    else:
        totals = [2 * amount for amount in per_axis(0 if padding == "valid" else padding, rank)]
    return [amount for total in reversed(totals) for amount in (total // 2, total - total // 2)]


def _convolve_transposed(
    rank: int, context: TorchContext, module: Instance, input: Value, output_size: Value = None
) -> Value:
    if is_lazy(module):
        _materialize_convolution(rank, context, module, input)
    names = "weight bias stride padding output_padding groups dilation"
    arguments = dict(zip(names.split(), attributes_of(context, module, names)))
    function = f"F.conv_transpose{rank}d"
    if output_size is not None:
        sizes = whole_numbers(plain_argument(context, output_size))[-rank:]
        arguments["output_padding"] = _output_padding(context, module, input, sizes)
    return call_function(context, function, input, **arguments)


def _output_padding(context: TorchContext, module: Instance, input: Value, sizes: list[int]) -> list[int]:
    """Works out the `output_padding` that gives a transposed convolution these sizes."""
    old_sizes = plain_argument(context, input).shape[-len(sizes) :]
    windows = zip(sizes, old_sizes, *attributes_of(context, module, "kernel_size stride padding dilation"), strict=True)
    amounts = []
    for size, old_size, kernel, stride, padding, dilation in windows:
        smallest = (old_size - 1) * stride - 2 * padding + dilation * (kernel - 1) + 1
        if not smallest <= size < smallest + stride:
            raise pytorch_error(f"output_size asks for {size}, but it can be {smallest} to {smallest + stride - 1}")
        amounts.append(size - smallest)
    return amounts


def _materialize_convolution(rank: int, context: TorchContext, module: Instance, input: Value) -> None:
    module.attributes["in_channels"] = plain_argument(context, input).size(-rank - 1)
    materialize(context, module, _kernel_shape(module))


add_private_base("_ConvNd")
for _rank in (1, 2, 3):
    _convolution = partial(_make_convolution, _rank)
    add_weighted_class(
        f"Conv{_rank}d",
        _convolution,
        partial(_convolve, _rank),
        "_ConvNd",
        _conv_forward=partial(_convolve_with, _rank),
    )
    _transposed = partial(_make_transposed_convolution, _rank)
    add_weighted_class(f"ConvTranspose{_rank}d", _transposed, partial(_convolve_transposed, _rank), "_ConvNd")
