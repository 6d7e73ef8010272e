"""Keras code, read without Keras."""

from textwrap import dedent

import pytest

from cnncalc import SourceText, SpecError, analyze

IMPORTS = "import tensorflow as tf; from tensorflow import keras; from tensorflow.keras import backend as K, layers\n"


def read(code, *args, imports=IMPORTS, **options):
    """The code's first line is line 2."""
    return analyze(SourceText(imports + dedent(code).lstrip("\n"), "train.py"), *args, **options)


def errors(code, *args, **options):
    with pytest.raises(SpecError) as caught:
        read(code, *args, **options)
    return [diagnostic for diagnostic in caught.value.diagnostics if diagnostic.severity == "error"]


def functional(outputs, shape=(8, 8, 4)):
    return f"x = keras.Input({shape})\nmodel = keras.Model(x, {outputs})"


def names(report):
    return [node.name for node in report.network.nodes]


def output_shape(report):
    (node,) = report.network.outputs.values()
    return node.shape


@pytest.mark.parametrize(
    "imports",
    [
        "from keras.models import *; from keras.layers import *",
        "from keras import Sequential; from keras.layers.convolutional import Convolution2D as Conv2D",
        "from tensorflow.python.keras.models import Sequential; from tensorflow.python.keras.layers import Conv2D",
        "from tf_keras import Sequential; from tf_keras.layers import Conv2D",
        "import tensorflow.compat.v1 as tf; Sequential = tf.keras.Sequential; Conv2D = tf.keras.layers.Conv2D",
    ],
)
def test_import_paths(imports):
    report = read("model = Sequential([Conv2D(4, 3, input_shape=(8, 8, 1))])", imports=f"{imports}\n")
    assert report.totals.params == 3 * 3 * 4 + 4


def test_a_training_script_has_the_names_that_keras_gives():
    report = read("""
        (images, labels), _ = keras.datasets.mnist.load_data()
        model = keras.Sequential()
        model.add(layers.Conv2D(4, 3, activation=tf.nn.relu, kernel_regularizer=keras.regularizers.l2(0.1)))
        model.add(layers.Conv2D(4, 3))
        model.add(layers.MaxPool2D())
        model.compile(optimizer=keras.optimizers.Adam())
        model.fit(images, labels)
        model.save("trained.keras")
    """, "28x28x1")  # fmt: skip
    assert names(report) == ["conv2d", "conv2d.activation", "conv2d_1", "max_pooling2d"]
    assert output_shape(report) == (4, 12, 12)


@pytest.mark.parametrize(
    ("outputs", "shape"),
    [
        ("tf.concat([x, x * 2], axis=-1)", (8, 8, 8)),
        ("K.concatenate([x, K.max(x, axis=3, keepdims=True)])", (5, 8, 8)),
        ("tf.reduce_mean(x, axis=[1, 2])", (4,)),
        ("tf.nn.depth_to_space(x, 2)", (1, 16, 16)),
        ("tf.image.resize(x, (5, 6))", (4, 5, 6)),
        ("tf.pad(x, [[0, 0], [1, 1], [2, 2], [0, 0]], 'REFLECT')", (4, 10, 12)),
        ("tf.split(x, [1, 3], axis=-1)[1]", (3, 8, 8)),
        ("tf.reshape(x, (tf.shape(x)[0], -1, x.shape.as_list()[-1]))", (4, 64)),
        ("K.batch_flatten(K.relu(x, max_value=6))", (256,)),
        ("layers.Lambda(lambda t, k: t[..., :k], arguments={'k': 3})(x)", (3, 8, 8)),
        ("layers.Lambda(lambda t: t + K.random_normal(K.shape(t)))(x)", (4, 8, 8)),
        ("layers.Dense(3, activation=lambda t: t * tf.sigmoid(t))(x)", (3, 8, 8)),
        ("keras.applications.mobilenet_v2.preprocess_input(x)", (4, 8, 8)),
        ("keras.applications.vgg16.preprocess_input(x)", (3, 8, 8)),
    ],
)
def test_functions(outputs, shape):
    assert output_shape(read(functional(outputs))) == shape


