"""Writes random Keras programs, of which some are broken."""

from random import Random

HEADER = "import keras\nfrom keras import layers, ops\n"

_CUSTOM_CODE = """
class Residual(layers.Layer):
    def build(self, shape):
        self.conv = layers.Conv2D(shape[-1], 3, padding="same")
        self.norm = layers.BatchNormalization()

    def call(self, x, training=None):
        return x + self.norm(self.conv(x), training=training)


class Mix(layers.Layer):
    def __init__(self, units, **options):
        super().__init__(**options)
        self.units = units

    def build(self, shape):
        self.matrix = self.add_weight(shape=(shape[-1], self.units))
        self.shift = self.add_weight(shape=(self.units,), trainable=False)

    def call(self, x):
        return ops.matmul(x, self.matrix) + self.shift
"""


def _layer(random):
    size = random.randint(1, 4)
    filters = random.choice([2, 4, 6])
    window = f"{random.choice([size, (size, 2)])}, strides={random.randint(1, 2)}"
    window += f", padding={random.choice(['same', 'valid'])!r}"
    activation = f"activation={random.choice([None, 'relu', 'tanh'])!r}"
    choices = [
        f"Conv2D({filters}, {window}, {activation})",
        f"Conv2D({filters}, {size}, dilation_rate=2, use_bias=False, trainable=False)",
        f"Conv2D({filters}, 1, groups=2, activation=keras.activations.relu)",
        f"Conv2DTranspose({filters}, {window})",
        f"SeparableConv2D({filters}, {window})",
        f"DepthwiseConv2D({window}, depth_multiplier=2)",
        f"MaxPool2D({size})",
        f"AveragePooling2D({window})",
        f"UpSampling2D({size})",
        f"ZeroPadding2D(({size}, 1))",
        "Cropping2D(((1, 0), (0, 1)))",
        f"Dense({filters}, {activation})",
        "BatchNormalization()",
        "LayerNormalization()",
        "GroupNormalization(2)",
        "PReLU(shared_axes=[1, 2])",
        "LeakyReLU()",
        "ReLU(6.0)",
        "Dropout(0.5)",
        "Permute((2, 1, 3))",
    ]
    return f"layers.{random.choice(choices)}"


def _step(random, has_custom_code):
    layer = _layer(random)
    choices = [
        *[f"x = {layer}(x)"] * 4,
        f"for _ in range(2):\n    x = {layer}(x)",
        f"x = layers.concatenate([x, {layer}(x)])",
        "x = layers.Add()([layers.Conv2D(x.shape[-1], 3, padding='same')(x), x])",
        "x = x * layers.Dense(x.shape[3])(layers.GlobalAveragePooling2D(keepdims=True)(x))",
        "shared = layers.Conv2D(x.shape[-1], 1)\nx = shared(shared(x))",
        f"x = keras.Sequential([{layer}, {_layer(random)}])(x)",
        f"start = keras.Input(x.shape[1:])\ninner = keras.Model(start, {layer}(start))\n"
        f"inner.trainable = {random.random() < 0.5}\nx = inner(x)",
        "x = ops.concatenate([x[..., :1], ops.mean(x, axis=-1, keepdims=True) / 2], axis=-1)",
        "x = layers.Reshape((x.shape[2], x.shape[1], -1))(x)",
    ]
    if has_custom_code:
        choices += ["x = Residual()(x)", "x = Mix(4)(x)", "x = layers.Lambda(lambda t: t[:, ::2] * 2)(x)"] * 2
    return random.choice(choices)


def random_program(seed, has_custom_code=False):
    """Writes a program that leaves a model in `model`."""
    random = Random(seed)
    shape = (random.randint(6, 20), random.randint(6, 20), random.choice([2, 3, 4]))
    lines = [HEADER, _CUSTOM_CODE if has_custom_code else ""]
    if random.random() < 0.25 and not has_custom_code:
        lines.append(f"model = keras.Sequential([keras.Input({shape})])")
        lines += [f"model.add({_layer(random)})" for _ in range(random.randint(1, 5))]
    else:
        lines.append(f"x = image = keras.Input({shape})")
        lines += [_step(random, has_custom_code) for _ in range(random.randint(1, 5))]
        lines.append("model = keras.Model(image, layers.Dense(3)(layers.Flatten()(x)))")
    lines.append(f"for layer in model.layers[:{random.randint(0, 4)}]:\n    layer.trainable = False")
    return "\n".join(lines) + "\n"
