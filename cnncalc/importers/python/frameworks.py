"""Says which framework's table stands for which library."""

from importlib import import_module

from .framework import Framework

_PYTORCH = "torch torchvision timm einops lightning pytorch_lightning torchsummary torchinfo torchmetrics thop ptflops"
_KERAS = "keras keras_applications keras_contrib tensorflow tensorflow_addons tf_keras"

# The subpackage for each top-level import name.
_TABLES = {**dict.fromkeys(_PYTORCH.split(), "pytorch"), **dict.fromkeys(_KERAS.split(), "keras")}

# Packages of Keras models, whose installed source is read. A project may have a module of its own by such a name.
KERAS_MODEL_PACKAGES = frozenset({"classification_models", "efficientnet", "segmentation_models"})


def framework_for(library: str) -> type[Framework] | None:
    """Imports the table for a top-level import name, if there is one."""
    if library not in _TABLES:
        return None
    framework: type[Framework] = import_module(f"{__package__}.{_TABLES[library]}").FRAMEWORK
    return framework
