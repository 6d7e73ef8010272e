"""Turns the arguments of a layer's constructor into the config that Keras would save."""

import re
from collections.abc import Sequence

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.messages import did_you_mean, listed, quoted
from ..evaluator.values import Builtin, Keywords, Unknown, Value, known
from . import keras_1
from .graph import LayerState, first_unknown, leaves_of, unknown_settings
from .recorder import Recorder
from .signatures import LAYER_SIGNATURES, WrongArguments, bind, defaults_of
from .unknown_sizes import fill_unknown_sizes

# What every layer takes. `weights` are first values.
_BASE_KEYWORDS = """name trainable dtype input_shape batch_input_shape batch_size input_dim input_length weights
    autocast dynamic activity_regularizer""".split()
_ENDINGS_WITHOUT_BEARING = ("_initializer", "_regularizer", "_constraint", "seed", "_factor", "value_range")
_PER_AXIS = ("kernel_size", "strides", "dilation_rate", "pool_size", "output_padding", "size")
_ROUNDED_BY_KERAS_2 = ("filters", "units")
_SIZES = (*_ROUNDED_BY_KERAS_2, *_PER_AXIS, "padding", "cropping", "depth_multiplier", "target_shape")
_RENAMED_IN_KERAS_3 = {("LeakyReLU", "alpha"): "negative_slope"}
_RANK = re.compile(r"([123])D")


def configure(recorder: Recorder, layer: LayerState, args: Sequence[Value], kwargs: Keywords) -> None:
    """Sets the config of one of Keras's own layers, or else its error."""
    signature = LAYER_SIGNATURES[layer.class_name]
    parameters = defaults_of(signature)
    kwargs = {_RENAMED_IN_KERAS_3.get((layer.class_name, key), key): value for key, value in kwargs.items()}
    base_options = {key: kwargs.pop(key) for key in _BASE_KEYWORDS if key in kwargs and key not in parameters}
    set_base_options(layer, base_options)
    try:
        keras_1.check_keywords(layer.class_name, {key: kwargs[key] for key in kwargs if key not in parameters})
        config = _bind_options(layer.class_name, args, kwargs)
        layer.training_options = {
            key: config.pop(key) for key in list(config) if key.endswith(_ENDINGS_WITHOUT_BEARING)
        }
        layer.config = config
        fill_unknown_sizes(recorder, layer)
        _check_sizes_are_whole(layer)
        _normalize(recorder, layer)
    except SourceError as error:
        error.at = layer.at
        layer.error = error
    recorder.kernel_size_calls.check(layer, args, kwargs)


def set_base_options(layer: LayerState, options: Keywords) -> None:
    """Takes the keyword arguments that every layer has."""
    for key in options:
        if key not in _BASE_KEYWORDS:
            message = f"{layer.instance.cls.name} has no argument {quoted(key)} that cnncalc knows"
            layer.error = SourceError(Code.UNKNOWN_OPTION, message, at=layer.at)
    layer.trainable = options.get("trainable", True)
    if options.get("dtype") is not None:
        layer.dtype = options["dtype"]
    sizes = [options[key] for key in ("input_length", "input_dim") if options.get(key) is not None]
    if options.get("batch_input_shape") is not None:
        layer.batch_shape = as_shape(options["batch_input_shape"])
    elif options.get("input_shape") is not None:
        layer.batch_shape = with_batch_size(options["input_shape"], options.get("batch_size"))
    elif sizes:
        layer.batch_shape = with_batch_size(sizes, options.get("batch_size"))


def as_shape(value: Value) -> Value:
    """Gives a tuple of sizes, or an unknown value."""
    if isinstance(value, Unknown):
        return value
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def with_batch_size(sizes: Value, batch_size: Value = None) -> Value:
    shape = as_shape(sizes)
    if isinstance(shape, Unknown):
        return shape
    return (batch_size if type(batch_size) is int else None, *shape)


def _bind_options(class_name: str, args: Sequence[Value], kwargs: Keywords) -> Keywords:
    signature = LAYER_SIGNATURES[class_name]
    try:
        return bind(signature, args, kwargs)
    except WrongArguments as problem:
        if not problem.keyword:
            raise SourceError(Code.MISSING_OPTION, f"{class_name} {problem}") from None
        hint = did_you_mean(problem.keyword, [*defaults_of(signature), *_BASE_KEYWORDS])
        raise SourceError(Code.UNKNOWN_OPTION, f"{class_name} {problem}", hint) from None


