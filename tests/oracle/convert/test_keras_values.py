"""With the weights copied, code that is converted from a Keras model gives that model's outputs."""

import os
from contextlib import suppress

import pytest

os.environ["KERAS_BACKEND"] = "torch"

import keras
import torch
from keras import layers, ops
from support.conversions import ROUTES, SIZE_ERRORS, assert_same_values, converted_model

from cnncalc import analyze
from cnncalc.convert.errors import ConversionError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

IMAGE = (8, 10, 4)
OTHER_IMAGES = [(16, 20, 4), (11, 17, 4), (7, 6, 4)]
FIRST = {"data_format": "channels_first"}


def as_sequence(x):
    return layers.Reshape((8, 40))(x)


def excited(x):
    return layers.Multiply()([x, layers.Dense(4, activation="sigmoid")(layers.GlobalAveragePooling2D()(x))])


AT_ANY_SIZE = {
    "same with a stride": lambda x: layers.Conv2D(3, 3, strides=2, padding="same")(x),
    "depthwise": lambda x: layers.DepthwiseConv2D(4, strides=2, padding="same", depth_multiplier=2)(x),
    "separable": lambda x: layers.SeparableConv2D(3, 3, depth_multiplier=2)(x),
    "transposed": lambda x: layers.Conv2DTranspose(3, 4, strides=2, padding="same")(x),
    "transposed valid": lambda x: layers.Conv2DTranspose(3, 3, strides=2)(x),
    "max pooling": lambda x: layers.MaxPooling2D(3, 2, padding="same")(x),
    "average pooling": lambda x: layers.AveragePooling2D(3, 1, padding="same")(x),
    "batch norm": lambda x: layers.BatchNormalization()(layers.Conv2D(3, 1)(x)),
    "layer norm": lambda x: layers.LayerNormalization(epsilon=0.1)(x),
    "group norm": lambda x: layers.GroupNormalization(2, epsilon=0.1)(x),
    "rescaling": lambda x: layers.Rescaling(1 / 127.5, offset=-1)(x),
    "given statistics": lambda x: layers.Normalization(mean=[1, 2, 3, 4], variance=[4, 3, 2, 1])(x),
    "arithmetic": lambda x: (1 - x * 0.2) / 3 + ops.clip(x, -0.5, 0.25) + ops.square(x),
    "relu6": lambda x: layers.ReLU(6)(x * 8),
    "relu with options": lambda x: layers.ReLU(1.5, negative_slope=0.1, threshold=0.5)(x),
    "leaky layer": lambda x: layers.LeakyReLU()(x),
    "elu layer": lambda x: layers.ELU(0.5)(x),
    **{name: lambda x, name=name: layers.Activation(name)(x) for name in ("leaky_relu", "hard_sigmoid", "gelu", "softmax")},
    "prelu": lambda x: layers.PReLU(shared_axes=[1, 2])(x),
    "merges": lambda x: layers.Average()([x, layers.Maximum()([x, ops.tanh(x)]), layers.Subtract()([ops.tanh(x), x])]),
    "excitation": excited,
    "upsampling": lambda x: layers.UpSampling2D(interpolation="bilinear")(x),
    "padding and cropping": lambda x: layers.Cropping2D(((1, 0), (0, 2)))(layers.ZeroPadding2D(((0, 1), (2, 0)))(x)),
    "permute": lambda x: layers.Permute((2, 3, 1))(x),
    "open reshape": lambda x: layers.Reshape((-1, 2))(x),
    "flatten": lambda x: layers.Flatten()(x),
    "flatten from channels first": lambda x: layers.Flatten(**FIRST)(x),
}  # fmt: skip
AT_ONE_SIZE = {
    "classifier": lambda x: layers.Dense(3)(layers.Flatten()(x)),
    "reshape": lambda x: layers.Reshape((4, 5, 16))(x),
    "vector to image": lambda x: layers.Reshape((2, 3, 4))(layers.Dense(24)(layers.Flatten()(x))),
    "causal": lambda x: layers.Conv1D(3, 3, padding="causal", dilation_rate=2)(as_sequence(x)),
    "lstm": lambda x: layers.LSTM(3, dropout=0.2, return_sequences=True)(as_sequence(x)),
}
# Each is either refused or right.
UNUSUAL = {
    "backwards": lambda x: layers.LSTM(3, go_backwards=True)(as_sequence(x)),
    "other gates": lambda x: layers.LSTM(3, activation="relu")(as_sequence(x)),
    "other recurrent gates": lambda x: layers.LSTM(3, recurrent_activation="hard_sigmoid")(as_sequence(x)),
    "unit norm": lambda x: layers.UnitNormalization()(x),
    "rms scaling": lambda x: layers.LayerNormalization(rms_scaling=True)(x),
    "rescaling for each channel": lambda x: layers.Rescaling([1.0, 2.0, 3.0, 4.0])(x),
    "resizing": lambda x: layers.Resizing(5, 7)(x),
    "resizing nearest": lambda x: layers.Resizing(5, 7, interpolation="nearest")(x),
    "resizing with a crop": lambda x: layers.Resizing(5, 5, crop_to_aspect_ratio=True)(x),
    "centre crop": lambda x: layers.CenterCrop(5, 7)(x),
    "crop larger than the image": lambda x: layers.CenterCrop(12, 12)(x),
    "norm in training": lambda x: layers.BatchNormalization()(x, training=True),
    "dropout in training": lambda x: layers.Dropout(0.5)(x, training=True),
    "reflection": lambda x: ops.pad(x, [(0, 0), (1, 2), (2, 0), (0, 0)], mode="reflect"),
    "deviation": lambda x: ops.std(x, axis=-1, keepdims=True) + ops.mean(x, axis=-1, keepdims=True),
    "mean of channels": lambda x: ops.mean(x, axis=-1),
    "cast": lambda x: ops.cast(ops.cast(x * 4, "int32"), "float32"),
    "transposed odd": lambda x: layers.Conv2DTranspose(3, 3, strides=2, padding="same")(x),
    "dot": lambda x: layers.Dot(axes=2)([as_sequence(x), as_sequence(ops.tanh(x))]),
    "repeat": lambda x: layers.RepeatVector(3)(layers.GlobalMaxPooling2D()(x)),
    "frames": lambda x: layers.TimeDistributed(layers.Conv1D(3, 3))(x),
}


