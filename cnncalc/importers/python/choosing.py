"""Finds the model that a name stands for, or that a file builds."""

import ast
import re

from ...core.codes import Code
from ...core.errors import NoSuchNameError, SourceError, UsageError
from ...core.messages import did_you_mean, listed, quoted
from ...core.spans import Span
from .built_models import built_models, held_models, histories, is_preprocessing, last_model, may_be_accessory
from .candidates import MOST_LISTED, ModelCandidate, models_in, several_models_error
from .defined_models import defined_models, layer_makers
from .evaluation import Evaluation
from .evaluator.parts import objects_in
from .evaluator.syntax import called_name, mentioned_names, outer_names
from .evaluator.values import MISSING, CannotFollow, Class, Instance, PythonFunction, Unknown, Value

_TRAINING = re.compile(r"\.(?:backward|fit|fit_generator|train_on_batch|GradientTape)\(")
_SAVING_CALLS = ("save", "save_model", "to_json", "to_yaml", "dump", "script", "trace", "export")


def find_named(evaluation: Evaluation, name: str) -> Value:
    """Gives a name's last definition that builds a model, be it a function's local variable. May give MISSING."""
    value = evaluation.main.attributes.get(name, MISSING)
    if isinstance(value, Class | PythonFunction):
        return value
    by_variable = histories(evaluation)
    history = by_variable.get((None, name))
    if history is None and value is MISSING:
        in_functions = [history for (_, variable), history in by_variable.items() if variable == name]
        if len(in_functions) == 1:
            history = in_functions[0]
    if history is not None and not isinstance(value, Instance):
        # A function may have changed a global variable, under a condition that is unknown.
        may_be_another = isinstance(value, Unknown) and len(models_in(evaluation, value)) > 1
        return value if may_be_another else last_model(history)
    if value is MISSING and evaluation.main.star_imports:
        return evaluation.find_global(evaluation.main, name)
    return value


def no_such_name(evaluation: Evaluation, name: str) -> SourceError:
    if evaluation.runtime.failures:
        cause = evaluation.runtime.failures[0]
        return SourceError(Code.UNSUPPORTED, f"cnncalc found no {quoted(name)}, and {cause.cause}", at=cause.at)
    variables = evaluation.main.attributes
    hint = did_you_mean(name, variables, _list_models(evaluation))
    return NoSuchNameError(Code.USAGE, f"{evaluation.script.name} has no {quoted(name)}", hint)


def find_only_model(evaluation: Evaluation) -> ModelCandidate:
    """Finds the model that a file builds and uses, or else the only one that it defines."""
    file_name = evaluation.script.name
    loads = list(evaluation.runtime.other_models.loads)  # without those of the functions that are only tried
    candidates = built_models(evaluation, list(evaluation.main.attributes.values()))
    if len(candidates) == 1:
        candidates = _with_unbuilt_rivals(evaluation, candidates[0])
    candidates = candidates or defined_models(evaluation)
    if len(candidates) > 1:
        names = [_name_for_user(evaluation, candidate) for candidate in candidates]
        raise several_models_error(evaluation, file_name, candidates, names)
    if not candidates:
        raise _no_model_error(evaluation)
    if loads and not _is_saved(evaluation, candidates[0].name):
        name = _name_for_user(evaluation, candidates[0])
        raise loads_its_model(file_name, candidates[0].name, loads[0], name)
    if isinstance(candidates[0].value, Instance):
        _check_is_the_whole(evaluation, candidates[0])
    return candidates[0]


def _no_model_error(evaluation: Evaluation) -> UsageError | CannotFollow:
    file_name = evaluation.script.name
    loads = [*evaluation.forgotten_loads, *evaluation.runtime.other_models.loads]
    if loads:
        return loads_its_model(file_name, None, loads[0])
    if evaluation.runtime.failures:
        return CannotFollow(evaluation.runtime.failures[0])
    makers = layer_makers(evaluation.again())
    # One that raises is likelier to be the model than a block that works, and its name brings out the error.
    examples = [*evaluation.raising_functions, *reversed(makers), "NAME"]
    hints = [f"name its class, function or variable, as in {file_name}:{examples[0]}"]
    if len(makers) > 1:
        hints.append(f"layers are made by {listed(makers[-MOST_LISTED:])}")
    elif models := _list_models(evaluation):
        hints.append(models)
    for name, exception in list(evaluation.raising_functions.items())[:1]:
        hints.append(f"{name} raises {exception} with the arguments that it has")
    return UsageError(Code.USAGE, f"cnncalc found no PyTorch or Keras model that {file_name} builds", "; ".join(hints))


