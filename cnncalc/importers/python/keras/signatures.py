"""The arguments of Keras's layers, in their order, with Keras 3's defaults."""

import ast
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

from ..evaluator.values import MISSING, Keywords, Value


def _training_options(*weights: str, regularizers: str = "activity") -> str:
    """Writes the options that say how some weights start and are trained, none of which changes a count."""
    names = [f"{weight}_initializer" for weight in weights]
    names += [f"{weight}_regularizer" for weight in (*weights, *regularizers.split())]
    names += [f"{weight}_constraint" for weight in weights]
    return " ".join(f"{name}=None" for name in names)


_KERNEL = _training_options("kernel", "bias")
_WINDOW = "kernel_size strides=1 padding='valid'"
_FORMAT = "data_format=None"
_OUTPUT = "activation=None use_bias=True"
_NORM = f"epsilon=0.001 center=True scale=True {_training_options('beta', 'gamma', regularizers='')}"
_BATCH_NORM = f"""axis=-1 momentum=0.99 {_NORM} moving_mean_initializer=None moving_variance_initializer=None
    renorm=False renorm_clipping=None renorm_momentum=0.99 synchronized=False fused=None"""
_GATES = "activation='tanh' recurrent_activation='sigmoid' use_bias=True"
_CELL = f"* {_training_options('kernel', 'recurrent', 'bias')} dropout=0.0 recurrent_dropout=0.0 seed=None"
_SEQUENCE = "return_sequences=False return_state=False go_backwards=False stateful=False unroll=False"
_RECURRENT = f"{_CELL} {_SEQUENCE} use_cudnn=None implementation=None time_major=False"
_FILL = f"fill_mode=None interpolation=None seed=None fill_value=None {_FORMAT}"
_ATTENTION = f"* {_KERNEL} sliding_window=None flash_attention=None use_gate=False seed=None"

