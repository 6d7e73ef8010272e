"""Modules without weights, each of which passes its options to a function."""

from collections.abc import Mapping
from functools import partial

from ...evaluator.values import MISSING, Instance, Raised, Value
from ..calls import call_function, plain_argument, uncounted_loss
from ..context import TableFunction, TorchContext
from ..functions.pointwise import ACTIVATIONS
from ..functions.table import per_axis
from .members import attributes_of
from .table import add_module_class

Options = Mapping[str, Value]  # a constructor's parameters in order, with their defaults; MISSING for none

_IN_PLACE = {"inplace": False}
_DROPOUT = {"p": 0.5, **_IN_PLACE}
_WINDOW = {"kernel_size": MISSING, "stride": None, "padding": 0}
_ACTIVATION_CLASSES = "ReLU SELU SiLU Mish Hardswish Hardsigmoid ELU CELU Hardtanh"
_PADDING_MODES = {"Reflection": "reflect", "Replication": "replicate", "Circular": "circular"}
# The losses that a model may work out in its forward pass, with their functions.
_COUNTED_LOSSES = {"MSELoss": "mse_loss", "L1Loss": "l1_loss", "BCELoss": "binary_cross_entropy"}
_OTHER_LOSSES = (
    "CrossEntropyLoss NLLLoss NLLLoss2d BCEWithLogitsLoss SmoothL1Loss HuberLoss KLDivLoss CTCLoss TripletMarginLoss "
    "MarginRankingLoss CosineEmbeddingLoss MultiMarginLoss MultiLabelSoftMarginLoss SoftMarginLoss HingeEmbeddingLoss"
)


