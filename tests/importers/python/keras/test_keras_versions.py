"""Code that versions of Keras read differently. For 2.3, see its `legacy/interfaces.py`."""

import pytest

from cnncalc import SourceText, SpecError, analyze

IMPORTS = "import keras\nfrom keras import layers\n"


def report_of(layer, before="", after=""):
    code = f"{IMPORTS}{before}\nx = keras.Input((9, 9, 1))\nmodel = keras.Model(x, layers.{layer}(x))\n{after}"
    return analyze(SourceText(code, "net.py"))


def error_of(layer, before=""):
    with pytest.raises(SpecError) as caught:
        report_of(layer, before)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    "layer",
    [
        "SeparableConv2D(4, 3, 3)",
        "Conv2DTranspose(4, 3, 3)",
        "Convolution2D(4, 3, 1)",
        "Conv3D(4, 3, 3, 3)",
        "Conv2D(4, 3, 1)",
        "Conv2D(4, 3, 2)",
    ],
)
def test_two_readings_are_refused(layer):
    assert "Keras 1" in error_of(layer).message


def test_the_hint_has_both_spellings():
    hint = error_of("Conv2D(4, 3, 3)").hint
    assert "Conv2D(…, (3, 3))" in hint
    assert "Conv2D(…, 3, strides=3)" in hint


@pytest.mark.parametrize(
    "code",
    [
        "keras.callbacks.EarlyStopping(monitor='val_accuracy')",
        "layers.Conv2D(4, (3, 3), padding='same', kernel_initializer='he_normal')",
        "from keras.preprocessing.image import load_img",
        "from tensorflow.keras.layers import Rescaling",
    ],
)
def test_what_keras_2_3_can_run_settles_nothing(code):
    assert "Keras 1" in error_of("Conv2D(4, 3, 3)", code).message


@pytest.mark.parametrize(
    "code",
    [
        "from keras import ops",
        "from keras.utils import load_img",
        "keras.utils.image_dataset_from_directory('photos')",
        "layers.Rescaling(2)",
        "layers.Conv2D(4, 3, 2, padding='same')",
        "layers.Conv2D(4, 3, 2, 'same')",
    ],
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_what_only_a_later_version_can_run_makes_it_a_stride(code, place):
    assert report_of("Conv2D(4, 3, 3)", **{place: code}).outputs[0].shape == (4, 3, 3)


def test_a_usual_stride_in_newer_code_gets_no_note():
    report = report_of("Conv2D(4, 3, 1)", after="from keras import ops")
    assert report.totals.params == 3 * 3 * 4 + 4
    assert not report.diagnostics


def test_an_input_tensor_in_a_sequential_model_makes_it_a_stride():
    code = IMPORTS + "model = keras.Sequential([keras.Input((9, 9, 1)), layers.Conv2D(4, 3, 3)])"
    assert analyze(SourceText(code, "net.py")).outputs[0].shape == (4, 3, 3)


def test_the_star_import_of_layers_gives_the_backend():
    assert report_of("Dense(K.int_shape(x)[1])", "from keras.layers import *").totals.params == 2 * 9


@pytest.mark.parametrize(
    ("arguments", "params"),
    [("None, 9, 5, 'channels_last', True", 244), ("(4, 4, 1), 9, 2, 'channels_last', False", 17)],
)
def test_obtain_input_shape(arguments, params):
    code = f"{IMPORTS}from keras.applications.imagenet_utils import _obtain_input_shape\n"
    code += (
        f"model = keras.Sequential([keras.Input(_obtain_input_shape({arguments})), layers.Flatten(), layers.Dense(1)])"
    )
    assert analyze(SourceText(code, "net.py")).totals.params == params


@pytest.mark.parametrize(
    ("layer", "params"),
    [
        ("InstanceNormalization()", 2),
        ("InstanceNormalization(center=False, gamma_initializer='ones')", 1),
        ("InstanceNormalization(axis=1)", 2 * 6),
        ("InstanceNormalization(axis=-1)", 2 * 4),
        ("GroupNormalization(groups=2)", 2 * 4),
    ],
)
def test_the_norms_of_keras_contrib(layer, params):
    """Its InstanceNormalization has weights of shape (1,) unless it is given an axis."""
    code = f"{IMPORTS}import keras_contrib\nnorm = keras_contrib.layers.{layer}\n"
    code += "x = keras.Input((6, 8, 4))\nmodel = keras.Model(x, norm(norm(x)))"
    report = analyze(SourceText(code, "net.py"))
    assert (report.totals.params, report.outputs[0].shape) == (params, (4, 6, 8))


def test_the_package_keras_applications():
    before = "from keras_applications.imagenet_utils import _obtain_input_shape as obtain"
    assert report_of("Dense(obtain(None, 5, 1, 'channels_last', True)[0])", before).totals.params == 2 * 5


def _report_with(layer, imports=""):
    code = f"from keras import Input, Sequential, layers\n{imports}\nmodel = Sequential([Input((8, 8, 4)), {layer}])"
    return analyze(SourceText(code, "net.py"))


@pytest.mark.parametrize(
    "layer",
    [
        "layers.Conv2D(4, 6 / 2)",
        "layers.Conv2D(4, 3, strides=2.0)",
        "layers.MaxPooling2D(2.0)",
        "layers.UpSampling2D(2.0)",
        "layers.ZeroPadding2D((1.0, 1.0))",
        "layers.DepthwiseConv2D(3, depth_multiplier=2.0)",
    ],
)
def test_a_float_that_no_version_takes_is_an_error(layer):
    with pytest.raises(SpecError, match="needs whole numbers"):
        _report_with(layer)


@pytest.mark.parametrize(
    ("layer", "version"),
    [
        ("layers.Conv2D(8 / 2, 3)", "Keras 3"),
        ("layers.Dense(4.0)", "Keras 3"),
        ("layers.Reshape((64, 4.0))", "Keras 2"),
    ],
)
def test_a_float_that_one_version_refuses_gets_a_note(layer, version):
    (note,) = _report_with(layer).diagnostics
    assert version in note.message


def test_an_import_from_keras_1_may_fail():
    imports = "try:\n from keras.engine import merge\nexcept ImportError:\n from keras.layers import Dense"
    assert _report_with("Dense(2)", imports).totals.params == 4 * 2 + 2


def test_tensorflow_1_calls_an_axis_dim():
    layer = "layers.Lambda(lambda x: tf.nn.softmax(x, dim=1))"
    assert [row["type"] for row in _report_with(layer, "import tensorflow as tf").to_dict()["layers"]] == ["softmax"]


def test_a_subclass_of_sequential_is_a_model():
    code = """\
from keras import Input, Sequential, layers
class Net(Sequential):
    def __init__(self):
        super().__init__([Input((4,)), layers.Dense(2)])
"""
    assert analyze(SourceText(code, "net.py")).totals.params == 4 * 2 + 2
