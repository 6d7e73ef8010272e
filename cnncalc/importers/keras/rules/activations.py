"""Rules for activations, dropout, and the layers that leave a tensor as it is."""

from fractions import Fraction
from functools import partial

from ....core.dtypes import DEFAULT_DTYPE, DTYPE_BITS
from ....core.layer import Layer
from ....core.messages import did_you_mean, quoted
from ....layers.activations import Dropout, Hardsigmoid, Identity, LeakyRelu, Prelu, Relu, Relu6, Softmax
from ....layers.imported.functions import OtherFunction
from ....spec.layer_types.spellings import find_spelling, type_key
from ...operators.casts import round_for_cast
from ...operators.math_ops import elementwise, unary
from ...operators.tensors import Tensor
from ..call import KerasRule, LayerCall
from ..config import NOT_KNOWN

_WITHOUT_LAYER = "hardshrink softshrink tanhshrink sparseplus sparsesigmoid sparsemax squareplus threshold".split()
_USUAL_ACTIVATIONS = "relu leaky_relu elu selu gelu swish sigmoid tanh softmax softplus linear".split()
_LEAKY_RELU_SLOPE = Fraction("0.2")  # of the function; the layer saves its own
_KERAS_2_HARD_SIGMOID_SLOPE = Fraction("0.2")


def is_activation(name: str) -> bool:
    """Whether a function of this name is an activation. PReLU has weights, so it is only a layer."""
    if type_key(name) in _WITHOUT_LAYER:
        return True
    spelling = find_spelling(name)
    return spelling is not None and spelling.layer.role == "activation" and spelling.layer is not Prelu


def with_activation(call: LayerCall, tensor: Tensor) -> Tensor:
    """Applies the `activation` option of a layer such as Dense to its result."""
    saved = call.config.get("activation")
    if _is_layer(saved):
        return call.wrapped(saved, tensor, part="activation").run()
    if _function_name(saved) == "linear":
        return tensor
    with call.part("activation"):
        return _apply_function(call, _function_name(saved), tensor)


def _activation_layer(call: LayerCall) -> Tensor:
    saved = call.config.get("activation")
    if _is_layer(saved):
        return call.wrapped(saved, call.input).run()
    if _function_name(saved) == "linear":
        return call.add(Identity(), call.input)
    return _apply_function(call, _function_name(saved), call.input)


def _is_layer(saved_activation: object) -> bool:
    return isinstance(saved_activation, dict) and isinstance(saved_activation.get("config"), dict)


def _function_name(saved_activation: object) -> str:
    if not saved_activation:
        return "linear"
    name = saved_activation.get("config") if isinstance(saved_activation, dict) else saved_activation
    return str(name).removesuffix("_v2")  # as in TensorFlow's softmax_v2


def _apply_function(call: LayerCall, name: str, tensor: Tensor) -> Tensor:
    """Applies an activation that is given by its name alone, and so has Keras's default constants."""
    if not is_activation(name):
        error = call.unsupported(f"has the activation {quoted(name)}")
        error.hint = did_you_mean(name, _USUAL_ACTIVATIONS, error.hint)
        raise error
    spelling = find_spelling(name)
    if spelling is None:
        return elementwise(call.builder, OtherFunction(name), [tensor])
    if issubclass(spelling.layer, Softmax):
        return _softmax(spelling.layer, call, tensor)
    layer = spelling.layer()
    if spelling.layer is LeakyRelu:
        layer = LeakyRelu(slope=_LEAKY_RELU_SLOPE)
    elif spelling.layer is Hardsigmoid and call.builder.document.is_from_keras_2:
        layer = Hardsigmoid(alpha=_KERAS_2_HARD_SIGMOID_SLOPE)
    return unary(call.builder, layer, tensor)


def activation_operation(name: str, call: LayerCall) -> Tensor:
    """The rule for an activation that is called as a function, whose arguments replace the default constants."""
    spelling = find_spelling(name)
    if spelling and not issubclass(spelling.layer, Softmax):
        layer = call.spelled_layer(name, call.input)
        if layer.settings():
            return unary(call.builder, layer, call.input)
    return _apply_function(call, name, call.input)


