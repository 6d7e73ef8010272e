"""Models that Keras builds and saves, against what Keras and PyTorch's counter say of them."""

import json
import os
from math import prod

import pytest

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np
import torch
from keras import layers, ops
from support.keras_models import blueprint_of
from support.size_replay import assert_replay_equals_rebuild
from torch.utils.flop_counter import FlopCounterMode

from cnncalc import analyze
from cnncalc.core.shapes import to_channels_last

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

FIRST = {"data_format": "channels_first"}
IMAGE = (9, 8, 4)
SEQUENCE = (7, 6)
VIDEO = (3, 9, 8, 2)


def chain(*steps):
    def run(tensor):
        for step in steps:
            tensor = step(tensor)
        return tensor

    return run


def tower(x):
    start = keras.Input(x.shape[1:])
    return keras.Model(start, layers.BatchNormalization()(layers.Conv2D(x.shape[-1], 3, padding="same")(start)))


def twice(layer, x):
    return layer(layer(x))


def with_two_ends(x):
    ends = {name: keras.Input(x.shape[1:], name=name) for name in ("b", "a")}
    inner = keras.Model(ends, {"z": layers.Dense(2)(ends["a"]), "y": layers.Conv2D(3, 3)(ends["b"])})
    results = inner({"a": x, "b": layers.Dense(4)(x)})
    return [results["z"], layers.Dense(5)(results["y"])]


def partly_frozen(x):
    base = tower(x)
    base.trainable = False
    base.layers[1].trainable = True
    return layers.Dense(3, trainable=False)(layers.Dense(5)(base(x, training=False)))


def encoder_and_decoder(x):
    _, *states = layers.LSTM(5, return_state=True)(x)
    return layers.LSTM(5, return_sequences=True)(x, initial_state=states)


def excited(x):
    return layers.Multiply()([x, layers.Dense(x.shape[-1])(layers.GlobalAveragePooling2D()(x))])


def in_windows(x):
    return ops.reshape(layers.Dense(5)(ops.reshape(x, (-1, 8, 4))), (-1, 9, 8, 5))


def masked(x):
    words = layers.Embedding(11, 4, mask_zero=True)(x)
    mixed = layers.Add()([words, layers.MultiHeadAttention(2, 3)(words, words)])
    return layers.Bidirectional(layers.LSTM(3))(layers.Concatenate()([mixed, layers.Masking()(words)]))


def shorter(x):
    return layers.Conv1D(4, 3)(x)


