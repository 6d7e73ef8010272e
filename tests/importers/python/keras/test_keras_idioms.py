"""Less common ways to write a Keras model. The counts are worked out by hand."""

import pytest

from cnncalc import SourceText, SpecError, analyze

IMPORTS = """\
import numpy as np
import tensorflow as tf
from tensorflow.keras import Input, Model, layers, backend as K
x = Input((8, 8, 2))
"""
CONVOLUTION = 3 * 3 * 2 * 4 + 4  # of Conv2D(4, 3)


def report_of(code, input=None):
    return analyze(SourceText(IMPORTS + code, "net.py"), input)


@pytest.mark.parametrize(
    "pooled",
    [
        "K.max(K.concatenate([K.expand_dims(view, 0) for view in views], 0), 0)",
        "tf.reduce_mean(tf.stack(views, axis=0), axis=0)",
        "tf.reduce_sum(tf.stack(views), 0)",
    ],
)
def test_a_reduction_across_tensors_that_are_stacked_before_the_batch_axis(pooled):
    report = report_of(f"views = [layers.Conv2D(4, 3)(x) for _ in range(3)]\nmodel = Model(x, {pooled})")
    assert (report.totals.params, report.outputs[0].shape) == (3 * CONVOLUTION, (4, 6, 6))


@pytest.mark.parametrize(
    "pooled",
    ["tf.reduce_max(tf.concat([x, x], 0), 0)", "tf.reduce_max(tf.stack([x, x]), 0, keepdims=True)"],
)
def test_any_other_reduction_along_the_first_axis_is_refused(pooled):
    with pytest.raises(SpecError, match="batch axis"):
        report_of(f"model = Model(x, {pooled})")


@pytest.mark.parametrize(
    ("arguments", "input"),
    [
        ("tensor=x", None),
        ("(8, 8, 2), tensor=None", None),
        ("tensor=np.load('a'), shape=(8, 8, 2)", None),
        ("tensor=np.load('a')", "8x8x2"),
    ],
)
def test_an_input_for_a_tensor(arguments, input):
    code = f"y = Input({arguments})\nmodel = Model(y, layers.Conv2D(4, 3)(y))"
    assert report_of(code, input).totals.params == CONVOLUTION


def test_an_input_for_a_tensor_from_a_layer_is_refused():
    with pytest.raises(SpecError, match="only for data or another input"):
        report_of("y = Input(tensor=layers.Dense(2)(x))\nmodel = Model(y, layers.Conv2D(4, 3)(y))")


def test_numpy_reads_the_shape_of_a_tensor():
    assert report_of("model = Model(x, layers.Conv2D(int(np.shape(x)[-1]) * 2, 3)(x))").totals.params == CONVOLUTION


VARIABLE_LOOP = "model = Model(x, layers.Conv2D(4, 3)(x))\nfor variable in model.variables:\n {}"


@pytest.mark.parametrize("statement", ["print(variable.get_shape())", "print(variable.shape.as_list())"])
def test_a_loop_that_reads_the_shapes_of_weights(statement):
    assert report_of(VARIABLE_LOOP.format(statement)).totals.params == CONVOLUTION


def test_a_loop_that_freezes_weights_is_refused():
    with pytest.raises(SpecError):
        report_of(VARIABLE_LOOP.format("variable.trainable = False"))


OWN_CONVOLUTION = """
class Depthwise(layers.Conv2D):
    def build(self, shape):
        self.depthwise_kernel = self.add_weight(shape=(*self.kernel_size, shape[-1], 1))
        {}
    def call(self, inputs):
        return self.activation(K.depthwise_conv2d(inputs, self.depthwise_kernel))
model = Model(x, Depthwise(4, 3, activation="relu")(x))
"""


def test_a_subclass_that_builds_its_own_kernel_has_no_other():
    assert report_of(OWN_CONVOLUTION.format("self.built = True")).totals.params == 3 * 3 * 2


def test_a_subclass_that_leaves_the_kernel_of_keras_unused_is_refused():
    with pytest.raises(SpecError, match="does not call it"):
        report_of(OWN_CONVOLUTION.format("super().build(shape)"))