def test_shapes_that_are_read_back_follow_the_input():
    code = functional("layers.Dense(K.int_shape(x)[1])(layers.Flatten()(x))")
    assert read(code).totals.params == 256 * 8 + 8
    assert read(code, "6x6x4").totals.params == 144 * 6 + 6


def test_a_subclassed_model_takes_the_input_that_it_is_built_for():
    report = read("""
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.convs = [layers.Conv2D(3, 3) for _ in range(2)]
                self.unused = layers.Dense(100)

            def call(self, x, training):
                for conv in self.convs:
                    x = conv(conv(x))
                return x

        model = Net()
        model.build((None, 12, 12, 3))
    """)
    assert names(report) == ["conv2d", "conv2d#2", "conv2d_1", "conv2d_1#2"]
    assert (report.totals.params, output_shape(report)) == (2 * (3 * 3 * 3 * 3 + 3), (3, 4, 4))


def test_a_custom_layer_counts_its_weights_once():
    report = read("""
        class Filter(layers.Layer):
            def build(self, shape):
                self.kernel = self.add_weight("kernel", (3, 3, shape[-1], shape[-1]))
                self.idle = self.add_weight(shape=[5])
                self.positions = layers.Embedding(shape[2], shape[3])

            def call(self, x):
                return tf.nn.conv2d(x, self.kernel, 1, "SAME") + self.positions(tf.range(x.shape[2]))

        x = keras.Input((8, 8, 4))
        shared = Filter()
        model = keras.Model(x, shared(shared(x)))
        shared.trainable = False
    """)
    assert (report.totals.params, report.totals.trainable) == (3 * 3 * 4 * 4 + 5 + 8 * 4, 0)
    assert report.totals.macs == 2 * 8 * 8 * 3 * 3 * 4 * 4


def test_a_model_on_a_part_of_another():
    report = read("""
        base = keras.Sequential([keras.Input((4,)), layers.Dense(3, name="features"), layers.Dense(100)])
        base.trainable = False
        model = keras.Model(base.input, layers.Dense(2)(base.get_layer("features").output))
        model.compile()
    """)
    assert (report.totals.params, report.totals.trainable) == (15 + 8, 8)


def test_channels_first():
    code = "K.set_image_data_format('channels_first')\nmodel = keras.Sequential([layers.Conv2D(4, 3)])"
    assert read(code, "3x8x8").totals.params == 3 * 3 * 3 * 4 + 4


def test_every_independent_error_has_its_line():
    reported = errors("""
        x = keras.Input((4, 4, 1))
        left = layers.Conv2D(2, 5)(x)
        right = layers.Reshape((3, 5))(x)
        model = keras.Model(x, [layers.Dense(left.shape[-1])(left), right])
    """)
    assert [(error.line, error.code) for error in reported] == [(3, "kernel-too-large"), (4, "reshape-mismatch")]
    assert 'padding="same"' in reported[0].hint


@pytest.mark.parametrize(
    ("outputs", "text"),
    [
        ("layers.Conv2D(4, 3, border_mode='same')(x)", "border_mode is from Keras 1"),
        ("layers.merge([x, x], mode='sum')", "merge is from Keras 1"),
        ("layers.Conv2D(4, 3, stride=2)(x)", "no argument 'stride'"),
        ("layers.Conv2D(4, 3, padding=1)(x)", "must be 'valid' or 'same'"),
        ("layers.Conv2D(4, (3, 3, 3))(x)", "has 3 numbers"),
        ("layers.Conv2D(4, 3, strides=2, dilation_rate=2)(x)", "both strides and a dilation_rate"),
        ("layers.Hexagonal(4)(x)", "Hexagonal"),
        ("tf.signal.fft(x)", "fft"),
        ("tf.reduce_mean(x, axis=1, flavour=2)", "flavour"),
        ("layers.Lambda(lambda t: layers.Dense(2)(t))(x)", "no layer or model holds it"),
        ("layers.Add()([x, keras.Input((8, 8, 4))])", "not among its inputs"),
        ("layers.ReLU(name='a')(layers.ReLU(name='a')(x))", "two layers are called 'a'"),
        ("layers.Dense(3)", "is no tensor"),
    ],
)
def test_errors(outputs, text):
    assert text in errors(functional(outputs))[0].message