# Each is an input's shape and what to do with it.
MODELS = {
    "conv": (IMAGE, lambda x: layers.Conv2D(6, (3, 2), 2, "same", groups=2, activation="relu")(x)),
    "dilated": (IMAGE, lambda x: layers.Conv2D(6, 3, dilation_rate=(2, 3), use_bias=False)(x)),
    "causal": (SEQUENCE, lambda x: layers.Conv1D(3, 3, padding="causal", dilation_rate=2)(x)),
    "volume": (VIDEO, lambda x: chain(layers.Conv3D(3, 2), layers.MaxPooling3D(), layers.UpSampling3D((1, 2, 3)))(x)),
    "transposed": (IMAGE, lambda x: layers.Conv2DTranspose(3, 3, 2)(x)),
    "depthwise": (IMAGE, lambda x: layers.DepthwiseConv2D(3, depth_multiplier=2)(x)),
    "separable": (SEQUENCE, lambda x: layers.SeparableConv1D(5, 3, 2, depth_multiplier=2)(x)),
    "pooling": (
        IMAGE,
        lambda x: [layers.AveragePooling2D(3, 2, "same")(x), layers.GlobalMaxPooling2D(keepdims=True)(x)],
    ),
    "adaptive": (IMAGE, lambda x: layers.AdaptiveAveragePooling2D((3, 2))(x)),
    "margins": (IMAGE, lambda x: layers.Cropping2D(((1, 0), (2, 1)))(layers.ZeroPadding2D((1, 2))(x))),
    "margins of a sequence": (SEQUENCE, lambda x: layers.Cropping1D((1, 2))(layers.ZeroPadding1D((3, 1))(x))),
    "sizes": (IMAGE, lambda x: [layers.Resizing(5, 6)(x), layers.CenterCrop(4, 5)(x), layers.CenterCrop(12, 5)(x)]),
    "upsampling": (SEQUENCE, lambda x: layers.UpSampling1D(3)(x)),
    "augmentation": (IMAGE, lambda x: layers.Pipeline([layers.RandomFlip(), layers.Rescaling(2)])(x)),
    "dense": (IMAGE, lambda x: chain(layers.Dense(3), layers.Flatten(), layers.Dropout(0.1), layers.Dense(2))(x)),
    "rearranged": (IMAGE, lambda x: chain(layers.Permute((2, 3, 1)), layers.Reshape((8, -1)), layers.Dense(2))(x)),
    "repeated": ((5,), lambda x: layers.Dense(2)(layers.RepeatVector(3)(x))),
    "embedding": ((7,), lambda x: layers.GlobalAveragePooling1D()(layers.Embedding(11, 4, mask_zero=True)(x))),
    "masks": ((7,), masked),
    "batch norm": (
        IMAGE,
        lambda x: [layers.BatchNormalization(**options)(x) for options in ({"axis": 1}, {"scale": False})],
    ),
    "renorm": (IMAGE, lambda x: layers.BatchNormalization(renorm=True)(x)),
    "layer norm": (
        IMAGE,
        lambda x: [layers.LayerNormalization(axis, center=False)(x) for axis in (1, [2, 3], [1, 2, 3])],
    ),
    "other norms": (IMAGE, lambda x: [layers.GroupNormalization(-1)(x), layers.RMSNormalization()(x)]),
    "normalization": (IMAGE, lambda x: [layers.Normalization(axis)(x) for axis in (-1, None, (1, 2))]),
    "prelu": (IMAGE, lambda x: [layers.PReLU(shared_axes=axes)(x) for axes in (None, [1, 2], [3])]),
    "activations": (IMAGE, lambda x: chain(layers.ReLU(6), layers.LeakyReLU(), layers.ELU(), layers.Softmax(1))(x)),
    "layer as activation": (IMAGE, lambda x: layers.Dense(2, activation=layers.PReLU())(x)),
    "merges": (IMAGE, lambda x: [merge()([x, x * 2]) for merge in (layers.Average, layers.Maximum, layers.Subtract)]),
    "concatenate": (IMAGE, lambda x: [layers.Concatenate(axis)([x, x]) for axis in (1, 2, -1)]),
    "broadcast": (IMAGE, lambda x: [excited(x), layers.Add()([x, x[:, 0]])]),
    "dot": (
        SEQUENCE,
        lambda x: [layers.Dot(1)([x, x]), layers.Dot((2, 2))([x, x[:, :3]]), layers.Dot(1)([x[:, 0]] * 2)],
    ),
    "einsum dense": (SEQUENCE, lambda x: layers.EinsumDense("abc,cde->abde", (None, 2, 3), bias_axes="e")(x)),
    "einsum dense with dots": (IMAGE, lambda x: layers.EinsumDense("...x,xy->...y", 5, bias_axes="y")(x)),
    "lstm": (SEQUENCE, lambda x: layers.LSTM(3, use_bias=False)(layers.LSTM(5, return_sequences=True)(x))),
    "gru": (SEQUENCE, lambda x: [layers.GRU(5)(x), layers.GRU(5, reset_after=False)(x), layers.SimpleRNN(4)(x)]),
    "states": (SEQUENCE, lambda x: list(layers.LSTM(5, return_sequences=True, return_state=True)(x))),
    "initial states": (SEQUENCE, encoder_and_decoder),
    "cells": (SEQUENCE, lambda x: layers.RNN([layers.LSTMCell(2), layers.GRUCell(3)])(x)),
    "bidirectional": (SEQUENCE, lambda x: layers.Bidirectional(layers.LSTM(5, return_sequences=True))(x)),
    "bidirectional sum": (SEQUENCE, lambda x: layers.Bidirectional(layers.GRU(5), "sum")(x)),
    "bidirectional states": (SEQUENCE, lambda x: list(layers.Bidirectional(layers.GRU(5, return_state=True))(x))),
    "unlike directions": (
        SEQUENCE,
        lambda x: layers.Bidirectional(layers.GRU(5), backward_layer=layers.LSTM(3, go_backwards=True))(x),
    ),
    "conv lstm": (VIDEO, lambda x: list(layers.ConvLSTM2D(3, 3, 2, return_sequences=True, return_state=True)(x))),
    "frames": (VIDEO, lambda x: chain(*map(layers.TimeDistributed, (layers.Conv2D(3, 3), layers.Flatten())))(x)),
    "frames of a model": (VIDEO, lambda x: layers.TimeDistributed(tower(x[:, 0]))(x)),
    "self-attention": (SEQUENCE, lambda x: layers.MultiHeadAttention(2, 5)(x, x)),
    "cross-attention": (SEQUENCE, lambda x: layers.MultiHeadAttention(2, 5, 3, output_shape=(2, 4))(x, shorter(x))),
    "scores": (IMAGE, lambda x: list(layers.MultiHeadAttention(2, 3)(x, value=x, return_attention_scores=True))),
    "grouped attention": (SEQUENCE, lambda x: layers.GroupQueryAttention(3, 4, 2)(x, x)),
    "plain attention": (SEQUENCE, lambda x: [layer(use_scale=True)([x, x[:, :3]]) for layer in ATTENTIONS]),
    "shared": (IMAGE, lambda x: twice(layers.Conv2D(4, 3), x)),
    "shared model": (IMAGE, lambda x: twice(tower(x), x)),
    "shared chain": (IMAGE, lambda x: twice(keras.Sequential([layers.Dense(4), tower(x)]), x)),
    "two ends": (IMAGE, with_two_ends),
    "frozen": (IMAGE, partly_frozen),
    "channels first": (
        IMAGE,
        lambda x: chain(
            layers.Conv2D(5, 2, **FIRST),
            layers.BatchNormalization(1),
            layers.PReLU(shared_axes=[2, 3]),
            layers.DepthwiseConv2D(2, **FIRST),
            layers.UpSampling2D((1, 2), **FIRST),
            layers.Dense(7),
            layers.Reshape((5, -1)),
            layers.Cropping1D(),
            layers.GRU(4, return_sequences=True),
            layers.GlobalMaxPooling1D(**FIRST),
        )(x),
    ),
    "both orders": (IMAGE, lambda x: layers.Conv2D(3, 2, **FIRST)(layers.Conv2D(6, 2)(x))),
    "arithmetic": (IMAGE, lambda x: ops.where(x > 0, ops.sqrt(2 - x) / 3, -(x**2)) * np.ones((8, 1), "float32")),
    "functions": (IMAGE, lambda x: chain(ops.relu, ops.hard_swish, ops.exp, ops.abs, ops.softmax, ops.normalize)(x)),
    "reductions": (IMAGE, lambda x: [ops.mean(x, (1, 2)), ops.max(x, -1), ops.sum(x, 1), ops.std(x, -1, True)]),
    "norms and sums": (IMAGE, lambda x: [ops.norm(x, axis=-1), ops.cumsum(x, 1), ops.where(x > 0, 1.0, 0.0)]),
    "preprocessing": ((9, 8, 3), lambda x: layers.Conv2D(2, 3)(keras.applications.resnet50.preprocess_input(x))),
    "given statistics": (IMAGE, lambda x: layers.Normalization(mean=[1, 2, 3, 4], variance=[1, 1, 1, 1])(x)),
    "indices": (IMAGE, lambda x: [x[:, 1:-1, ::3], x[..., 0], x[:, None, -1, :99], x[:, 0][:, -1], x[..., 1:]]),
    "parts": (IMAGE, lambda x: [*ops.split(x, 2, -1), *ops.split(x, [2, 3], 1), ops.unstack(x, axis=2)[1]]),
    "axes": (IMAGE, lambda x: [ops.transpose(x, (0, 3, 1, 2)), ops.swapaxes(x, 1, -1), ops.moveaxis(x, 1, 3)]),
    "ones": (IMAGE, lambda x: [ops.expand_dims(x, -1), ops.squeeze(x[:, :, :1], 2), ops.stack([x, x], 2)]),
    "copies": (IMAGE, lambda x: [ops.tile(x, (1, 2, 1, 3)), ops.repeat(x, 2, 2), ops.concatenate([x, x], 1)]),
    "pads": (IMAGE, lambda x: [ops.pad(x, [[0, 0], [1, 2], [0, 1], [0, more]]) for more in (0, 3)]),
    "windows": (IMAGE, in_windows),
    "resized": (IMAGE, lambda x: [ops.image.resize(x, (3, 5)), ops.max_pool(x, 2), ops.average_pool(x, 3, 1, "same")]),
    "matmul": (SEQUENCE, lambda x: [x @ ops.swapaxes(x[:, :3], 1, 2), ops.matmul(x, np.ones((6, 2), "float32"))]),
    "einsum of three": (SEQUENCE, lambda x: ops.einsum("bic,bjc,bjd->bid", x, x, x)),
    "einsum": (IMAGE, lambda x: [ops.einsum("bhwc,bhvc->bhwv", x, x), x @ ops.swapaxes(x, 2, 3)]),
}
ATTENTIONS = (layers.Attention, layers.AdditiveAttention)