def _check_sizes_are_whole(layer: LayerState) -> None:
    """Refuses a size such as 8.0, which `/` gives, or notes it where some version of Keras takes it."""
    for key in _SIZES:
        value = layer.config.get(key)
        if not any(type(size) is float for size in leaves_of(value)):
            continue
        problem = f"the {key} of {layer.name} is {value}"
        if key in _ROUNDED_BY_KERAS_2:
            layer.note = f"{problem}, which Keras 3 refuses since it is no int; divide with //"
        elif type(value) is not float and key != "padding":
            layer.note = f"{problem}, which Keras 2 may refuse since it has a float; divide with //"
        else:
            hint = "divide with // in place of /, or round with int()"
            raise SourceError(Code.BAD_VALUE, f"{problem}, but Keras needs whole numbers", hint)


def _normalize(recorder: Recorder, layer: LayerState) -> None:
    config = layer.config
    if "data_format" in config and config["data_format"] is None:
        config["data_format"] = recorder.data_format
    for key in ("activation", "recurrent_activation"):
        if key in config:
            config[key] = activation_name(_registered(recorder, config[key]))
    rank = _RANK.search(layer.class_name)
    needed = [value for key, value in config.items() if key not in unknown_settings(config)]
    if rank is None or first_unknown(needed) is not None:
        return
    if "pool_size" in config and config["strides"] is None:
        config["strides"] = config["pool_size"]
    for key in _PER_AXIS:
        if config.get(key) is not None:
            config[key] = _per_axis(layer, key, config[key], int(rank[1]))
    if layer.class_name.startswith(("ZeroPadding", "Cropping")):
        key = "padding" if "padding" in config else "cropping"
        config[key] = _margins(layer, key, config[key], int(rank[1]))
    elif "padding" in config:
        _check_window(layer)


def _registered(recorder: Recorder, activation: Value) -> Value:
    """Gives what the code has put into `get_custom_objects()` under this name, or else the name."""
    if not isinstance(activation, str) or activation not in recorder.custom_objects:
        return activation
    custom_objects = recorder.runtime.changes.current(recorder.custom_objects)
    return custom_objects if isinstance(custom_objects, Unknown) else custom_objects[activation]


def activation_name(activation: Value) -> Value:
    """Gives the name of one of Keras's own activation functions, and anything else as it is."""
    if isinstance(activation, Builtin):
        return activation.attributes.get("activation_name", activation)
    return activation


def _per_axis(layer: LayerState, key: str, value: Value, count: int) -> tuple[Value, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value,) * count
    if len(values) != count:
        message = f"the {key} of {layer.name} has {len(values)} numbers, but {layer.class_name} takes 1 or {count}"
        raise SourceError(Code.BAD_VALUE, message)
    return values


def _margins(layer: LayerState, key: str, value: Value, rank: int) -> Value:
    """Gives a pair for each axis. A layer of one axis has only the pair."""
    if rank == 1:
        return _per_axis(layer, key, value, 2)
    return tuple(_per_axis(layer, key, pair, 2) for pair in _per_axis(layer, key, value, rank))


def _check_window(layer: LayerState) -> None:
    """Refuses the paddings and strides that a spec would take, but Keras does not."""
    config = layer.config
    choices = ["valid", "same"]
    if layer.class_name in ("Conv1D", "SeparableConv1D"):
        choices.append("causal")
    padding = known(config["padding"])
    if not isinstance(padding, str) or padding.lower() not in choices:
        message = f"the padding of {layer.name} must be {listed([quoted(choice) for choice in choices], 'or')}"
        raise SourceError(Code.BAD_VALUE, message, "a ZeroPadding layer before it adds any other amount")
    config["padding"] = padding.lower()
    if set(config["strides"] or [1]) != {1} and set(config.get("dilation_rate") or [1]) != {1}:
        message = f"{layer.name} has both strides and a dilation_rate above 1, which Keras does not allow"
        raise SourceError(Code.BAD_VALUE, message)