def test_a_call_method_with_two_inputs_asks_for_both():
    code = "class Net(Model):\n def call(self, a, b):\n  return a + b"
    with pytest.raises(SpecError) as caught:
        report_of(code, "4")
    assert caught.value.diagnostics[0].hint == "give --input once for each"


@pytest.mark.parametrize(
    "original",
    ["Model(x, layers.Conv2D(4, 3)(x))", "tf.keras.Sequential([Input((8, 8, 2)), layers.Conv2D(4, 3)])"],
)
def test_a_clone_has_weights_of_its_own(original):
    code = (
        f"one = {original}\nother = tf.keras.models.clone_model(one)\nother.trainable = False\nother._name = 'other'\n"
    )
    totals = report_of(code + "y = Input((8, 8, 2))\nmodel = Model(y, one(y) + other(y))").totals
    assert (totals.params, totals.trainable) == (2 * CONVOLUTION, CONVOLUTION)


def test_a_clone_shares_and_freezes_what_the_original_does():
    code = "dense = layers.Dense(2, trainable=False)\nother = tf.keras.models.clone_model(Model(x, dense(dense(x))))"
    totals = report_of(code + "\nother.fit()").totals
    assert (totals.params, totals.trainable) == (2 * 2 + 2, 0)


def test_a_clone_with_other_layers_is_refused():
    code = "other = tf.keras.models.clone_model(Model(x, layers.Dense(2)(x)), clone_function=str)\nother.compile()"
    with pytest.raises(SpecError, match="clone_model"):
        report_of(code)


@pytest.mark.parametrize("arguments", ["1", "axes=1", "axes=[1, 2]"])
def test_the_backends_reverse(arguments):
    report = report_of(f"model = Model(x, layers.Lambda(lambda t: K.reverse(t, {arguments}))(layers.Conv2D(4, 3)(x)))")
    assert (report.totals.params, report.outputs[0].shape) == (CONVOLUTION, (4, 6, 6))


def test_a_metric_that_is_added_by_hand_changes_no_model():
    code = "model = Model(x, layers.Conv2D(4, 3)(x))\nmodel.metrics_tensors.append(K.mean(model.output))"
    assert report_of(code).totals.params == CONVOLUTION


def test_a_misspelt_activation_gets_the_right_name():
    with pytest.raises(SpecError, match="did you mean 'softmax'"):
        report_of("model = Model(x, layers.Activation('sodtmax')(x))")


TAKES_A_DICT = """
class Net(Model):
    def __init__(self):
        super().__init__()
        self.conv = layers.Conv2D(4, 3)

    def call(self, inputs):
        return self.conv(inputs["image"])
"""


def test_a_call_that_reads_a_dict_gets_the_inputs_by_name():
    assert report_of(TAKES_A_DICT, {"image": "8x8x2"}).totals.params == CONVOLUTION


@pytest.mark.parametrize("input", ["8x8x2", {"picture": "8x8x2"}])
def test_a_call_that_reads_a_dict_asks_for_its_keys(input):
    with pytest.raises(SpecError, match="takes a tensor for a dict with the key 'image'"):
        report_of(TAKES_A_DICT, input)


def test_a_misspelt_argument_of_input_is_named():
    with pytest.raises(SpecError, match="Input has no argument 'sahpe'"):
        report_of("y = Input(sahpe=(8, 8, 2))\nmodel = Model(y, layers.Conv2D(4, 3)(y))")


def test_a_model_that_starts_after_a_layer_gets_a_note():
    report = report_of("x = layers.Conv2D(2, 1)(x)\nmodel = Model(x, layers.Conv2D(4, 3)(x))")
    assert report.totals.params == CONVOLUTION
    assert [note.message for note in report.diagnostics] == [
        "the model starts at the output of conv2d, so that layer and those before it are left out"
    ]


def test_old_names_of_the_base_class_and_of_a_transposed_convolution():
    report = report_of("""
from keras.engine.network import Layer
class Twice(Layer):
    def call(self, x):
        return 2 * x
volume = Input((4, 4, 4, 2))
model = Model(volume, Twice()(layers.Deconv3D(5, 3)(volume)))
""")
    assert (report.totals.params, report.outputs[0].shape) == (3**3 * 2 * 5 + 5, (5, 6, 6, 6))