def test_kernel_sizes_one_by_one_are_from_keras_1_outside_tensorflow():
    code = functional("layers.Conv2D(4, 3, 3)(x)")
    assert "Keras 1" in errors(code, imports="import keras; from keras import layers\n")[0].message
    report = read(code)
    assert output_shape(report) == (4, 2, 2)
    assert any("Keras 1" in diagnostic.message for diagnostic in report.diagnostics)


@pytest.mark.parametrize(
    "change",
    [
        "if os.environ['DEEP']: model.add(layers.Dense(3))",
        "if os.environ['FREEZE']: model.trainable = False",
        "model.layers[0].units = 7",
        "model.add(keras.models.load_model('head.keras'))",
        "model.layers[0].kernel.trainable = False",
    ],
)
def test_a_change_that_is_not_followed_is_an_error(change):
    assert errors(f"import os\nmodel = keras.Sequential([layers.Dense(2, input_dim=4)])\n{change}")


@pytest.mark.parametrize("shape", [(8, 6, 4), (4, 4, 4)])
@pytest.mark.parametrize("product", ["x * {}", "{} * x"])
@pytest.mark.parametrize(
    ("shorter", "fills_the_last_axis"),
    [("layers.GlobalAveragePooling2D()(x)", True), ("tf.reduce_mean(x, axis=-1)", False)],
)
def test_an_operand_with_fewer_axes_gets_the_reshape_that_mends_it(shape, product, shorter, fills_the_last_axis):
    height, width, channels = shape
    reshape = f"Reshape({(1, 1, channels) if fills_the_last_axis else (height, width, 1)})"
    (error,) = errors(functional(product.format(shorter), shape))
    assert "the batch axis of the first meets another axis" in error.message
    assert reshape in error.hint
    mended = read(functional(product.format(f"layers.{reshape}({shorter})"), shape))
    assert output_shape(mended) == (channels, height, width)


def test_an_input_that_seems_to_have_its_channels_first_is_refused():
    assert "--input 32x32x3" in errors("model = keras.Sequential([layers.Conv2D(4, 3)])", "3x32x32")[0].hint


def test_build_runs_once():
    report = read("""
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.stages = []

            def build(self, shape):
                self.stages.append(layers.Dense(shape[-1]))

            def call(self, x):
                for stage in self.stages:
                    x = stage(x)
                return x

        model = Net()
        model.build((None, 3))
    """)
    assert report.totals.params == 3 * 3 + 3


def test_the_table_reaches_a_layer_that_is_not_known():
    with pytest.raises(SpecError) as caught:
        read(functional("layers.Dense(2)(layers.Hexagonal(4)(layers.Conv2D(4, 3)(x)))"))
    assert names(caught.value.report) == ["conv2d"]


def test_a_variable_that_no_layer_holds_is_an_error():
    code = "scale = tf.Variable(1.0)\n" + functional("layers.Lambda(lambda t: t * scale)(x)")
    assert "none of its layers holds" in errors(code)[0].message


def test_the_instance_norm_of_tensorflow_addons():
    report = read("import tensorflow_addons as tfa\n" + functional("tfa.layers.InstanceNormalization()(x)"))
    assert report.totals.params == 2 * 4


def test_a_constant_in_place_of_a_tensor_is_an_error():
    assert "is given a constant" in errors(functional("layers.Attention()([x, tf.zeros((2,))])", (7, 6)))[0].message