def _store_options(options: Options, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
    """Stands for a constructor that only keeps its arguments as attributes."""
    names = list(options)
    extra = [name for name in kwargs if name not in names[len(args) :]]
    values = {**options, **dict(zip(names, args)), **kwargs}
    missing = [name for name in names if values[name] is MISSING]
    if len(args) > len(names) or extra or missing:
        takes = ", ".join(names) or "no arguments"
        raise Raised("TypeError", f"{module.cls.name}() takes {takes}", context.runtime.at)
    if "stride" in values and values["stride"] is None:
        values["stride"] = values["kernel_size"]
    module.attributes.update(values)


def _apply_function(
    function: str, options: Options, context: TorchContext, module: Instance, /, *inputs: Value, **kwargs: Value
) -> Value:
    values = dict(zip(options, attributes_of(context, module, " ".join(options))))
    if "input" in kwargs:
        inputs = (kwargs.pop("input"), *inputs)
    return call_function(context, function, *inputs, **values, **kwargs)


def _add_class(
    name: str,
    function: str,
    options: Mapping[str, Value] = {},
    base: str = "Module",
    constructor: TableFunction | None = None,
) -> None:
    """Adds a class whose `forward` passes its options, by their names, to one of `FUNCTIONS`."""
    constructor = constructor or partial(_store_options, options)
    add_module_class(name, constructor, base=base, forward=partial(_apply_function, function, options))


def _drop(function: str, context: TorchContext, module: Instance, /, *inputs: Value, **kwargs: Value) -> Value:
    training = module.attributes["training"]  # unnoticed, since the layer is there in either mode
    return _apply_function(function, _DROPOUT, context, module, *inputs, training=training, **kwargs)


def _add_dropout(name: str, function: str) -> None:
    add_module_class(name, partial(_store_options, _DROPOUT), forward=partial(_drop, function))


def _add_activations() -> None:
    for name in _ACTIVATION_CLASSES.split():
        _add_class(name, f"F.{name.lower()}", ACTIVATIONS[name.lower()] | _IN_PLACE)
    _add_class("ReLU6", "F.relu6", _IN_PLACE, base="Hardtanh")
    for name in ("GELU", "Softplus", "Hardshrink", "Softshrink"):
        _add_class(name, f"F.{name.lower()}", ACTIVATIONS[name.lower()])
    for name in ("Sigmoid", "Tanh", "LogSigmoid", "Softsign", "Tanhshrink"):
        _add_class(name, f"F.{name.lower()}")
    _add_class("LeakyReLU", "F.leaky_relu", {"negative_slope": 0.01, **_IN_PLACE})
    _add_class("RReLU", "F.rrelu", {"lower": 1 / 8, "upper": 1 / 3, **_IN_PLACE})
    _add_class("Threshold", "F.threshold", {"threshold": MISSING, "value": MISSING, **_IN_PLACE})
    _add_class("GLU", "F.glu", {"dim": -1})
    _add_class("Softmax", "F.softmax", {"dim": None})
    _add_class("Softmin", "F.softmin", {"dim": None})
    _add_class("LogSoftmax", "F.log_softmax", {"dim": None})
    add_module_class("Softmax2d", forward=lambda context, module, input: call_function(context, "softmax", input, -3))
    for name in ("Dropout", "Dropout1d", "Dropout2d", "Dropout3d"):
        _add_dropout(name, f"F.{name.lower()}")
    _add_dropout("AlphaDropout", "F.alpha_dropout")


def _pad(mode: str, rank: int, context: TorchContext, module: Instance, input: Value) -> Value:
    (padding,) = attributes_of(context, module, "padding")
    (value,) = attributes_of(context, module, "value") if mode == "constant" else [0]
    amounts = plain_argument(context, padding)
    if not isinstance(amounts, list | tuple):
        amounts = per_axis(amounts, 2 * rank)
    return call_function(context, "F.pad", input, amounts, mode, value)


def _repeated(value: Value, count: int) -> Value:
    """Gives a module's option as the tuple that the module keeps. A value that is not known stays so."""
    if isinstance(value, int):
        return (value,) * count
    return value


def _make_padding(rank: int, context: TorchContext, module: Instance, padding: Value) -> None:
    module.attributes["padding"] = _repeated(padding, 2 * rank)


def _make_constant_padding(rank: int, context: TorchContext, module: Instance, padding: Value, value: Value) -> None:
    _make_padding(rank, context, module, padding)
    module.attributes["value"] = value


def _make_zero_padding(rank: int, context: TorchContext, module: Instance, padding: Value) -> None:
    _make_constant_padding(rank, context, module, padding, 0)


def _make_window_of_tuples(
    options: Options, rank: int, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value
) -> None:
    """Stands for the constructor of a module that keeps its window as tuples, unlike most that pool."""
    _store_options(options, context, module, *args, **kwargs)
    for name in _WINDOW:
        module.attributes[name] = _repeated(module.attributes[name], rank)


def _make_upsampling(
    options: Options, context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value
) -> None:
    _store_options(options, context, module, *args, **kwargs)
    if type(module.attributes["scale_factor"]) is int:
        module.attributes["scale_factor"] = float(module.attributes["scale_factor"])


def _unpool(
    rank: int, context: TorchContext, module: Instance, input: Value, indices: Value, output_size: Value = None
) -> Value:
    window = attributes_of(context, module, "kernel_size stride padding")
    return call_function(context, f"F.max_unpool{rank}d", input, indices, *window, output_size)


def _add_for_rank(rank: int) -> None:
    maximum = {**_WINDOW, "dilation": 1, "return_indices": False, "ceil_mode": False}
    average = {**_WINDOW, "ceil_mode": False, "count_include_pad": True, "divisor_override": None}
    power_average = {"norm_type": MISSING, "kernel_size": MISSING, "stride": None, "ceil_mode": False}
    _add_class(f"MaxPool{rank}d", f"F.max_pool{rank}d", maximum)
    make_average = partial(_make_window_of_tuples, average, rank) if rank == 1 else None
    _add_class(f"AvgPool{rank}d", f"F.avg_pool{rank}d", average, constructor=make_average)
    _add_class(f"LPPool{rank}d", f"F.lp_pool{rank}d", power_average)
    _add_class(f"AdaptiveAvgPool{rank}d", f"F.adaptive_avg_pool{rank}d", {"output_size": MISSING})
    _add_class(
        f"AdaptiveMaxPool{rank}d", f"F.adaptive_max_pool{rank}d", {"output_size": MISSING, "return_indices": False}
    )
    add_module_class(
        f"MaxUnpool{rank}d", partial(_make_window_of_tuples, _WINDOW, rank), forward=partial(_unpool, rank)
    )
    for name, mode in _PADDING_MODES.items():
        add_module_class(f"{name}Pad{rank}d", partial(_make_padding, rank), forward=partial(_pad, mode, rank))
    constant_pad = f"ConstantPad{rank}d"
    add_module_class(constant_pad, partial(_make_constant_padding, rank), forward=partial(_pad, "constant", rank))
    add_module_class(f"ZeroPad{rank}d", partial(_make_zero_padding, rank), base=constant_pad)


def _unflatten(context: TorchContext, module: Instance, input: Value) -> Value:
    return call_function(context, "unflatten", input, *attributes_of(context, module, "dim unflattened_size"))


def _keep_arguments(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
    module.state = (args, kwargs)


def _apply_with_arguments(function: str, context: TorchContext, module: Instance, /, *inputs: Value) -> Value:
    args, kwargs = module.state
    return call_function(context, function, *inputs, *args, **kwargs)


def _counted_loss(function: str, context: TorchContext, module: Instance, input: Value, target: Value) -> Value:
    return _apply_with_arguments(function, context, module, input, target)


def _add_others() -> None:
    resizing = {"size": None, "scale_factor": None}
    interpolation = {"mode": "nearest", "align_corners": None, "recompute_scale_factor": None}
    options = {**resizing, **interpolation}
    _add_class("Upsample", "F.interpolate", options, constructor=partial(_make_upsampling, options))
    for mode in ("Nearest", "Bilinear"):
        constructor = partial(_make_upsampling, resizing)
        _add_class(f"Upsampling{mode}2d", f"F.upsample_{mode.lower()}", resizing, "Upsample", constructor)
    _add_class("PixelShuffle", "F.pixel_shuffle", {"upscale_factor": MISSING})
    _add_class("PixelUnshuffle", "F.pixel_unshuffle", {"downscale_factor": MISSING})
    _add_class("ChannelShuffle", "F.channel_shuffle", {"groups": MISSING})
    _add_class("LocalResponseNorm", "F.local_response_norm", {"size": MISSING, "alpha": 1e-4, "beta": 0.75, "k": 1.0})
    _add_class("CosineSimilarity", "F.cosine_similarity", {"dim": 1, "eps": 1e-8})
    _add_class("PairwiseDistance", "F.pairwise_distance", {"p": 2.0, "eps": 1e-6, "keepdim": False})
    _add_class(
        "Fold", "F.fold", {"output_size": MISSING, "kernel_size": MISSING, "dilation": 1, "padding": 0, "stride": 1}
    )
    _add_class("Flatten", "flatten", {"start_dim": 1, "end_dim": -1})
    _add_class("Unfold", "F.unfold", {"kernel_size": MISSING, "dilation": 1, "padding": 0, "stride": 1})
    add_module_class(
        "Unflatten", partial(_store_options, {"dim": MISSING, "unflattened_size": MISSING}), forward=_unflatten
    )
    for name in ("Identity", "QuantStub", "DeQuantStub"):  # the stubs do nothing until a model is converted
        add_module_class(name, _keep_arguments, forward=lambda context, module, input: input)
    add_module_class("Rearrange", _keep_arguments, forward=partial(_apply_with_arguments, "einops.rearrange"))
    add_module_class("Reduce", _keep_arguments, forward=partial(_apply_with_arguments, "einops.reduce"))
    add_module_class("_Loss", _keep_arguments, forward=partial(uncounted_loss, "a loss"))
    for name in _OTHER_LOSSES.split():
        add_module_class(name, base="_Loss", forward=partial(uncounted_loss, name))
    for name, function in _COUNTED_LOSSES.items():
        add_module_class(name, base="_Loss", forward=partial(_counted_loss, f"F.{function}"))


_add_activations()
_add_others()
for _rank in (1, 2, 3):
    _add_for_rank(_rank)
