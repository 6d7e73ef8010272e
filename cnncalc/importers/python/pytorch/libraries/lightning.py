"""Lightning's `LightningModule` and `Trainer`."""

from functools import partial

from ...evaluator.operations import known_now
from ...evaluator.values import Class, Instance, Keywords, Value
from ..context import TableFunction, TorchContext, passed_over
from ..examples import note_call

_HYPERPARAMETERS = "_hparams"
_UNLISTED = "trainer logger current_epoch global_step global_rank dtype load_from_checkpoint".split()


def lightning_members(context: TorchContext) -> Keywords:
    if "LightningModule" not in context.classes:
        context.classes["LightningModule"] = _module_class(context)
    trainer_methods: dict[str, TableFunction] = dict.fromkeys(
        ("fit", "test", "validate", "predict", "tune"), _use_model
    )
    trainer_methods.update(dict.fromkeys(("__init__", "__getattr__"), passed_over))
    return {
        "LightningModule": context.classes["LightningModule"],
        "Trainer": Class("Trainer", attributes=context.methods(trainer_methods)),
    }


def _use_model(context: TorchContext, trainer: Instance, model: Value = None, *args: Value, **kwargs: Value) -> Value:
    return note_call(context, model, ())


def _module_class(context: TorchContext) -> Class:
    reading: dict[str, TableFunction] = dict.fromkeys(("log", "log_dict", "print"), passed_over)
    changing: dict[str, TableFunction] = {
        "save_hyperparameters": _save_hyperparameters,
        "freeze": partial(_set_trainable, False),
        "unfreeze": partial(_set_trainable, True),
    }
    attributes = context.methods(reading) | context.methods(changing, changes_receiver=True)
    attributes |= context.properties({"hparams": _hyperparameters}, {})
    attributes["device"] = context.runtime.call(context.classes["device"], ["cpu"])
    return Class("LightningModule", [context.classes["Module"]], attributes, _UNLISTED)


def _set_trainable(is_trainable: bool, context: TorchContext, module: Instance) -> None:
    context.runtime.call_method(module, "requires_grad_", is_trainable)


def _save_hyperparameters(context: TorchContext, module: Instance, /, *args: Value, **options: Value) -> None:
    """Keeps the constructor's arguments, or the members of the one dict or namespace that it is given."""
    is_given_values = len(args) == 1 and not isinstance(args[0], str)
    values = args[0] if is_given_values else _constructor_arguments(context, module)
    _update(context, _hyperparameters(context, module), values)


def _hyperparameters(context: TorchContext, module: Instance) -> Value:
    """Gives `hparams`, a dict whose keys are also attributes. It is made when it is first needed."""
    if _HYPERPARAMETERS not in module.attributes:
        members = context.methods({"__getitem__": _get_item})
        members |= context.methods({"update": _update}, changes_receiver=True)
        namespace = Instance(Class("AttributeDict", attributes=members, unlisted=None))
        context.runtime.changes.store(module, _HYPERPARAMETERS, namespace)
    return module.attributes[_HYPERPARAMETERS]


def _get_item(context: TorchContext, namespace: Instance, key: str) -> Value:
    return context.runtime.get_attribute(namespace, key)


def _update(context: TorchContext, namespace: Instance, values: Value) -> None:
    values = known_now(context.runtime, values)
    if not isinstance(values, dict):
        values = values.attributes
    for name, value in values.items():
        context.runtime.changes.store(namespace, name, value)


def _constructor_arguments(context: TorchContext, module: Instance) -> Keywords:
    """Collects the arguments of each `__init__` of a module. A subclass's go before those of its bases."""
    arguments: Keywords = {}
    for function, variables in reversed(context.runtime.constructor_calls.get(module, [])):
        arguments.update({name: variables[name] for name in function.parameter_names[1:]})
        if function.parameters.kwarg:
            arguments.update(variables[function.parameters.kwarg.arg])
    return arguments
