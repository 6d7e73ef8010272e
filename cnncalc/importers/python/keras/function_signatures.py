"""The functions of `keras.ops`, `keras.activations`, the backend and TensorFlow: their operations and arguments."""

from ...keras.rules.arithmetic import ELEMENTWISE_NAMES, REDUCTION_NAMES

_BINARY = """add subtract multiply divide divide_no_nan floor_divide mod power maximum minimum greater greater_equal
    less less_equal equal not_equal logical_and logical_or logical_xor squared_difference arctan2 logaddexp""".split()
ACTIVATIONS = """relu6 sigmoid tanh softplus softsign selu silu swish mish hard_sigmoid hard_silu hard_swish log_sigmoid
    exp""".split()

# Each function's operation and signature. Its operands are called x, y and z, and the others are its config.
_COMMON = {
    **{name: f"{name}: x" for name in (*ELEMENTWISE_NAMES, *ACTIVATIONS, "abs", "identity", "stop_gradient")},
    **{name: f"{name}: x y" for name in _BINARY},
    **{name: f"{name}: x axis=None keepdims=False" for name in REDUCTION_NAMES},
    "pow": "power: x y",
    "negative": "neg: x",
    "absolute": "abs: x",
    "true_divide": "divide: x y",
    "truediv": "divide: x y",
    "bias_add": "add: x y",
    "zeros_like": "zeros_like: x dtype=None",
    "ones_like": "ones_like: x dtype=None",
    "broadcast_to": "broadcast_to: x shape",
    "one_hot": "one_hot: x num_classes * dtype=None",
    "where": "where: x y z",
    "clip": "clip: x x_min x_max",
    "l2_normalize": "l2_normalize: x axis=None epsilon=None",
    "normalize": "normalize: x axis=-1 order=2 epsilon=None",
    "norm": "norm: x ord=None axis=None keepdims=False",
    "cast": "cast: x dtype",
    "relu": "relu: x",
    "leaky_relu": "leaky_relu: x negative_slope=0.2",
    "elu": "elu: x alpha=1.0",
    "gelu": "gelu: x approximate=False",
    "softmax": "softmax: x axis=-1",
    "log_softmax": "log_softmax: x axis=-1",
    "reshape": "reshape: x shape",
    "expand_dims": "expand_dims: x axis",
    "squeeze": "squeeze: x axis=None",
    "transpose": "transpose: x axes=None",
    "stack": "stack: x axis=0",
    "unstack": "unstack: x num=None axis=0",
    "tile": "tile: x repeats",
    "repeat": "repeat: x repeats axis=None",
    "roll": "roll: x shift axis=None",
    "matmul": "matmul: x y transpose_a=False transpose_b=False",
}
_RELU = "relu: x negative_slope=0.0 max_value=None threshold=0.0"
KERAS_OPS = _COMMON | {
    "gelu": "gelu: x approximate=True",
    "concatenate": "concatenate: x axis=0",
    "split": "split: x indices_or_sections axis=0",
    "swapaxes": "swapaxes: x axis1 axis2",
    "moveaxis": "moveaxis: x source destination",
    "flip": "flip: x axis=None",
    "cumsum": "cumsum: x axis=None",
    "pad": "pad: x pad_width mode='constant' constant_values=None",
    "resize": "resize: x size interpolation='bilinear' antialias=False * data_format=None",
    "max_pool": "max_pool: x pool_size strides=None padding='valid' data_format=None",
    "average_pool": "average_pool: x pool_size strides=None padding='valid' data_format=None",
    "conv": "conv: x y strides=1 padding='valid' data_format=None dilation_rate=1",
    "depthwise_conv": "depthwise_conv: x y strides=1 padding='valid' data_format=None dilation_rate=1",
}
KERAS_ACTIVATIONS = {name: _COMMON[name] for name in (*ACTIVATIONS, "leaky_relu", "elu", "gelu", "softmax")} | {
    "relu": _RELU,
    "linear": "identity: x",
    "exponential": "exp: x",
    "log_softmax": _COMMON["log_softmax"],
}
BACKEND = {name: entry for name, entry in _COMMON.items() if name != "repeat"} | {
    "relu": _RELU,
    "concatenate": "concatenate: x axis=-1",
    "expand_dims": "expand_dims: x axis=-1",
    "permute_dimensions": "transpose: x axes",
    "repeat_elements": "repeat: x repeats axis",
    "reverse": "flip: x axis",
    "batch_flatten": "batch_flatten: x",
    "argmax": "argmax: x axis=-1",
    "argmin": "argmin: x axis=-1",
    "dot": "dot: x y",
    "batch_dot": "batch_dot: x y axes=None",
    "dropout": "identity: x level noise_shape=None seed=None",
    "conv2d": KERAS_OPS["conv"],
    "depthwise_conv2d": KERAS_OPS["depthwise_conv"],
}
_TENSORFLOW = {name: entry for name, entry in _COMMON.items() if name != "normalize"} | {
    **{f"reduce_{name}": _COMMON[name] for name in REDUCTION_NAMES},
    "argmax": "argmax: x axis=0 output_type=None",
    "argmin": "argmin: x axis=0 output_type=None",
    "cumsum": "cumsum: x axis=0",
    "dropout": "identity: x rate=None noise_shape=None seed=None keep_prob=None",
    **dict.fromkeys(("max_pool", "max_pool2d"), "max_pool: x ksize strides padding data_format=None"),
    **dict.fromkeys(("avg_pool", "avg_pool2d"), "average_pool: x ksize strides padding data_format=None"),
    **dict.fromkeys(("lrn", "local_response_normalization"), "lrn: x depth_radius=5 bias=1 alpha=1 beta=0.5"),
    "ensure_shape": "identity: x shape",
    "concat": "concatenate: x axis",
    "split": "split: x num_or_size_splits axis=0",
    "clip_by_value": "clip: x clip_value_min clip_value_max",
    "reverse": "flip: x axis",
    "pad": "pad: x paddings mode='constant' constant_values=None",
    "depth_to_space": "depth_to_space: x block_size data_format='NHWC'",
    "space_to_depth": "space_to_depth: x block_size data_format='NHWC'",
    "conv2d": "conv: x y strides padding data_format=None dilation_rate=1",
    "depthwise_conv2d": "depthwise_conv: x y strides padding * data_format=None dilation_rate=1",
}
_TENSORFLOW_IMAGE = {
    **dict.fromkeys(
        ("resize", "resize_images"), "resize: x size method='bilinear' * antialias=False align_corners=False"
    ),
    "resize_bilinear": "resize: x size align_corners=False * method='bilinear'",
    "resize_nearest_neighbor": "resize: x size align_corners=False * method='nearest'",
}
# `linalg`, `image` and `random` use some of the others' names for other things.
TENSORFLOW_MODULES = {
    **dict.fromkeys(("", "nn", "math", "dtypes"), _TENSORFLOW),
    "linalg": {name: _TENSORFLOW[name] for name in ("matmul", "norm", "l2_normalize")},
    "image": _TENSORFLOW_IMAGE,
    "random": {},
}
# The names that some versions have for those arguments.
OTHER_KEYWORDS = {
    **dict.fromkeys(
        "input inputs input_tensor tensor tensors values value xs x1 a features logits images".split(), "x"
    ),
    **dict.fromkeys(("x2", "b", "filters", "kernel"), "y"),
    **dict.fromkeys(("perm", "pattern"), "axes"),
    **dict.fromkeys(("multiples", "rep", "n"), "repeats"),
    "newshape": "shape",
    "depth": "num_classes",
    "indices": "x",
    **dict.fromkeys(("filter", "depthwise_kernel"), "y"),
    "alpha": "negative_slope",
    **dict.fromkeys(("dim", "axes"), "axis"),
    "keep_dims": "keepdims",
    "dilations": "dilation_rate",
    "min_value": "x_min",
    "max_value": "x_max",
}
