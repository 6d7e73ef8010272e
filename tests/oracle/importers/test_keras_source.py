"""Reading Keras code, against running it."""

import os
from math import prod

import pytest

os.environ["KERAS_BACKEND"] = "torch"

import keras
import torch
from support.keras_programs import HEADER, random_program
from torch.utils.flop_counter import FlopCounterMode

from cnncalc import SourceText, SpecError, analyze
from cnncalc.core.shapes import to_channels_last

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

APPLICATIONS = """VGG16 ResNet50 ResNet50V2 DenseNet121 InceptionV3 Xception MobileNet MobileNetV2 MobileNetV3Small
    EfficientNetB0 EfficientNetV2B0 NASNetMobile InceptionResNetV2 ConvNeXtTiny""".split()
SEQUENCE_LAYERS = [
    "layers.LSTM(5)(x)",
    "layers.GRU(5, return_sequences=True)(x)",
    "layers.SimpleRNN(5, return_state=True)(x)",
    "layers.RNN(layers.LSTMCell(5))(x)",
    "layers.Bidirectional(layers.LSTM(5, return_sequences=True))(x)",
    "layers.Bidirectional(layers.GRU(5, return_state=True), merge_mode='sum')(x)",
    "layers.LSTM(5)(x, initial_state=layers.LSTM(5, return_state=True)(x)[1:])",
    "layers.TimeDistributed(layers.Dense(3))(x)",
    "layers.TimeDistributed(keras.Sequential([layers.Dense(3), layers.Dense(2)]))(x)",
    "layers.MultiHeadAttention(2, 4)(x, x)",
    "layers.MultiHeadAttention(2, 4)(query=x, value=x[:, :3], return_attention_scores=True)",
    "layers.Attention(use_scale=True)([x, x])",
    "layers.Conv1D(4, 3, padding='causal', activation=layers.PReLU())(x)",
    "layers.Cropping1D()(layers.ZeroPadding1D((2, 1))(layers.UpSampling1D()(layers.MaxPool1D()(x))))",
    "layers.dot([x, x], axes=2)",
    "ops.split(ops.transpose(x, (0, 2, 1)), 2, axis=1)",
]


def run(program):
    keras.backend.clear_session()
    variables = {}
    exec(program, variables)
    return variables["model"]


def run_on_a_sample(program):
    """Gives the model, its outputs and its MACs, or None if Keras cannot build or run it."""
    try:
        model = run(program)
        with FlopCounterMode(display=False) as counter:
            outputs = keras.tree.flatten(model(torch.ones(1, *model.input_shape[1:])))
    except (ValueError, RuntimeError, ZeroDivisionError):
        return None
    if any(0 in layer.output.shape for layer in model.layers):
        return None
    return model, outputs, counter.get_total_flops() // 2


def read(program):
    return analyze(SourceText(program, "model.py"))


def assert_counts(report, model):
    assert report.totals.params + report.totals.buffers == model.count_params()
    assert report.totals.trainable == sum(prod(weights.shape) for weights in model.trainable_weights)


def assert_same_as_saved(report, model, folder):
    model.save(folder / "model.keras")
    saved = analyze(folder / "model.keras")
    assert_counts(report, model)
    assert report.totals == saved.totals
    assert rows_of(report) == rows_of(saved)


def rows_of(report):
    places = ("file", "line", "column", "end_line", "end_column")
    return [{key: row[key] for key in row if key not in places} for row in report.to_dict()["layers"]]


@pytest.mark.parametrize("seed", range(120))
def test_a_random_program_gives_the_report_of_its_saved_model(seed, tmp_path):
    program = random_program(seed)
    result = run_on_a_sample(program)
    if result is None:
        with pytest.raises(SpecError) as caught:
            read(program)
        assert all(diagnostic.line and diagnostic.code != "unsupported" for diagnostic in caught.value.diagnostics)
    else:
        assert_same_as_saved(read(program), result[0], tmp_path)


@pytest.mark.parametrize("seed", range(60))
def test_a_random_program_with_custom_layers(seed):
    program = random_program(seed, has_custom_code=True)
    result = run_on_a_sample(program)
    if result is None:
        with pytest.raises(SpecError):
            read(program)
        return
    model, outputs, macs = result
    report = read(program)
    assert_counts(report, model)
    assert [to_channels_last(node.shape) for node in report.network.outputs.values()] == [outputs[0].shape[1:]]
    assert report.totals.macs == macs