def _softmax(layer_type: type[Softmax], call: LayerCall, tensor: Tensor) -> Tensor:
    if tensor.rank == 1:
        return call.add(layer_type(), tensor)
    axes = call.read_axes(tensor, default=(-1,)) or [tensor.rank - 1]
    not_understood = call.config.not_understood("axis") if len(axes) > 1 else ()
    return call.add(layer_type(axis=tensor.node_axis(axes[-1]), not_understood=not_understood), tensor)


def _relu(call: LayerCall) -> Tensor:
    """Keras's ReLU is also its leaky ReLU and its ReLU6."""
    threshold_key = call.config.first_key("theta", "threshold")
    options = call.config.value_options(
        Relu, max_value="max_value", negative_slope="negative_slope", threshold=threshold_key
    )
    layer: Layer = Relu(**options)
    settings = layer.settings()
    if settings == {"max_value": 6}:
        layer = Relu6()
    elif list(settings) == ["negative_slope"]:
        layer = LeakyRelu(slope=settings["negative_slope"])
    return call.add(layer, call.input)


def _prelu(call: LayerCall) -> Tensor:
    """Without `shared_axes`, there is a slope for every value of a sample."""
    tensor = call.input
    slopes = tensor.value_count // tensor.size(0)
    return call.add(call.spelled_layer("PReLU", tensor, slopes=slopes), tensor)


def _dropout(variant: str, call: LayerCall) -> Tensor:
    # A spatial dropout saves the noise shape that its variant stands for.
    not_understood = call.config.not_understood("noise_shape") if variant != "channels" else ()
    if call.config.get("rate") == NOT_KNOWN:
        rate = None
        not_understood += call.config.not_understood("rate")
    else:
        rate = call.config.read("rate", "rate", None)
    layer = Dropout(rate=rate, variant=variant, not_understood=not_understood + call.training_not_understood())
    return call.add(layer, call.input)


def _as_spelled(call: LayerCall) -> Tensor:
    return call.add(call.spelled_layer(call.class_name, call.input), call.input)


def _identity(call: LayerCall) -> Tensor:
    return call.add(Identity(), call.input)


def _cast(call: LayerCall) -> Tensor:
    saved = call.site.layer.dtype_policy or str(call.keywords.get("dtype"))
    dtype = saved if saved in DTYPE_BITS else DEFAULT_DTYPE
    rounded = round_for_cast(call.builder, call.input, dtype)
    if rounded is not call.input:
        return rounded.cast(dtype)
    return call.builder.add_layer(Identity(), [call.input], dtype=dtype)


def _unrecorded_function(call: LayerCall) -> Tensor:
    """The rule for a layer that keeps the shape and has no weights, but changes values even outside training."""
    return call.add(Identity(not_understood=(("class_name", call.class_name),)), call.input)


_ONLY_IN_TRAINING = """ActivityRegularization GaussianNoise RandAugment AugMix MixUp CutMix RandomBrightness
    RandomColorDegeneration RandomColorJitter RandomContrast RandomElasticTransform RandomErasing RandomFlip
    RandomGaussianBlur RandomGrayscale RandomHeight RandomHue RandomInvert RandomPerspective RandomPosterization
    RandomRotation RandomSaturation RandomSharpness RandomShear RandomTranslation RandomWidth RandomZoom""".split()

LAYERS: dict[str, KerasRule] = {
    "Activation": _activation_layer,
    "Softmax": lambda call: _softmax(Softmax, call, call.input),
    "ReLU": _relu,
    "ThresholdedReLU": _relu,
    "PReLU": _prelu,
    "LeakyReLU": _as_spelled,
    "ELU": _as_spelled,
    "Rescaling": _as_spelled,
    "Dropout": partial(_dropout, "values"),
    "AlphaDropout": partial(_dropout, "alpha"),
    "GaussianDropout": partial(_dropout, "gaussian"),
    **dict.fromkeys(("SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D"), partial(_dropout, "channels")),
    **dict.fromkeys(("Identity", *_ONLY_IN_TRAINING), _identity),
    **dict.fromkeys(("Masking", "AutoContrast", "Equalization", "Solarization"), _unrecorded_function),
}
OPERATIONS: dict[str, KerasRule] = {"cast": _cast, **dict.fromkeys(("identity", "copy", "stop_gradient"), _identity)}