def in_pytorch_layout(layer, weight):
    values = weight.value.detach()
    if values.dim() < 2 or isinstance(layer, layers.PReLU):
        return values
    if values.dim() == 2:
        return values.T
    if isinstance(layer, layers.DepthwiseConv2D) or weight.name == "depthwise_kernel":
        return values.permute(2, 3, 0, 1)
    return values.movedim((-1, -2), (0, 1))


def keras_model(function, shape):
    input = keras.Input(shape)
    return keras.Model(input, function(input))


def source_and_converted(function, route, path):
    source = keras_model(function, IMAGE)
    torch.manual_seed(0)
    for weight in source.weights:
        if len(weight.shape) == 1 or weight.name == "alpha":
            weight.assign(torch.rand(weight.shape) + 0.5)
    path.write_text(source.to_json(), encoding="utf-8")
    weights = [in_pytorch_layout(layer, weight) for layer in source.layers for weight in layer.weights]
    return source, converted_model(analyze(path), route, weights)


def assert_same_function(source, converted):
    x = torch.randn(3, *source.input_shape[1:])
    assert_same_values(converted(x.movedim(-1, 1)).movedim(1, -1), source(x))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", AT_ANY_SIZE)
def test_the_same_at_any_size(name, route, tmp_path):
    source, converted = source_and_converted(AT_ANY_SIZE[name], route, tmp_path / "net.json")
    assert_same_function(source, converted)
    for shape in OTHER_IMAGES:
        resized = keras_model(AT_ANY_SIZE[name], shape)
        resized.set_weights(source.get_weights())
        assert_same_function(resized, converted)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", AT_ONE_SIZE)
def test_the_same_at_this_size_and_an_error_at_another(name, route, tmp_path):
    source, converted = source_and_converted(AT_ONE_SIZE[name], route, tmp_path / "net.json")
    assert_same_function(source, converted)
    with pytest.raises(SIZE_ERRORS):
        converted(torch.randn(1, 4, 16, 20))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", UNUSUAL)
def test_an_unusual_layer_is_refused_or_right(name, route, tmp_path):
    with suppress(ConversionError):
        assert_same_function(*source_and_converted(UNUSUAL[name], route, tmp_path / "net.json"))