def build(name):
    shape, apply = MODELS[name]
    start = keras.Input(shape)
    return keras.Model(start, apply(start))


def saved(model, folder, suffix):
    path = folder / f"model{suffix}"
    model.save(path) if suffix == ".keras" else path.write_text(model.to_json(), encoding="utf-8")
    return path


def as_keras(node, report):
    return to_channels_last(node.shape) if report.network.channels_last else node.shape


def assert_counts(report, model):
    totals = report.totals
    assert totals.params + totals.buffers == model.count_params()
    assert totals.trainable == sum(prod(weights.shape) for weights in model.trainable_weights)


@pytest.mark.parametrize("suffix", [".json", ".keras"])
@pytest.mark.parametrize("name", MODELS)
def test_counts_and_outputs(name, suffix, tmp_path):
    model = build(name)
    # Running it builds every weight, and gives true shapes where Keras's symbolic ones are wrong.
    outputs = keras.tree.flatten(model(torch.ones(1, *model.input_shape[1:])))
    report = analyze(saved(model, tmp_path, suffix))
    assert_counts(report, model)
    assert [as_keras(node, report) for node in report.network.outputs.values()] == [
        output.shape[1:] for output in outputs
    ]


@pytest.mark.parametrize("name", MODELS)
def test_the_size_search_agrees_with_a_rebuild(name):
    assert_replay_equals_rebuild(blueprint_of(json.loads(build(name).to_json())), must_replay=False)


