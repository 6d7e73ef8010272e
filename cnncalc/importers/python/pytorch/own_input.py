"""Settles a model's input from the clues that its script has left."""

from collections.abc import Sequence
from contextlib import suppress

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.messages import listed
from ....core.shapes import Shape, format_shape
from ...pytorch.input_hints import FIRST_LAYER_TYPES, shapes_for_first_layer
from ..evaluator.values import CannotFollow, Instance, Value
from ..framework import describe_line
from .context import InputClue, TorchContext
from .examples import has_same_modes
from .libraries.datasets import has_transform_in_doubt
from .nn.containers import WRAPPERS
from .nn.members import CHILDREN, PARAMETERS, has_base, named_modules
from .tensor_state import is_tensor


def find_own_input(context: TorchContext, model: Instance) -> InputClue | None:
    """Gives the input that the script gives a model, if it shows that. Raises a `SourceError` if it shows several."""
    try:
        modules = list(named_modules(context, model))
    except CannotFollow:  # which the forward pass reports
        return None
    if _may_take_time_first(modules):
        return None
    calls = filter(has_same_modes, _calls_of(context, model))
    return _only_input([*calls, *_stated_examples(model), *_datasets_for(context, model, modules)])


def likely_input_shapes(context: TorchContext, model: Instance) -> list[Shape]:
    """Lists shapes that suit the first layer that a model defines. The caller has to check that one works."""
    for module in named_modules(context, model):
        for name in FIRST_LAYER_TYPES:
            with suppress(KeyError):  # a constructor that was not followed to its end has left attributes out
                if has_base(module, name) and (shapes := shapes_for_first_layer(name, module.attributes)):
                    return shapes
    return []


def _may_take_time_first(modules: Sequence[Instance]) -> bool:
    """Whether the first axis of an example may be the steps of a sequence, and not the batch."""
    has_convolution = any(has_base(module, "_ConvNd") for module in modules)
    return not has_convolution and any(module.attributes.get("batch_first") is False for module in modules)


def _stated_examples(model: Instance) -> list[InputClue]:
    """Lists the example that a Lightning module states, if it does."""
    example: Value = model.attributes.get("example_input_array")
    if not is_tensor(example) or model.at is None:
        return []
    shape = example.state.tensor.shape
    return [InputClue(model, (shape[1:],), "the example_input_array of the model", model.cls.at or model.at)]


def _models_given_batches(context: TorchContext) -> list[Instance]:
    """Lists the models that a data set's batch plainly reaches, with those inside a wrapper such as `DataParallel`."""
    models = list(context.models_given_batches)
    for called in context.models_given_batches:
        if called.cls.name in WRAPPERS:
            models.append(called.attributes[CHILDREN].get("module", called))
    return models


def _datasets_for(context: TorchContext, model: Instance, modules: Sequence[Instance]) -> list[InputClue]:
    """Lists the file's data sets, if all are known and the model starts with a layer that takes images.

    A model that only has the class of one that gets their batches must also have their channels.
    """
    first = next((module for module in modules if any(module.attributes[PARAMETERS].values())), None)
    clues = [clue for clue in context.input_clues if clue.model is None]
    shapes = [clue.shapes[0] for clue in clues if clue.shapes]
    if first is None or len(shapes) < len(clues) or has_transform_in_doubt(context):
        return []
    if model in _models_given_batches(context):
        return clues if has_base(first, "Conv2d") or _is_linear_for_pixels(first, shapes) else []
    is_of_same_class = model.cls.at is not None and any(
        called.cls is model.cls for called in _models_given_batches(context)
    )
    if not is_of_same_class or not has_base(first, "Conv2d"):
        return []
    channels = first.attributes["in_channels"]
    is_lazy = channels == 0
    return clues if is_lazy or all(shape[0] == channels for shape in shapes) else []


def _is_linear_for_pixels(module: Instance, shapes: Sequence[Shape]) -> bool:
    """Whether a linear layer takes more than a row of an image. The batches of a narrow one may be the labels."""
    features = module.attributes.get("in_features")
    return has_base(module, "Linear") and isinstance(features, int) and all(features > shape[-1] for shape in shapes)


def _calls_of(context: TorchContext, model: Instance) -> list[InputClue]:
    """Lists the script's calls of a model, or else of the others of its class, if that is the user's own."""
    clues = [clue for clue in context.input_clues if clue.model is model]
    if not clues and model.cls.at is not None:
        return [clue for clue in context.input_clues if clue.model and clue.model.cls is model.cls]
    return clues


def _only_input(clues: Sequence[InputClue]) -> InputClue | None:
    """Gives the input on which the clues agree, if any states one. Raises a `SourceError` if they disagree."""
    by_shapes: dict[tuple[Shape, ...], InputClue] = {}
    for clue in clues:
        if clue.shapes and all(min(shape, default=0) > 0 for shape in clue.shapes):
            by_shapes.setdefault(clue.shapes, clue)
    if len(by_shapes) > 1:
        inputs = [
            f"{listed(list(map(format_shape, shapes)))} at {describe_line(clue.at)}"
            for shapes, clue in by_shapes.items()
        ]
        message = f"the file gives the model several inputs: {listed(inputs)}"
        raise SourceError(Code.STRUCTURE, message, "choose one with --input", next(iter(by_shapes.values())).at)
    return next(iter(by_shapes.values()), None)