def _check_is_the_whole(evaluation: Evaluation, candidate: ModelCandidate, name: str | None = None) -> None:
    """Refuses a model if the code also trains something that cannot be reported on. `name` is the function's."""
    unknown_models = evaluation.runtime.other_models.unknown
    trainer = _trainer_with_more_layers(evaluation, candidate.value)
    if evaluation.runtime.changes.current(candidate.value) is not candidate.value:
        return  # it has an error of its own
    if trainer is not None:
        message = f"{candidate.name} is only a part of {trainer.cls.name}, which has no forward pass of its own"
        at = trainer.at
    elif unknown_models and unknown_models[0].setting:  # it may be a part, which the setting would make known
        raise CannotFollow(unknown_models[0])
    elif unknown_models:
        message = f"besides {candidate.name}, the code uses a model that is not known: {unknown_models[0].cause}"
        at = unknown_models[0].at
    else:
        return
    usable_name = f"{name}.{candidate.name}" if name else _name_for_user(evaluation, candidate)
    hint = f"for {candidate.name} alone, write {evaluation.script.name}:{usable_name}" if usable_name else None
    raise UsageError(Code.USAGE, message, hint, at)


def _trainer_with_more_layers(evaluation: Evaluation, model: Instance) -> Instance | None:
    """Finds an object of a framework's that is no model itself, and that holds other layers beside a model."""
    for holder in evaluation.runtime.outermost_instances:
        if holder.cls.at is None or holder is model or not any(value is model for value in holder.attributes.values()):
            continue
        layers = [value for value in holder.attributes.values() if isinstance(value, Instance) and value is not model]
        others = [layer for layer in set(layers) - objects_in(model) if not is_preprocessing(evaluation, layer)]
        has_more_layers = any(evaluation.framework_of(layer, is_named=True) for layer in others)
        if has_more_layers and evaluation.framework_of(holder, is_named=True):
            return holder
    return None


def find_model_of_call(evaluation: Evaluation, name: str, result: Value) -> ModelCandidate | None:
    """Finds the model that a call has built and not returned, or that the object which it gives holds."""
    candidates = built_models(evaluation, [result])
    candidates = _without_views_of_first(candidates, result)
    if len(candidates) > 1:
        names = [_name_in_call(name, candidate, result) for candidate in candidates]
        raise several_models_error(evaluation, name, candidates, names)
    if not candidates:
        return None
    loads = evaluation.runtime.other_models.loads
    if loads and not _is_saved(evaluation, candidates[0].name):
        raise loads_its_model(evaluation.script.name, candidates[0].name, loads[0], f"{name}.{candidates[0].name}")
    if isinstance(candidates[0].value, Instance):
        _check_is_the_whole(evaluation, candidates[0], name)
    return candidates[0]


def _without_views_of_first(candidates: list[ModelCandidate], result: Value) -> list[ModelCandidate]:
    """Keeps only the model that a function returns first, if it has all the layers of the others, and more."""
    if not isinstance(result, tuple | list) or not result or not isinstance(result[0], Instance):
        return candidates
    first = [candidate for candidate in candidates if candidate.value is result[0]]
    others = [candidate.value for candidate in candidates if candidate.value is not result[0]]
    if not first or not all(isinstance(other, Instance) for other in others):
        return candidates
    layers = objects_in(result[0])
    are_views = all(parts and parts < layers for parts in map(objects_in, others))
    return first if are_views else candidates


def _name_in_call(name: str, candidate: ModelCandidate, result: Value) -> str | None:
    """Names one of a function's models by its variable, or else by its position among what the function returns."""
    if _has_variable(candidate):
        return f"{name}.{candidate.name}"
    for position, item in enumerate(result if isinstance(result, tuple | list) else ()):
        if item is candidate.value:
            return f"{name}.{position}"
    return None


def is_trained(evaluation: Evaluation, model: Instance) -> bool:
    """Whether the script uses a model, and has code that trains one."""
    is_used = any(model in framework.used_models for framework in evaluation.frameworks.values())
    return is_used and any(_TRAINING.search(block.file.text) for block in evaluation.script.blocks)


