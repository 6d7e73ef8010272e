"""TensorFlow's functions and Keras's data sets. The expected shapes are those that TensorFlow 2 gives."""

import pytest

from cnncalc import SourceText, SpecError, analyze

HEADER = "import numpy as np, tensorflow as tf\nfrom tensorflow.keras import backend as K, datasets, layers, utils\n"


def report_of(code):
    return analyze(SourceText(HEADER + code, "net.py"))


def report_for(expression):
    return report_of(f"x = layers.Input((6, 8, 4))\nmodel = tf.keras.Model(x, {expression})")


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ("tf.image.resize(x, tf.shape(x)[1:3] * 2)", (4, 12, 16)),
        ("tf.image.resize(x, tf.shape(x)[1:3] // 2, method=tf.image.ResizeMethod.NEAREST_NEIGHBOR)", (4, 3, 4)),
        ("tf.compat.v1.image.resize_bilinear(x, (3, 5), align_corners=True)", (4, 3, 5)),
        ("tf.pad(x, tf.constant([[0, 0], [1, 1], [1, 1], [0, 0]]))", (4, 8, 10)),
        ("tf.nn.max_pool2d(x, 3, 2, 'SAME')", (4, 3, 4)),
        ("tf.nn.avg_pool(tf.nn.dropout(x, 0.1), [1, 2, 2, 1], [1, 2, 2, 1], 'VALID')", (4, 3, 4)),
        ("tf.nn.avg_pool2d(x, 2, 2, 'VALID', data_format='NHWC')", (4, 3, 4)),
        ("tf.nn.top_k(x, k=2)[0]", (2, 6, 8)),
        ("tf.math.top_k(x, 3).indices", (3, 6, 8)),
        ("tf.nn.moments(x, [1, 2], keepdims=True)[1]", (4, 1, 1)),
        ("tf.slice(x, [0, 1, 1, 0], [-1, 4, 5, -1])", (4, 4, 5)),
        ("tf.linalg.matrix_transpose(x)", (8, 6, 4)),
        ("tf.image.grayscale_to_rgb(x[..., :1])", (3, 6, 8)),
        ("tf.image.extract_patches(x, [1, 3, 3, 1], [1, 3, 3, 1], [1, 1, 1, 1], 'VALID')", (36, 2, 2)),
        ("tf.reshape(x, tf.stack([tf.shape(x)[0], 48, 4]))", (4, 48)),
        ("tf.concat([tf.tile(tf.ones((1, 1, 8, 4)), [tf.shape(x)[0], 1, 1, 1]), x], 1)", (4, 7, 8)),
        ("tf.concat([tf.broadcast_to(tf.ones(4), [tf.shape(x)[0], 2, 8, 4]), x], 1)", (4, 8, 8)),
        ("x - np.array([1, 2, 3, 4], dtype=np.float32).reshape((1, 1, 4))", (4, 6, 8)),
        ("tf.broadcast_to(x[:, :1, :1], x.shape)", (4, 6, 8)),
        ("layers.Layer()(x)", (4, 6, 8)),
        ("tf.gather(x, 1, axis=-1)", (8, 6)),
        ("tf.one_hot(tf.argmax(x, -1), depth=5)", (5, 6, 8)),
        ("tf.reduce_mean([x, x * 2], axis=0)", (4, 6, 8)),
        ("x / tf.norm(tf.ones((3, 4)), axis=0) * K.sum(tf.ones(3))", (4, 6, 8)),
        ("K.ctc_batch_cost(x[:, 0, 0], x[:, 1], x[:, 0, 0, :1], x[:, 0, 0, :1])", (1,)),
        ("K.resize_images(x, 2, 3, 'channels_last')", (4, 12, 24)),
        ("K.spatial_2d_padding(x, ((1, 0), (2, 2)))", (4, 7, 12)),
        ("K.temporal_padding(x[:, 0], (2, 1))", (4, 11)),
        ("K.pool2d(x, (3, 3), pool_mode='avg')", (4, 4, 6)),
        ("K.repeat(x[:, 0, 0], 3)", (4, 3)),
        ("K.in_train_phase(x[:, 0], lambda: K.dropout(x, 0.1))", (4, 6, 8)),
    ],
)
def test_functions(expression, shape):
    assert report_for(expression).outputs[0].shape == shape


