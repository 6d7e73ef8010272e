"""Finds `keras.applications` in the source of the installed Keras 3, which is read like the user's own."""

import re
from collections.abc import Callable

from ..evaluator.values import MISSING, Builtin, Module, Value
from .graph import producers_of, running_order, tensors_of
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


def find_application(recorder: Recorder, import_library: Callable[[str], Value], module: str, name: str) -> Value:
    """Gives a member of `keras.applications`, or of one of its modules. The source is read only if it is called."""
    if name == "decode_predictions":
        return recorder.data("predictions")
    file = next((file for pattern, file in _FILES.items() if re.fullmatch(pattern, name)), None)
    if name == "preprocess_input":
        file = _MODULES.get(module)
    if file is None:
        return MISSING

    def call(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Value:
        if name == "preprocess_input" and not tensors_of([args, kwargs]):
            return recorder.data("images")
        source = import_library(f"{SOURCE_PACKAGE}.{file}")
        if not isinstance(source, Module):
            raise recorder.runtime.cannot_follow(f"{name} is read from the source of Keras 3, which is not installed")
        return recorder.runtime.call(recorder.runtime.get_attribute(source, name), args, kwargs)

    return recorder.function(call, name)


def is_application_module(name: str) -> bool:
    return name in _MODULES


def source_inputs(recorder: Recorder, tensor: Value) -> Value:
    """Stands for `get_source_inputs`, which lists the inputs that a tensor comes from."""
    calls = running_order(producers_of(tensors_of(tensor)), lambda call: producers_of(call.inputs))
    return [call.outputs for call in calls if call.is_input]


def unchanged_by_decorator(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Builtin:
    """Stands for a decorator with arguments that only registers what it is given."""
    return Builtin(lambda runtime, decorated: decorated, "decorator")