def _with_unbuilt_rivals(evaluation: Evaluation, built: ModelCandidate) -> list[ModelCandidate]:
    """Adds the models that the file only defines, if the one that it builds may be a part or a sample for them."""
    model = built.value
    if not isinstance(model, Instance):
        return [built]
    unbuilt = _unbuilt_definitions(evaluation)
    if not unbuilt:
        return [built]
    if is_preprocessing(evaluation, model):
        return defined_models(evaluation.again()) or [built]
    if is_trained(evaluation, model):
        return [built]
    users = [name for name, definition in unbuilt.items() if _refers_to(definition, built)]
    if not users and not may_be_accessory(evaluation, model):
        return [built]
    rivals = defined_models(evaluation.again())
    return [built, *(rival for rival in rivals if not users or rival.name in users or _is_class(rival))]


def _unbuilt_definitions(evaluation: Evaluation) -> dict[str, PythonFunction]:
    """Finds the file's functions and constructors that have not run, by the name of the function or class."""
    unbuilt = {}
    for name, value in evaluation.main.attributes.items():
        function = value.attributes.get("__init__") if isinstance(value, Class) else value
        if not isinstance(function, PythonFunction) or function.at.file.name != evaluation.script.file.name:
            continue
        if not evaluation.runtime.has_called(function):
            unbuilt[name] = function
    return unbuilt


def _refers_to(function: PythonFunction, built: ModelCandidate) -> bool:
    """Whether a function has a model's variable, or a constructor has the model's class."""
    names = mentioned_names(function.definition) - set(function.parameter_names)
    if function.owner is not None and built.value.cls.at is not None and built.value.cls.name in names:
        return True
    return _has_variable(built) and built.name in outer_names(function.definition)


def _is_class(candidate: ModelCandidate) -> bool:
    return isinstance(candidate.value, Class)


def _has_variable(candidate: ModelCandidate) -> bool:
    """Whether a model goes by a variable or an attribute, and not by its class."""
    return not isinstance(candidate.value, Instance) or candidate.name != candidate.value.cls.name


def _name_for_user(evaluation: Evaluation, candidate: ModelCandidate) -> str | None:
    """Finds what stands for a model after the file's name, if anything does."""
    value = candidate.value
    if isinstance(value, Class | PythonFunction):
        return candidate.name
    models = models_in(evaluation, value)
    variables = evaluation.main.attributes
    named = find_named(evaluation, candidate.name)
    if named is value or (isinstance(named, Unknown) and _has_variable(candidate) and not named.setting):
        return candidate.name
    for variable, holder in variables.items():
        if isinstance(holder, Instance) and held_models(evaluation, holder).keys() & set(models):
            return f"{variable}.{candidate.name}"
    for model in models:
        if model.cls.at is not None and _is_global(evaluation, model.cls):
            return model.cls.name
    for (function, _), history in histories(evaluation).items():
        if function is not None and history[-1].value is value and _is_global(evaluation, function):
            return f"{function.name}.{candidate.name}"
    return None


def _is_global(evaluation: Evaluation, definition: Class | PythonFunction) -> bool:
    return evaluation.main.attributes.get(definition.name) is definition


def _is_saved(evaluation: Evaluation, variable: str) -> bool:
    """Whether the file saves a model, so that what it loads is that one again."""
    blocks = evaluation.script.blocks
    saving_calls = set(_SAVING_CALLS)
    if any("ModelCheckpoint(" in block.file.text for block in blocks):
        saving_calls.add("fit")
    nodes = [node for statement in evaluation.statements for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and called_name(node) in saving_calls]
    return any(variable in _saved_names(call) for call in calls)


def _saved_names(call: ast.Call) -> set[str]:
    """The variables in a call's receiver and first argument, as in `model.save(path)` and `torch.save(model, path)`."""
    return set().union(*map(mentioned_names, [call.func, *call.args[:1]]))


def loads_its_model(file_name: str, name: str | None, at: Span | None, usable_name: str | None = None) -> UsageError:
    """Makes the error for a file that loads a model. It builds the model `name`, which `usable_name` would pick."""
    hint = "give cnncalc the saved model, or the code that builds it"
    if name is None:
        return UsageError(Code.USAGE, f"{file_name} loads a saved model, and builds none", hint, at)
    message = f"{file_name} loads a saved model, which may be another than the {name} that it builds"
    if usable_name is not None:
        hint = f"{hint}; for this one, write {file_name}:{usable_name}"
    return UsageError(Code.USAGE, message, hint, at)


def _list_models(evaluation: Evaluation) -> str | None:
    names = [name for name, value in evaluation.main.attributes.items() if evaluation.framework_of(value)]
    return f"it has {listed(names[:MOST_LISTED])}" if names else None