@pytest.mark.parametrize(
    ("expression", "shape", "macs"),
    [
        ("K.batch_dot(x[:, 0], x[:, 1], axes=[1, 1])", (4, 4), 4 * 8 * 4),
        ("K.batch_dot(x[:, 0], x[:, 0, :5], axes=2)", (5, 8), 8 * 4 * 5),
        ("K.batch_dot(x[:, 0], x[:, 0, :4, :3])", (3, 8), 8 * 4 * 3),
        ("K.batch_dot(x[:, 0, 0], x[:, 0, 1])", (1,), 4),
        ("tf.tensordot(x, tf.ones((4, 3)), axes=1)", (3, 6, 8), 6 * 8 * 4 * 3),
        ("tf.tensordot(x, tf.ones(4), axes=1)", (8, 6), 6 * 8 * 4),
        ("tf.nn.depthwise_conv2d(x, tf.ones((3, 3, 4, 2)), [1, 2, 2, 1], 'SAME')", (8, 3, 4), 3 * 4 * 8 * 9),
    ],
)
def test_products(expression, shape, macs):
    report = report_for(expression)
    assert (report.outputs[0].shape, report.totals.macs) == (shape, macs)


def test_the_alpha_of_lrn_multiplies_a_sum():
    (node,) = report_for("tf.nn.lrn(x, depth_radius=2, bias=2, alpha=0.5)").network.nodes
    assert (node.layer.size, node.layer.alpha, node.layer.k) == (5, 2.5, 2)


def test_pooling_follows_the_data_format_of_keras():
    code = "K.set_image_data_format('channels_first')\nx = layers.Input((4, 6, 8))\n"
    report = report_of(code + "model = tf.keras.Model(x, tf.keras.ops.max_pool(x, 2))")
    assert report.outputs[0].shape == (4, 3, 4)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("K.batch_dot(x, x, axes=[3, 3])", "versions differ"),
        ("layers.Lambda(lambda pair: [*pair][0])(x)", "takes one tensor for several"),
        ("tf.nn.top_k(x, 5)[0]", "takes 5 values from an axis of 4"),
        ("tf.slice(x, [0, 4, 0, 0], [-1, 4, -1, -1])", "does not lie within"),
        ("tf.image.extract_patches(x, [1, 3, 3, 1], [1, 1, 1, 1], [1, 1, 1, 1], 'VALID')", "square tiles"),
    ],
)
def test_refusals(expression, text):
    with pytest.raises(SpecError, match=text):
        report_for(expression)


def test_the_gru_of_tensorflow_1_has_one_bias():
    code = "model = tf.keras.Sequential([layers.Input((8, 4)), tf.compat.v1.keras.layers.GRU(3)])"
    assert report_of(code).totals.params == 3 * (4 * 3 + 3 * 3 + 3)


@pytest.mark.parametrize(
    ("data_set", "images", "channels", "classes"),
    [
        ("mnist", "x.reshape(-1, 28, 28, 1).astype('float32') / 255", 1, 10),
        ("fashion_mnist", "np.expand_dims(x, -1)[:100]", 1, 10),
        ("mnist", "x[..., np.newaxis] - 0.5", 1, 10),
        ("cifar100", "x", 3, 100),
    ],
)
@pytest.mark.parametrize("first", ["layers.Input(x.shape[1:])", "layers.Identity()"])
def test_a_data_set_settles_the_input_and_the_classes(data_set, images, channels, classes, first):
    code = f"(x, y), _ = datasets.{data_set}.load_data()\nx = {images}\ny = utils.to_categorical(y)\n"
    code += f"model = tf.keras.Sequential([{first}, layers.GlobalMaxPool2D(), layers.Dense(y.shape[1])])\n"
    assert report_of(code + "model.fit(x, y)").totals.params == (channels + 1) * classes


@pytest.mark.parametrize("name", ["both_signs", "gelu"])
@pytest.mark.parametrize("registered", ["both_signs", "layers.Activation(both_signs)"])
def test_an_activation_that_the_code_registers(name, registered):
    code = "def both_signs(x): return K.concatenate([x, -x])\n"
    code += f"utils.get_custom_objects().update({{'{name}': {registered}}})\n"
    code += f"model = tf.keras.Sequential([layers.Input((4,)), layers.Dense(3, '{name}'), layers.Dense(2, '{name}')])"
    assert report_of(code).totals.params == 5 * 3 + 7 * 2
