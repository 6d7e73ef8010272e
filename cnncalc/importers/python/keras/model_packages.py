"""Stands in for the parts of `keras_applications` and `segmentation_models` that their source does not settle."""

from collections.abc import Callable

from ..evaluator.runtime import ignore
from ..evaluator.values import Builtin, Keywords, Value
from .recorder import Recorder
from .tensors import static_shape

OLD_APPLICATIONS = "keras_applications"

# These packages work with either Keras, and are handed its modules under these names.
_SUBMODULES = ("backend", "layers", "models", "utils")


def old_application_helpers(recorder: Recorder) -> Keywords:
    """Makes the top-level members of `keras_applications`, which copies of its models import too."""
    members: Keywords = {f"_KERAS_{name.upper()}": None for name in _SUBMODULES}
    members["get_submodules_from_kwargs"] = recorder.function(_get_submodules_from_kwargs)
    members["correct_pad"] = recorder.function(_correct_pad)
    return members


def _get_submodules_from_kwargs(recorder: Recorder, /, kwargs: Value) -> Value:
    given = recorder.snapshot(kwargs)
    return tuple(given.get(name) for name in _SUBMODULES)


def _correct_pad(recorder: Recorder, /, backend: Value, inputs: Value, kernel_size: Value) -> Value:
    """Gives the zero padding with which a window of stride 2 halves a size, rounding up."""
    shape = static_shape(recorder, inputs)
    sizes = shape[2:4] if recorder.data_format == "channels_first" else shape[1:3]
    kernel = (kernel_size, kernel_size) if isinstance(kernel_size, int) else kernel_size
    margins = []
    for size, width in zip(sizes, kernel, strict=True):
        is_even = sizes[0] is None or size % 2 == 0
        margins.append((width // 2 - 1 if is_even else width // 2, width // 2))
    return tuple(margins)


def replaced_members(import_library: Callable[[str], Value], package: str) -> Keywords:
    """Settles which Keras `segmentation_models` uses. An environment variable picks it, and changes no model."""
    if package != "segmentation_models":
        return {}
    members = {f"_KERAS_{name.upper()}": import_library(f"tensorflow.keras.{name}") for name in _SUBMODULES}
    return members | {"set_framework": Builtin(ignore, "set_framework")}