@pytest.mark.parametrize(
    ("layer", "params"),
    [
        ("Conv2D(2, 3, kernel_initializer=unknown, bias_constraint=unknown, activity_regularizer=unknown)", 74),
        ("SpatialDropout2D(unknown)", 0),
        ("BatchNormalization(momentum=unknown, epsilon=unknown)", 8),
        ("LayerNormalization(epsilon=unknown)", 8),
        ("LeakyReLU(alpha=unknown)", 0),
        ("ReLU(negative_slope=unknown)", 0),
        ("GaussianNoise(unknown)", 0),
        ("RandomRotation(unknown)", 0),
        ("TimeDistributed(layers.LSTM(3, dropout=unknown))", 4 * 3 * (4 + 3 + 1)),
    ],
)
def test_an_unknown_value_that_changes_no_count(layer, params):
    assert read("from tuning import unknown\n" + functional(f"layers.{layer}(x)")).totals.params == params


@pytest.mark.parametrize("layer", ["Dropout(unknown)", "LeakyReLU(unknown)", "BatchNormalization(epsilon=unknown)"])
def test_no_value_is_made_up_for_an_unknown_one(layer):
    (node,) = read("from tuning import unknown\n" + functional(f"layers.{layer}(x)")).network.nodes
    assert [text for _, text in node.layer.not_understood] == ["not known"]


@pytest.mark.parametrize("option", ["use_bias", "activation", "strides", "groups"])
def test_an_unknown_value_that_may_change_a_count(option):
    assert errors("from tuning import unknown\n" + functional(f"layers.Conv2D(2, 3, {option}=unknown)(x)"))


@pytest.mark.parametrize(
    "initializer", ["keras.initializers.get('one')", "tf.random_normal_initializer()", "tf.initializers.Constant(2)"]
)
def test_weights_from_an_initializer(initializer):
    report = read(f"""
        class Scale(layers.Layer):
            def build(self, shape):
                self.input_spec = [layers.InputSpec(shape=shape)]
                self.gamma = tf.Variable({initializer}(shape=(shape[-1],), dtype="float32"))
            def call(self, x):
                return x * K.reshape(self.gamma, [1, 1, 1, self.input_spec[0].shape[-1]])
        model = keras.Sequential([keras.Input((8, 8, 4)), Scale()])
    """)
    assert report.totals.params == 4


OPEN_SIZES = """
    image = keras.Input((None, None, 1))
    x = layers.Conv2D(4, 3)(image)
    x = layers.AveragePooling2D(x.shape[1] // 2)(x)
    model = keras.Model(image, layers.Dense(2)(x))
"""


def test_the_requested_input_fills_open_sizes_before_the_code_reads_them():
    report = read(OPEN_SIZES, "8x8x1")
    assert (report.totals.params, output_shape(report)) == (50, (2, 2, 2))


def test_the_requested_input_fills_no_other_input():
    code = """
        other = keras.Input((None, None, 1))
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.dense = layers.Dense(other.shape[1] or 3)
            def call(self, x):
                return self.dense(x)
        model = Net()
    """
    assert read(code, "8x8x1").totals.params == 2 * 3
    assert "TypeError" in errors(code.replace("or 3", "// 2"), "8x8x1")[0].message


def test_an_initializer_that_eval_makes():
    outputs = "layers.Conv2D(4, 3, kernel_initializer=eval('keras.initializers.' + 'HeNormal' + '()'))(x)"
    assert read(functional(outputs, (8, 8, 1))).totals.params == 40


def layer_with_variables(*statements):
    return f"""
        class Scale(layers.Layer):
            def build(self, shape):
                self.gamma = K.ones((shape[-1],))
                {"; ".join(statements)}
            def call(self, x):
                return x * self.gamma + K.zeros((4,))
        model = keras.Sequential([keras.Input((8, 4)), Scale()])
    """


def test_the_ones_of_the_backend_are_a_weight_if_a_layer_keeps_them():
    assert read(layer_with_variables("self.mask = tf.ones((4,))")).totals.params == 4


@pytest.mark.parametrize(
    "statements",
    [
        ["self.mean = K.zeros((4,))", "self.trainable_weights = [self.gamma]"],
        ["self.non_trainable_weights = [self.gamma]"],
        ["self.non_trainable_weights.append(self.gamma)"],
        ["self.others = []", "self.others.append(K.zeros((4,)))"],
    ],
)
def test_variables_that_the_versions_count_differently(statements):
    assert errors(layer_with_variables(*statements))
