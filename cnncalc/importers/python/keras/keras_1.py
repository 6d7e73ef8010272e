"""Recognises calls that were written for Keras 1, whose arguments mean something else today.

Up to version 2.3, Keras 2 still read such calls as Keras 1 did. The Keras in TensorFlow never has.
"""

from collections.abc import Sequence

from ....core.codes import Code
from ....core.errors import SourceError
from ..evaluator.runtime import Runtime
from ..evaluator.values import Keywords, Unknown, Value
from .graph import LayerState

_TODAYS_KEYWORDS = {
    "border_mode": "padding",
    "nb_filter": "filters",
    "nb_row": "kernel_size",
    "nb_col": "kernel_size",
    "filter_length": "kernel_size",
    "pool_length": "pool_size",
    "subsample": "strides",
    "subsample_length": "strides",
    "atrous_rate": "dilation_rate",
    "dim_ordering": "data_format",
    "init": "kernel_initializer",
    "inner_activation": "recurrent_activation",
    "W_regularizer": "kernel_regularizer",
    "b_regularizer": "bias_regularizer",
    "W_constraint": "kernel_constraint",
    "b_constraint": "bias_constraint",
    "output_dim": "units",
    "bias": "use_bias",
    "p": "rate",
}
REMOVED_LAYERS = {
    "merge": "use concatenate, add or another function of keras.layers",
    "Merge": "use Concatenate, Add or another merging layer",
    "AtrousConvolution2D": "use Conv2D with a dilation_rate",
    "MaxoutDense": "use Maximum on several Dense layers",
    "TimeDistributedDense": "use Dense",
}
_SPATIAL_RANKS = {
    **dict.fromkeys(("Conv2D", "Conv2DTranspose", "SeparableConv2D", "LocallyConnected2D", "ConvLSTM2D"), 2),
    "Conv3D": 3,
}
# Keras 2.3 refuses these in a call that has a kernel's sizes one by one.
_NEWER_KEYWORDS = {"padding", "data_format", "groups"}
# What came after Keras 2.3.
NEWER_MODULES = "ops random config saving mixed_precision experimental".split()
NEWER_MEMBERS = """EinsumDense GroupNormalization Identity LayerNormalization MultiHeadAttention Rescaling Resizing
    CenterCrop RandomBrightness RandomContrast RandomCrop RandomFlip RandomRotation RandomTranslation RandomZoom
    image_dataset_from_directory load_img img_to_array array_to_img set_random_seed""".split()


def removed_layer(name: str, runtime: Runtime, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for a layer or function that only Keras 1 has."""
    message = f"{name} is from Keras 1, which cnncalc does not read"
    return Unknown.from_error(SourceError(Code.UNKNOWN_NAME, message, REMOVED_LAYERS[name], runtime.at))


def check_keywords(class_name: str, unknown_keywords: Keywords) -> None:
    for keyword in unknown_keywords:
        if keyword in _TODAYS_KEYWORDS:
            message = f"{class_name}'s {keyword} is from Keras 1, which cnncalc does not read"
            raise SourceError(Code.UNKNOWN_OPTION, message, f"since Keras 2 it is {_TODAYS_KEYWORDS[keyword]}")


class KernelSizeCalls:
    """Settles whether a call such as `Conv2D(32, 3, 3)` ends in a stride, or in the kernel's width as in Keras 1."""

    def __init__(self) -> None:
        self.imports_keras_itself = False  # and not through TensorFlow
        self._is_newer = False  # than Keras 2.3, for certain
        self._refused: list[LayerState] = []

    def note_newer_keras(self) -> None:
        """Is told of something that Keras 2.3 cannot run. That settles the earlier calls too."""
        self._is_newer = True
        for layer in self._refused:
            layer.error = None
        self._refused.clear()

    def check(self, layer: LayerState, args: Sequence[Value], kwargs: Keywords) -> None:
        """Gives a layer an error if its arguments have two readings, and a note if they only seem to."""
        sizes = args[1:]
        if layer.class_name == "Conv2D" and len(sizes) > 2:  # Keras 2.3 takes no padding by its position
            self.note_newer_keras()
        if len(sizes) != _SPATIAL_RANKS.get(layer.class_name) or not all(type(size) is int for size in sizes):
            return
        if layer.error and layer.error.code == Code.UNKNOWN_OPTION:
            return
        if len(sizes) > 2:  # today the third would be the padding
            layer.error = _kernel_sizes_error(layer, sizes)
            return
        if not _NEWER_KEYWORDS.isdisjoint(kwargs):
            self.note_newer_keras()
        if max(sizes) == 1:  # both readings give the same layer
            return
        error = _kernel_sizes_error(layer, sizes)
        is_usual_stride = sizes[1] < sizes[0]
        if not is_usual_stride:
            layer.note = error.message
        may_be_older = self.imports_keras_itself and not self._is_newer
        if may_be_older and layer.error is None:
            layer.error = error
            self._refused.append(layer)


def _kernel_sizes_error(layer: LayerState, sizes: Sequence[int]) -> SourceError:
    name = layer.class_name
    written = ", ".join(map(str, sizes))
    message = f"{name}(…, {written}) is how Keras 1 gave a kernel's sizes, but today its {sizes[1]} is a stride"
    hint = f"write {name}(…, ({written})) for what it meant up to Keras 2.3"
    if len(sizes) == 2:
        hint += f", or {name}(…, {sizes[0]}, strides={sizes[1]}) for what it means today"
    return SourceError(Code.AMBIGUOUS, message, hint, layer.at)
