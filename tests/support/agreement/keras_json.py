"""Writes a small network as Keras 3 saves a functional model, with no Keras."""

import json
from collections import defaultdict

from cnncalc import SourceText
from support import keras_models

from .description import INPUT, with_batch_axis

_CLASSES_WITHOUT_OPTIONS = {"relu": "ReLU", "softmax": "Softmax", "add": "Add", "multiply": "Multiply"}


def keras_shape(shape, data_format):
    channels, *sizes = shape
    return shape if data_format == "channels_first" else (*sizes, channels)


def keras_layers(layer, in_channels, data_format):
    """Gives the class name and the options of each Keras layer that a layer takes. Only `dense` takes two."""
    if layer.type == "dense":
        return [("Flatten", {}), ("Dense", layer.options)]
    if layer.type == "conv":
        return [_convolution(layer, in_channels, data_format)]
    return [_other_layer(layer, data_format)]


def _convolution(layer, in_channels, data_format):
    options = layer.options
    config = {
        "kernel_size": options["kernel"],
        "strides": options["stride"],
        "padding": "same" if options["padding"] else "valid",
        "dilation_rate": options["dilation"],
        "use_bias": options["bias"],
        "data_format": data_format,
        "trainable": not layer.frozen,
    }
    if options["groups"] == in_channels:
        return "DepthwiseConv2D", config | {"depth_multiplier": options["filters"] // in_channels}
    return "Conv2D", config | {"filters": options["filters"], "groups": options["groups"]}


def _other_layer(layer, data_format):
    options = layer.options
    spatial = {"data_format": data_format}
    channel_axis = 1 if data_format == "channels_first" else -1
    match layer.type:
        case "conv_transpose":
            window = {"kernel_size": options["kernel"], "strides": options["stride"]}
            return "Conv2DTranspose", spatial | window | {"filters": options["filters"]}
        case "maxpool":
            return "MaxPooling2D", spatial | {"pool_size": options["kernel"], "strides": options["stride"]}
        case "global_avgpool":
            return "GlobalAveragePooling2D", spatial | options
        case "upsample":
            return "UpSampling2D", spatial | {"size": options["scale"]}
        case "batchnorm":
            averaging = {"epsilon": options["eps"], "momentum": 1 - options["momentum"]}
            return "BatchNormalization", averaging | {"axis": channel_axis}
        case "leaky_relu":
            return "LeakyReLU", {"negative_slope": options["slope"]}
        case "sigmoid":
            return "Activation", {"activation": "sigmoid"}
        case "concat":
            return "Concatenate", {"axis": channel_axis}
        case "reshape":
            return "Reshape", {"target_shape": options["shape"]}
        case "permute":
            return "Permute", {"dims": with_batch_axis(options["order"])[1:]}
    return _CLASSES_WITHOUT_OPTIONS[layer.type], {}


class _SavedModel:
    """The layers of a functional model, each with a list of its calls."""

    def __init__(self):
        self.layers = {}
        self.calls = defaultdict(list)

    def call(self, saved_layer, *arguments):
        """Records a call, and gives the reference to its output. A second layer of one name is the first again."""
        name = saved_layer["config"]["name"]
        self.layers.setdefault(name, saved_layer | {"inbound_nodes": self.calls[name]})
        self.calls[name].append({"args": arguments, "kwargs": {}})
        return _tensor(name, len(self.calls[name]) - 1)


def _tensor(layer_name, call_index):
    return {"class_name": "__keras_tensor__", "config": {"keras_history": [layer_name, call_index, 0]}}


def _slice(start=None, stop=None):
    return {"class_name": "__slice__", "config": {"start": start, "stop": stop, "step": None}}


def _call_layer(model, layer, inputs, in_channels, data_format):
    if layer.type == "slice":
        key = {"class_name": "__tuple__", "config": {"value": [_slice(), _slice(**layer.options)]}}
        return model.call(keras_models.operation("GetItem", name=layer.name), *inputs, key)
    if layer.type == "operation":
        saved = keras_models.operation("Einsum", name=layer.name, subscripts=layer.options["equation"])
        return model.call(saved, *inputs)
    value = inputs if len(inputs) > 1 else inputs[0]
    for class_name, config in keras_layers(layer, in_channels, data_format):
        name = f"{layer.shares or layer.name}_{class_name}"
        value = model.call(keras_models.layer(class_name, name=name, **config), value)
    return value


def as_keras_json(network, data_format):
    model = _SavedModel()
    tensors = {INPUT: _tensor(INPUT, 0)}
    for layer in network.layers:
        inputs = [tensors[name] for name in layer.reads]
        tensors[layer.name] = _call_layer(model, layer, inputs, network.shape_entering(layer)[0], data_format)
    batch_shape = [None, *keras_shape(network.input_shape, data_format)]
    saved = keras_models.layer(
        "Functional",
        "keras",
        layers=[keras_models.layer("InputLayer", name=INPUT, batch_shape=batch_shape), *model.layers.values()],
        input_layers=[INPUT, 0, 0],
        output_layers=tensors[network.layers[-1].name]["config"]["keras_history"],
    )
    return SourceText(json.dumps(saved), "net.json")
