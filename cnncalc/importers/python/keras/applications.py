"""Finds `keras.applications` in the source of the installed Keras 3, which is read like the user's own."""

import re
from collections.abc import Callable
from functools import partial

from ..evaluator.values import MISSING, Builtin, Module, Value
from .functions import apply
from .graph import is_layer, producers_of, running_order, tensors_of
from .recorder import Recorder

SOURCE_PACKAGE = "keras.src.applications"

# The file that defines the models whose names match, the first match counting.
_FILES = {
    "ConvNeXt.+": "convnext",
    r"DenseNet\d+": "densenet",
    "EfficientNetV2.+": "efficientnet_v2",
    r"EfficientNetB\d": "efficientnet",
    "InceptionResNetV2": "inception_resnet_v2",
    "InceptionV3": "inception_v3",
    "MobileNetV3.+": "mobilenet_v3",
    "MobileNetV2": "mobilenet_v2",
    "MobileNet": "mobilenet",
    "NASNet.+": "nasnet",
    r"ResNet\d+V2": "resnet_v2",
    r"ResNet\d+": "resnet",
    "VGG16": "vgg16",
    "VGG19": "vgg19",
    "Xception": "xception",
}
_MODULES = {name: name for name in (*_FILES.values(), "imagenet_utils")} | {"resnet50": "resnet"}

_WITH_OWN_PREPROCESSING = ("convnext", "efficientnet", "efficientnet_v2", "mobilenet_v3")
_PREPROCESSING_MODES = {"densenet": "torch", **dict.fromkeys(("imagenet_utils", "resnet", "vgg16", "vgg19"), "caffe")}
_NEGATED_BGR_MEANS = (-103.939, -116.779, -123.68)
_NEGATED_RGB_MEANS = (-0.485, -0.456, -0.406)
_RGB_DEVIATIONS = (0.229, 0.224, 0.225)


def find_application(recorder: Recorder, import_library: Callable[[str], Value], module: str, name: str) -> Value:
    """Gives a member of `keras.applications`, or of one of its modules. The source is read only if it is called."""
    if name == "decode_predictions":
        return recorder.data("predictions")
    if name == "_obtain_input_shape":
        return recorder.function(_obtain_input_shape, name)
    if name == "preprocess_input" and module in _MODULES:
        return recorder.function(partial(_preprocess_input, _MODULES[module]), name)
    file = next((file for pattern, file in _FILES.items() if re.fullmatch(pattern, name)), None)
    if file is None:
        return MISSING

    def call(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Value:
        source = import_library(f"{SOURCE_PACKAGE}.{file}")
        if not isinstance(source, Module):
            raise recorder.runtime.cannot_follow(f"{name} is read from the source of Keras 3, which is not installed")
        passed_over = recorder.runtime.passed_over
        model = recorder.runtime.call(recorder.runtime.get_attribute(source, name), args, kwargs)
        if is_layer(model):
            # The download of its weights is taken to succeed, so a `try` around the call ends as usual.
            recorder.runtime.passed_over = passed_over
            recorder.applications.append(model.state)
        return model

    return recorder.function(call, name)


def _obtain_input_shape(
    recorder: Recorder,
    /,
    input_shape: Value,
    default_size: Value,
    min_size: Value,
    data_format: Value,
    require_flatten: Value = None,
    weights: Value = None,
    *,
    include_top: Value = None,
) -> Value:
    """Stands for the helper with which copies of Keras 2's applications settle their input. Its checks pass."""
    if input_shape:
        return input_shape
    side = default_size if require_flatten or include_top else None
    return (3, side, side) if data_format == "channels_first" else (side, side, 3)


def _preprocess_input(
    file: str, recorder: Recorder, /, x: Value, data_format: Value = None, mode: Value = None
) -> Value:
    """Stands for an application's `preprocess_input`, whose source works with NumPy arrays."""
    if not tensors_of(x):
        return recorder.data("images")
    if file in _WITH_OWN_PREPROCESSING:
        return x
    mode = mode or _PREPROCESSING_MODES.get(file, "tf")
    if mode == "tf":
        return apply(recorder, "subtract", [apply(recorder, "true_divide", [x, 127.5], {}), 1.0], {})
    if (data_format or recorder.data_format) != "channels_last":
        raise recorder.runtime.cannot_follow("cnncalc follows preprocess_input only with the channels last")
    if mode == "torch":
        centred = apply(recorder, "add", [apply(recorder, "true_divide", [x, 255.0], {}), _NEGATED_RGB_MEANS], {})
        return apply(recorder, "true_divide", [centred, _RGB_DEVIATIONS], {})
    channels = [apply(recorder, "get_item", [x], {"key": (..., channel)}) for channel in (2, 1, 0)]
    return apply(recorder, "add", [apply(recorder, "stack", [channels], {"axis": -1}), _NEGATED_BGR_MEANS], {})


def is_application_module(name: str) -> bool:
    return name == "applications" or name in _MODULES


def source_inputs(recorder: Recorder, tensor: Value) -> Value:
    """Stands for `get_source_inputs`, which lists the inputs that a tensor comes from."""
    calls = running_order(producers_of(tensors_of(tensor)), lambda call: producers_of(call.inputs))
    return [call.outputs for call in calls if call.is_input]


def unchanged_by_decorator(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Builtin:
    """Stands for a decorator with arguments that only registers what it is given."""
    return Builtin(lambda runtime, decorated: decorated, "decorator")