# `#` stands for 1, 2 and 3. The arguments after `*` are taken only by name.
_SIGNATURES = {
    "Conv#D": f"filters {_WINDOW} {_FORMAT} dilation_rate=1 groups=1 {_OUTPUT} {_KERNEL}",
    "Conv#DTranspose": f"filters {_WINDOW} * output_padding=None {_FORMAT} dilation_rate=1 {_OUTPUT} {_KERNEL}",
    "SeparableConv1D SeparableConv2D": f"""filters {_WINDOW} {_FORMAT} dilation_rate=1 depth_multiplier=1 {_OUTPUT}
        {_training_options("depthwise", "pointwise", "bias")} * {_training_options("kernel", regularizers="")}""",
    "DepthwiseConv1D DepthwiseConv2D": f"""{_WINDOW} depth_multiplier=1 {_FORMAT} dilation_rate=1 {_OUTPUT}
        {_training_options("depthwise", "bias")} * {_training_options("kernel", regularizers="")}""",
    "LocallyConnected1D LocallyConnected2D": f"filters {_WINDOW} {_FORMAT} {_OUTPUT} {_KERNEL} implementation=1",
    "MaxPooling#D AveragePooling#D": f"pool_size=2 strides=None padding='valid' {_FORMAT}",
    "GlobalMaxPooling#D GlobalAveragePooling#D": f"{_FORMAT} keepdims=False",
    "AdaptiveMaxPooling#D AdaptiveAveragePooling#D": f"output_size {_FORMAT}",
    "ZeroPadding#D": f"padding=1 {_FORMAT}",
    "Cropping1D": "cropping=1",
    "Cropping2D": f"cropping=0 {_FORMAT}",
    "Cropping3D": f"cropping=1 {_FORMAT}",
    "UpSampling1D": "size=2",
    "UpSampling2D": f"size=2 {_FORMAT} interpolation='nearest'",
    "UpSampling3D": f"size=2 {_FORMAT}",
    "Resizing": f"""height width interpolation='bilinear' crop_to_aspect_ratio=False pad_to_aspect_ratio=False
        fill_mode='constant' fill_value=0.0 antialias=False {_FORMAT}""",
    "CenterCrop": f"height width {_FORMAT}",
    "RandomCrop": f"height width seed=None {_FORMAT}",
    "Dense": f"units {_OUTPUT} {_KERNEL} lora_rank=None",
    "EinsumDense": f"equation output_shape activation=None bias_axes=None {_KERNEL} lora_rank=None",
    "Embedding": f"input_dim output_dim * {_training_options('embeddings')} mask_zero=False lora_rank=None",
    "BatchNormalization SyncBatchNormalization": _BATCH_NORM,
    "LayerNormalization": f"axis=-1 {_NORM} rms_scaling=False",
    "GroupNormalization": f"groups=32 axis=-1 {_NORM}",
    "RMSNormalization": "axis=-1 epsilon=1e-6",
    "Normalization": "axis=-1 mean=None variance=None invert=False",
    "UnitNormalization Softmax Concatenate": "axis=-1",
    "Activation": "activation",
    "ReLU": "max_value=None negative_slope=0.0 threshold=0.0",
    "LeakyReLU": "negative_slope=0.3",
    "PReLU": f"{_training_options('alpha', regularizers='')} shared_axes=None",
    "ELU": "alpha=1.0",
    "ThresholdedReLU": "theta=1.0",
    "Rescaling": "scale offset=0.0",
    "Dropout AlphaDropout": "rate noise_shape=None seed=None",
    "GaussianDropout": "rate seed=None",
    "SpatialDropout#D": f"rate {_FORMAT} seed=None",
    "GaussianNoise": "stddev seed=None",
    "ActivityRegularization": "l1=0.0 l2=0.0",
    "Masking": "mask_value=0.0",
    "RandomFlip": f"mode=None seed=None {_FORMAT}",
    "RandomRotation": f"factor {_FILL}",
    "RandomZoom": f"height_factor width_factor=None {_FILL}",
    "RandomTranslation": f"height_factor width_factor {_FILL}",
    "RandomShear": f"x_factor=None y_factor=None {_FILL}",
    "RandomHeight RandomWidth": "factor interpolation=None seed=None",
    "RandomBrightness RandomContrast RandomHue RandomSaturation RandomSharpness": "factor value_range=None seed=None",
    "Identity Add Subtract Multiply Average Maximum Minimum": "",
    "Dot": "axes normalize=False",
    "Flatten": _FORMAT,
    "Reshape": "target_shape",
    "Permute": "dims",
    "RepeatVector": "n",
    "LSTM": f"units {_GATES} {_RECURRENT} unit_forget_bias=True",
    "GRU": f"units {_GATES} {_RECURRENT} reset_after=True",
    "SimpleRNN": f"units activation='tanh' use_bias=True {_RECURRENT}",
    "CuDNNLSTM CuDNNGRU": f"units {_CELL} {_SEQUENCE} unit_forget_bias=True",
    "LSTMCell": f"units {_GATES} {_CELL} unit_forget_bias=True",
    "GRUCell": f"units {_GATES} {_CELL} reset_after=True",
    "SimpleRNNCell": f"units activation='tanh' use_bias=True {_CELL}",
    "RNN": f"cell {_SEQUENCE}",
    "ConvLSTM#D": f"filters {_WINDOW} {_FORMAT} dilation_rate=1 {_GATES} {_CELL} {_SEQUENCE} unit_forget_bias=True",
    "Bidirectional": "layer merge_mode='concat' * backward_layer=None",
    "TimeDistributed": "layer",
    "MultiHeadAttention": f"""num_heads key_dim value_dim=None dropout=0.0 use_bias=True output_shape=None
        attention_axes=None {_ATTENTION}""",
    "GroupQueryAttention": f"head_dim num_query_heads num_key_value_heads dropout=0.0 use_bias=True {_ATTENTION}",
    "Attention": "use_scale=False score_mode='dot' dropout=0.0 seed=None",
    "AdditiveAttention": "use_scale=True dropout=0.0",
    "Lambda": "function output_shape=None mask=None arguments=None",
}
_SECOND_NAMES = {
    "Convolution#D": "Conv#D",
    "Convolution#DTranspose": "Conv#DTranspose",
    "Deconvolution2D Deconv2D": "Conv2DTranspose",
    "Deconvolution3D Deconv3D": "Conv3DTranspose",
    "SeparableConvolution1D": "SeparableConv1D",
    "SeparableConvolution2D": "SeparableConv2D",
    "MaxPool#D": "MaxPooling#D",
    "AvgPool#D": "AveragePooling#D",
    "GlobalMaxPool#D": "GlobalMaxPooling#D",
    "GlobalAvgPool#D": "GlobalAveragePooling#D",
}
_RANKS = "123"


def _by_single_name(table: Mapping[str, str]) -> dict[str, str]:
    """Gives each name of a key an entry of its own, with each rank in place of `#` there and in its value."""
    entries = {}
    for names, text in table.items():
        for name, rank in product(names.split(), _RANKS):
            entries[name.replace("#", rank)] = text.replace("#", rank)
    return entries


LAYER_SIGNATURES = _by_single_name(_SIGNATURES)
LAYER_SYNONYMS = _by_single_name(_SECOND_NAMES)


class WrongArguments(Exception):
    """A call does not fit a signature. The text is a clause, such as "has no argument 'size'"."""

    def __init__(self, problem: str, keyword: str = "") -> None:
        super().__init__(problem)
        self.keyword = keyword  # that is not known


@cache
def defaults_of(signature: str) -> Mapping[str, Value]:
    """Gives each parameter's default, or MISSING."""
    parameters = [word.partition("=") for word in signature.split() if word != "*"]
    return {name: ast.literal_eval(default) if default else MISSING for name, _, default in parameters}


def bind(signature: str, args: Sequence[Value], kwargs: Keywords) -> Keywords:
    """Gives each parameter its value, in the signature's order."""
    values = dict(defaults_of(signature))
    positional = list(values)[: len(signature.partition("*")[0].split())]
    if len(args) > len(positional):
        raise WrongArguments(f"takes {len(positional)} arguments by position, but is given {len(args)}")
    values.update(zip(positional, args))
    for name, value in kwargs.items():
        if name not in values:
            raise WrongArguments(f"has no argument '{name}' that cnncalc knows", name)
        if name in positional[: len(args)]:
            raise WrongArguments(f"is given '{name}' twice")
        values[name] = value
    for name, value in values.items():
        if value is MISSING:
            raise WrongArguments(f"needs the argument '{name}'")
    return values
