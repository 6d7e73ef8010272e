"""The packages around PyTorch: torchvision, timm, einops, Lightning and the summary tools.

torchvision's models are read from its installed source. The table stands only for the machinery around them.
"""

from collections.abc import Callable
from functools import partial

from ..evaluator.arguments import parameter_names
from ..evaluator.operations import known_now, truth
from ..evaluator.values import MISSING, Class, Instance, Keywords, Module, StaticMethod, Value
from .calls import table_function
from .context import TableFunction, TorchContext
from .datasets import dataset_functions, transform_classes, transform_functions
from .examples import EXAMPLE_FUNCTIONS, note_call
from .namespaces import as_tuple
from .nn import find_module_class
from .nn.module_class import itself, passed_over
from .nn.utilities import fill

SOURCE_PACKAGES = ("torchvision.models", "torchvision.ops")

# The files of `torchvision.models`, by how the names in each start, in small letters and without underscores.
_MODEL_FILES = {
    **{name: name for name in "alexnet convnext densenet efficientnet googlenet inception mnasnet regnet".split()},
    **{name: name for name in "resnet squeezenet vgg maxvit mobilenetv2 mobilenetv3".split()},
    **dict.fromkeys(("resnext", "wideresnet"), "resnet"),
    **dict.fromkeys(("vit", "visiontransformer"), "vision_transformer"),
    "shufflenet": "shufflenetv2",
    "swin": "swin_transformer",
}
_OPERATOR_FILES = {
    **dict.fromkeys(("conv", "squeeze", "mlp", "permute", "frozen"), "misc"),
    "stochasticdepth": "stochastic_depth",
}
_FILES_THAT_ARE_FUNCTIONS = ("alexnet", "googlenet", "stochastic_depth")
_DATA_LIBRARIES = ("torchmetrics", "torchsummary", "torchinfo", "thop", "ptflops")
_DATA_MODULES = (
    "utils",
    "io",
    "datasets",
    "transforms",
    "transforms.v2",
    "transforms.functional",
    "transforms._presets",
    "models._meta",
)
_LIGHTNING = ("lightning", "lightning.pytorch", "pytorch_lightning")


def _lazy_package(context: TorchContext, name: str, files: dict[str, str]) -> Module:
    """Stands for a package whose `__init__` imports all its files, and reads only those that are needed."""
    package = Module(name)

    def find(member: str) -> Value:
        if member == "__dict__":  # as in `models.__dict__[options.arch]()`
            by_name = {"__getitem__": lambda context, _, key: context.runtime.get_attribute(package, key)}
            return Instance(Class("dict", attributes=context.methods(by_name), unlisted=None))
        spelling = member.lower().replace("_", "")
        matches = [file for start, file in files.items() if spelling.startswith(start)]
        if not matches or (member in matches and member not in _FILES_THAT_ARE_FUNCTIONS):
            return MISSING
        file = context.import_library(f"{name}.{matches[0]}")
        if not isinstance(file, Module):
            return context.runtime.unknown(f"{name}.{member} is read from torchvision's source, which is not installed")
        return context.runtime.get_attribute(file, member)

    package.find_member = find
    return package


def _weights_machinery(context: TorchContext) -> Keywords:
    """Stands for `torchvision.models._api`. A set of weights is its description, without the download."""

    def make_weights(context: TorchContext, weights: Instance, url: Value, transforms: Value, meta: Value) -> None:
        weights.attributes.update(url=url, meta=meta, value=weights)

    def verify(context: TorchContext, cls: Class, weights: Value) -> Value:
        if isinstance(known_now(context.runtime, weights), str):
            return context.runtime.get_attribute(cls, weights.rpartition(".")[2])
        return weights

    methods: dict[str, TableFunction] = {
        "__init__": make_weights,
        "get_state_dict": passed_over,
        "transforms": passed_over,
    }
    verifier = StaticMethod(context.builtin(verify, "verify"), takes_class=True)
    return {
        "Weights": Class("Weights", attributes=context.methods(methods)),
        "WeightsEnum": Class("WeightsEnum", attributes={"verify": verifier}),
        "register_model": context.builtin(lambda context, name=None: context.builtin(itself, "register"), "register"),
    }


