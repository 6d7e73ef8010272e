"""Guesses the shape of a model's input from its first layer, for a hint when none is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...core.network import Network
from ...core.shapes import Shape
from .axes import input_options
from .calling import TrialRun

FIRST_LAYER_TYPES = ("_ConvNd", "Linear", "RNNBase", "Embedding")  # PyTorch's classes that show an input's shape
# By the number of spatial axes, the most usual first.
_USUAL_SIZES = {1: (1024, 128), 2: (224, 32, 28, 256, 64), 3: (64, 32)}
_USUAL_LENGTH = 128


def shapes_for_first_layer(layer_type: str, attributes: Mapping[str, Any]) -> list[Shape]:
    """Lists shapes that suit a module of one of the `FIRST_LAYER_TYPES`."""
    if layer_type == "_ConvNd":
        rank = len(attributes["kernel_size"])
        channels = attributes["in_channels"] or 3  # a lazy layer takes any number
        return [(channels, *(size,) * rank) for size in _USUAL_SIZES.get(rank, ())]
    if layer_type == "Linear":
        return [(attributes["in_features"],)] if attributes["in_features"] else []
    if layer_type == "RNNBase":
        return [(_USUAL_LENGTH, attributes["input_size"])]
    return [(_USUAL_LENGTH,)]


def likely_input_shapes(module: Any) -> list[Shape]:
    """Lists shapes that suit the first layer that one of PyTorch's modules defines."""
    for layer in module.modules():
        for cls in type(layer).__mro__:
            is_telling = cls.__name__ in FIRST_LAYER_TYPES and cls.__module__.startswith("torch.nn.")
            if is_telling and (shapes := shapes_for_first_layer(cls.__name__, vars(layer))):
                return shapes
    return []


def with_working_shape(network: Network, shapes: Iterable[Shape], run: Callable[[Shape], TrialRun]) -> Network:
    """Names, in the error about a model's only input, the first shape that runs and keeps each sample whole."""
    shape = _working_shape(shapes, run)
    if shape is None:
        return network
    hint = f"add one sample's shape, such as {input_options({0: shape})}"
    return replace(network, diagnostics=[network.diagnostics[0]._replace(hint=hint)])


def _working_shape(shapes: Iterable[Shape], run: Callable[[Shape], TrialRun]) -> Shape | None:
    """Prefers a shape for which no layer cuts a sample apart. Some models always do, and join it again."""
    whole_at_outputs = []
    for shape in shapes:
        trial = run(shape).network
        if not trial.complete or any(node.batch_multiplier > 1 for node in trial.outputs.values()):
            continue
        if all(node.batch_multiplier == 1 for node in trial.nodes):
            return shape
        whole_at_outputs.append(shape)
    return next(iter(whole_at_outputs), None)
