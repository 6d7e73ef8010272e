"""The layers of TensorFlow Addons and keras-contrib, and `SpectralNormalization`. Each is made of Keras's own."""

from collections.abc import Callable
from functools import partial

from ..evaluator.values import Class, Instance, Keywords, Value, known
from . import constants
from .functions import apply
from .graph import layer_state
from .recorder import Recorder, TableFunction
from .tensors import static_shape

LayerFinder = Callable[[str], Value]

_ONE_GROUP_PER_CHANNEL = -1
_TAKEN_OVER_BY_KERAS = [
    "GroupNormalization",
    "SpectralNormalization",
    *(f"Adaptive{kind}Pooling{rank}D" for kind in ("Average", "Max") for rank in "123"),
]
_TRAINING_OPTIONS = ("_initializer", "_regularizer", "_constraint")
# The option that gives the size of the kernel's last axis.
_KERNEL_WIDTHS = {"Dense": "units", "Embedding": "output_dim", **{f"Conv{rank}D": "filters" for rank in "123"}}


def tensorflow_addons_layers(recorder: Recorder, find_layer: LayerFinder) -> Keywords:
    def instance_norm(recorder: Recorder, /, **options: Value) -> Value:
        options["groups"] = _ONE_GROUP_PER_CHANNEL
        return recorder.runtime.call(find_layer("GroupNormalization"), (), options)

    layers = {name: find_layer(name) for name in _TAKEN_OVER_BY_KERAS}
    return layers | {"InstanceNormalization": recorder.function(instance_norm)}


def keras_contrib_layers(recorder: Recorder, find_layer: LayerFinder) -> Keywords:
    call = partial(_normalize_instance, find_layer)
    instance_norm = _layer_class(recorder, "InstanceNormalization", _start_instance_norm, call)
    return {"GroupNormalization": find_layer("GroupNormalization"), "InstanceNormalization": instance_norm}


def make_spectral_norm_class(recorder: Recorder) -> Class:
    return _layer_class(recorder, "SpectralNormalization", _start_spectral_norm, _call_with_spectral_norm)


def _layer_class(recorder: Recorder, name: str, start: TableFunction, call: TableFunction) -> Class:
    members = {"__init__": recorder.method(start, name, changes_receiver=True), "call": recorder.method(call, name)}
    return Class(name, [recorder.layer_class], members, unlisted=None)


def _start_base(recorder: Recorder, instance: Instance, options: Keywords) -> None:
    recorder.runtime.call(recorder.layer_class.find("__init__"), [instance], options)


def _start_instance_norm(
    recorder: Recorder,
    instance: Instance,
    /,
    axis: Value = None,
    epsilon: Value = 1e-3,
    center: Value = True,
    scale: Value = True,
    **options: Value,
) -> None:
    _start_base(recorder, instance, {key: options[key] for key in options if not key.endswith(_TRAINING_OPTIONS)})
    instance.attributes.update(axis=axis, epsilon=epsilon, center=center, scale=scale)


def _normalize_instance(
    find_layer: LayerFinder, recorder: Recorder, instance: Instance, /, inputs: Value, training: Value = None
) -> Value:
    """Without an axis, it normalises a whole sample at once, and has a single number each to scale and shift by."""
    attributes = instance.attributes
    if "norm" not in attributes:
        _build_instance_norm(find_layer, recorder, instance)
    outputs = recorder.runtime.call(attributes["norm"], [inputs])
    for name, operation in (("gamma", "multiply"), ("beta", "add")):
        if name in attributes:
            outputs = apply(recorder, operation, [outputs, attributes[name]], {})
    return outputs


def _build_instance_norm(find_layer: LayerFinder, recorder: Recorder, instance: Instance) -> None:
    attributes = instance.attributes
    options = {key: attributes[key] for key in ("axis", "epsilon", "center", "scale")}
    if known(options["axis"]) is None:
        if options["scale"]:
            attributes["gamma"] = constants.add_weight(recorder, instance, shape=(1,))
        if options["center"]:
            attributes["beta"] = constants.add_weight(recorder, instance, shape=(1,))
        options.update(groups=1, axis=-1, center=False, scale=False)
    else:
        options["groups"] = _ONE_GROUP_PER_CHANNEL
    options.update(name="norm", trainable=layer_state(instance).trainable)
    attributes["norm"] = recorder.runtime.call(find_layer("GroupNormalization"), (), options)


def _start_spectral_norm(
    recorder: Recorder, instance: Instance, /, layer: Value, power_iterations: Value = 1, **options: Value
) -> None:
    _start_base(recorder, instance, options)
    instance.attributes["layer"] = layer


def _call_with_spectral_norm(recorder: Recorder, instance: Instance, /, inputs: Value, training: Value = None) -> Value:
    """Outside training, it only keeps a vector as long as the last axis of the kernel."""
    inner = instance.attributes["layer"]
    outputs = recorder.runtime.call(inner, [inputs])
    if not layer_state(instance).weights:
        width = _kernel_width(recorder, inner, inputs)
        constants.add_weight(recorder, instance, shape=(1, width), trainable=False)
    return outputs


def _kernel_width(recorder: Recorder, inner: Value, inputs: Value) -> Value:
    layer = layer_state(inner)
    if layer.error:
        return 1  # the layer reports it
    if layer.class_name in _KERNEL_WIDTHS:
        return layer.config[_KERNEL_WIDTHS[layer.class_name]]
    if layer.class_name.endswith("Transpose"):
        channel_axis = 1 if layer.config["data_format"] == "channels_first" else -1
        return static_shape(recorder, inputs)[channel_axis]
    raise recorder.runtime.cannot_follow(f"cnncalc does not follow SpectralNormalization of a {inner.cls.name}")