def _with_old_interface(context: TorchContext, **options: Value) -> Value:
    """Stands for `handle_legacy_interface`, which lets `pretrained=True` choose the weights."""

    def call(builder: Value, context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
        kwargs.update(zip(("pretrained", "progress")[: len(args)], args, strict=True))
        for name, (old_name, default) in options.items():
            choice = kwargs.pop(old_name, kwargs.get(name, MISSING))
            if choice is MISSING or isinstance(choice, str | Instance):
                kwargs.update({} if choice is MISSING else {name: choice})
            elif truth(context.runtime, choice):
                kwargs[name] = default if isinstance(default, Instance) else context.runtime.call(default, [kwargs])
            else:
                kwargs[name] = None
        return context.runtime.call(builder, (), kwargs)

    def decorate(context: TorchContext, builder: Value) -> Value:
        decorated = context.builtin(partial(call, builder), builder.name)
        decorated.attributes["__wrapped__"] = builder
        return decorated

    return context.builtin(decorate, "handle_legacy_interface")


def replaced_members(context: TorchContext, name: str) -> Keywords:
    """Gives the members that stand in for those of an installed file, since they work by introspection."""
    if name == "torchvision.models._utils":
        return context.builtins({"handle_legacy_interface": _with_old_interface})
    return {}


def _model_categories(context: TorchContext) -> Keywords:
    counts = {
        "_IMAGENET_CATEGORIES": 1000,
        "_VOC_CATEGORIES": 21,
        "_COCO_CATEGORIES": 91,
        "_KINETICS400_CATEGORIES": 400,
    }
    return {name: ("",) * count for name, count in counts.items()}


def _timm_layers(context: TorchContext) -> Keywords:
    functions: dict[str, TableFunction] = {f"to_{length}tuple": partial(as_tuple, length) for length in (1, 2, 3, 4)}
    functions.update(trunc_normal_=fill, lecun_normal_=fill, register_model=itself)
    return {**context.builtins(functions), "DropPath": find_module_class(context, "DropPath")}


def _lightning(context: TorchContext) -> Keywords:
    if "LightningModule" not in context.classes:
        context.classes["LightningModule"] = _lightning_module_class(context)
    trainer_methods = dict.fromkeys(("fit", "test", "validate", "predict", "tune"), _train_with_lightning)
    trainer_methods.update(dict.fromkeys(("__init__", "__getattr__"), passed_over))
    return {
        "LightningModule": context.classes["LightningModule"],
        "Trainer": Class("Trainer", attributes=context.methods(trainer_methods)),
    }


def _train_with_lightning(context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
    return note_call(context, kwargs.get("model", args[1] if len(args) > 1 else None), ())


def _constructor_arguments(context: TorchContext, module: Instance) -> Keywords:
    arguments: Keywords = {}
    for function, variables in reversed(context.runtime.constructor_calls.get(module, [])):
        arguments.update({name: variables[name] for name in parameter_names(function)[1:]})
        if function.parameters.kwarg:
            arguments.update(variables[function.parameters.kwarg.arg])
    return arguments


def _lightning_module_class(context: TorchContext) -> Class:
    def save_hyperparameters(context: TorchContext, module: Instance, /, *args: Value, **kwargs: Value) -> None:
        arguments = _constructor_arguments(context, module)
        if len(args) == 1 and isinstance(args[0], dict | Instance):
            arguments = dict(args[0] if isinstance(args[0], dict) else args[0].attributes)
        hyperparameters = Instance(Class("AttributeDict", attributes=context.methods(by_key), unlisted=None))
        hyperparameters.attributes.update(arguments)
        context.runtime.changes.store(module, "hparams", hyperparameters)

    by_key = {"__getitem__": lambda context, namespace, key: context.runtime.get_attribute(namespace, key)}
    methods: dict[str, TableFunction] = dict.fromkeys(("log", "log_dict", "print"), passed_over)
    methods["save_hyperparameters"] = save_hyperparameters
    attributes = {**context.methods(methods), "device": Instance(context.classes["device"])}
    unlisted = "hparams trainer logger current_epoch global_step global_rank dtype freeze unfreeze load_from_checkpoint"
    return Class("LightningModule", [context.classes["Module"]], attributes, unlisted.split())


def _einops(context: TorchContext) -> Keywords:
    return context.builtins({name: table_function(f"einops.{name}") for name in ("rearrange", "reduce", "repeat")})


_MEMBERS: dict[str, Callable[[TorchContext], Keywords]] = {
    **dict.fromkeys(("torchvision", "timm", "timm.models", "einops.layers"), lambda context: {}),
    "torchvision.datasets": dataset_functions,
    "torchvision.transforms": transform_classes,
    "torchvision.transforms.functional": transform_functions,
    "torchvision.transforms.v2": transform_classes,
    "torchvision.models._api": _weights_machinery,
    "torchvision.models._meta": _model_categories,
    **dict.fromkeys(
        ("timm.layers", "timm.models.layers", "timm.models.layers.helpers", "timm.models.registry"), _timm_layers
    ),
    **dict.fromkeys(_LIGHTNING, _lightning),
    "einops": _einops,
    "einops.layers.torch": lambda context: {name: find_module_class(context, name) for name in ("Rearrange", "Reduce")},
}


def library_module(context: TorchContext, name: str) -> Module | None:
    """Makes the table for a module of one of these packages."""
    if name == "torchvision.models":
        return _lazy_package(context, name, _MODEL_FILES)
    if name == "torchvision.ops":
        return _lazy_package(context, name, _OPERATOR_FILES)
    is_data = name in _DATA_LIBRARIES or name in _LIGHTNING or name.removeprefix("torchvision.") in _DATA_MODULES
    if name == "torchmetrics.image":  # some of its metrics hold a whole network
        return Module(name)
    if name not in _MEMBERS and not is_data:
        return None
    members = _MEMBERS[name](context) if name in _MEMBERS else {}
    return Module(name, members | context.builtins(EXAMPLE_FUNCTIONS.get(name, {})), is_data=is_data)