@pytest.mark.parametrize("outputs", SEQUENCE_LAYERS)
def test_layers_for_sequences(outputs, tmp_path):
    program = f"{HEADER}x = keras.Input((7, 6))\nmodel = keras.Model(x, {outputs})"
    model = run(program)
    model(torch.ones(1, 7, 6))  # which builds the weights of an activation
    assert_same_as_saved(read(program), model, tmp_path)


@pytest.mark.parametrize("name", APPLICATIONS)
def test_an_application_with_its_first_layers_frozen(name):
    program = f"""{HEADER}
model = keras.applications.{name}(weights=None, input_shape=(96, 96, 3))
for layer in model.layers[:-37]:
    layer.trainable = False
"""
    model = run(program)
    report = read(program)
    assert_counts(report, model)
    assert report.totals == analyze(model).totals


def test_a_model_that_takes_over_the_layers_of_an_application(tmp_path):
    program = f"""{HEADER}
base = keras.applications.MobileNet(weights=None, include_top=False, input_shape=(64, 64, 3))
base.trainable = False
model = keras.Model(base.input, layers.Dense(3)(base.get_layer("conv_pw_2_relu").output))
"""
    assert_same_as_saved(read(program), run(program), tmp_path)


@pytest.mark.parametrize("name", ["model", "build"])
def test_a_model_that_is_run_goes_to_the_keras_reader(name, tmp_path):
    path = tmp_path / "net.py"
    build = "def build():\n    return keras.Sequential([keras.Input((8, 8, 3)), layers.Conv2D(4, 3)])\n"
    path.write_text(f"{HEADER}{build}model = build()\n", encoding="utf-8")
    report = analyze(f"{path}:{name}", "10x10x3", run=True)
    assert (report.totals.params, report.totals.macs) == (3 * 3 * 3 * 4 + 4, 8 * 8 * 3 * 3 * 3 * 4)


@pytest.mark.parametrize(
    "made",
    [
        "layers.Layer()",
        "layers.InputLayer((4,))",
        "layers.Conv2D(4, 3)",
        "layers.DepthwiseConv2D(3)",
        "layers.BatchNormalization()",
        "layers.Bidirectional(layers.LSTM(3))",
        "layers.RandomZoom(0.1)",
        "keras.Sequential([keras.Input((4,)), layers.Dense(2)])",
    ],
)
def test_no_real_member_is_an_attribute_error(made):
    names = [name for name in dir(run(f"{HEADER}\nmodel = {made}")) if not name.startswith("__")]
    names = set(names) - set(dir(torch.nn.Module())) - {"torch_params"}  # which only this backend adds
    reads = "".join(f"model.{name}\n" for name in sorted(names))
    program = (
        f"{HEADER}\nmodel = {made}\n{reads}model = keras.Sequential([keras.Input((4,)), layers.Dense(3)])\nmodel.fit()"
    )
    assert analyze(SourceText(program, "net.py")).totals.params == 15


@pytest.mark.parametrize("inner", ["Conv2D(5, 3)", "Conv2DTranspose(5, 3)", "Dense(7)"])
def test_spectral_normalization(inner):
    program = (
        f"{HEADER}\nmodel = keras.Sequential([keras.Input((8, 8, 4)), layers.SpectralNormalization(layers.{inner})])"
    )
    model = run(program)
    totals = analyze(SourceText(program, "net.py")).totals
    assert totals.params == sum(prod(weight.shape) for weight in model.trainable_weights)
    assert totals.params + totals.buffers == model.count_params()


def test_the_download_of_an_application_is_taken_to_succeed():
    program = f"""{HEADER}
try:
    base = keras.applications.VGG16(include_top=False, weights="imagenet", input_shape=(32, 32, 3))
except Exception:
    base = keras.applications.VGG16(include_top=False, weights=None, input_shape=(32, 32, 3))
model = keras.Model(base.input, layers.Dense(2)(base.output))
"""
    expected = run(program.replace('"imagenet"', "None")).count_params()
    assert analyze(SourceText(program, "net.py")).totals.params == expected