# Keras's own loop runs a cell once more than the sequence is long, to learn its shapes.
@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("gru", "cells", "conv lstm", "masks")])
def test_macs(name, tmp_path):
    model = build(name)
    # The counter sees into neither of PyTorch's fused kernels for a CPU.
    unfused = torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH)
    with unfused, torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        model(torch.ones(1, *model.input_shape[1:]))
    assert 2 * analyze(saved(model, tmp_path, ".json")).totals.macs == counter.get_total_flops()


@pytest.mark.parametrize("order", ["outside first", "inside first", "inside twice"])
def test_an_archive_counts_once_a_layer_that_models_share(order, tmp_path):
    shared = layers.Dense(4)
    start = keras.Input((4,))
    one, other = (keras.Sequential([keras.Input((4,)), shared, layers.Dense(4)]) for _ in range(2))
    steps = {"outside first": (shared, one), "inside first": (one, shared), "inside twice": (one, other, shared)}
    model = keras.Model(start, chain(*steps[order])(start))
    assert_counts(analyze(saved(model, tmp_path, ".keras")), model)


def test_an_archive_counts_each_copy_of_a_model(tmp_path):
    start = keras.Input((4,))
    copies = [keras.Sequential([layers.Dense(4, name="same")]) for _ in range(2)]
    model = keras.Model(start, chain(*copies)(start))
    assert_counts(analyze(saved(model, tmp_path, ".keras")), model)


# One of each family: the others differ only in their numbers.
APPLICATIONS = """VGG16 ResNet50 ResNet50V2 InceptionV3 InceptionResNetV2 Xception MobileNet MobileNetV2 MobileNetV3Small
    NASNetMobile DenseNet121 EfficientNetB0 EfficientNetV2B0 ConvNeXtTiny""".split()


@pytest.mark.parametrize("name", APPLICATIONS)
def test_applications(name, tmp_path):
    with keras.device("meta"):
        size = {"input_shape": (224, 224, 3)} if name.startswith("MobileNetV3") else {}
        model = getattr(keras.applications, name)(weights=None, **size)
    report = analyze(saved(model, tmp_path, ".json"))
    assert_counts(report, model)
    shapes = {node.name: as_keras(node, report) for node in report.network.nodes}
    leaves = [layer for layer in model.layers[1:] if not isinstance(layer, keras.Model)]
    assert {layer.name: shapes[layer.name] for layer in leaves} == {
        layer.name: layer.output.shape[1:] for layer in leaves
    }
