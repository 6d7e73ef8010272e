"""Tells the models that some code builds from their parts, and from what is left over."""

from collections.abc import Collection, Iterable, Sequence

from .candidates import ModelCandidate, models_in
from .evaluation import Evaluation
from .evaluator.parts import objects_in, parts_of
from .evaluator.state import Assignment
from .evaluator.syntax import outer_names
from .evaluator.values import CannotFollow, Instance, PythonFunction, Unknown, Value

Candidates = dict[Instance, ModelCandidate]


def built_models(evaluation: Evaluation, holders: Iterable[Value]) -> list[ModelCandidate]:
    """Lists the models that the code has built, less those that are replaced, are parts of others, or go unused.

    `holders` are the values at hand, such as lists and plain objects, in which a model without a variable may be.
    """
    candidates = _all_models(evaluation, holders)
    wholes = _without_parts(candidates)
    if len(wholes) > 1:
        wholes = _without_preprocessing(evaluation, wholes)
    in_use = _in_use(evaluation, wholes)
    unknown_models = evaluation.runtime.other_models.unknown
    if unknown_models and not _is_any_in_doubt(evaluation, wholes) and _are_all_side_models(evaluation, in_use):
        raise CannotFollow(unknown_models[0])  # the file trains that one, and none of these
    if len(wholes) > 1:
        wholes = _without_unused(evaluation, wholes, in_use)
    return [candidates[model] for model in wholes]


def histories(evaluation: Evaluation) -> dict[tuple[PythonFunction | None, str], list[Assignment]]:
    """Lists the assignments to each variable that holds a model at some time, the last one assigned last."""
    by_variable: dict[tuple[PythonFunction | None, str], list[Assignment]] = {}
    for assignment in evaluation.runtime.assignments:
        key = (assignment.function, assignment.name)
        may_be_model = isinstance(assignment.value, Unknown) and not assignment.value.is_data
        if models_in(evaluation, assignment.value) or (key in by_variable and may_be_model):
            by_variable[key] = [*by_variable.pop(key, []), assignment]
    return by_variable


def last_model(history: Sequence[Assignment]) -> Value:
    """The last model that a variable is given. It is unknown if it is unknown which assignment is the last to run."""
    *earlier, last = history
    has_rivals = any(other.at is not last.at and other.value is not last.value for other in earlier)
    if last.condition is not None and has_rivals and not isinstance(last.value, Unknown):
        return last.condition
    return last.value


def replacing_assignment(evaluation: Evaluation, model: Instance) -> Assignment | None:
    """Finds where a model takes the variable of an earlier one that the code has used, and that it is not built on."""
    for history in histories(evaluation).values():
        earlier: list[Instance] = []
        for assignment in history:
            if assignment.value is not model:
                earlier += models_in(evaluation, assignment.value)
            elif any(other is not model and not _is_built_on(model, other) for other in _in_use(evaluation, earlier)):
                return assignment
    return None


def is_plain_object(value: Value) -> bool:
    """Whether a value is an instance of a class in source code that has no library's class among its bases."""
    return isinstance(value, Instance) and all(cls.at is not None for cls in value.cls.mro)


def held_models(evaluation: Evaluation, holder: Value) -> Candidates:
    """Finds the models in a plain object's attributes, or among a container's items."""
    if is_plain_object(holder):
        members = list(holder.attributes.items())
    elif isinstance(holder, list | tuple | dict):
        members = [("", item) for item in parts_of(holder)]
    else:
        return {}
    held = {}
    for name, value in members:
        for model in models_in(evaluation, value):
            held[model] = ModelCandidate(name or model.cls.name, value)
    return held


def is_preprocessing(evaluation: Evaluation, model: Instance) -> bool:
    framework = evaluation.framework_of(model)
    return framework is not None and framework.is_preprocessing(model)


def may_be_accessory(evaluation: Evaluation, model: Instance) -> bool:
    framework = evaluation.framework_of(model)
    return framework is not None and framework.may_be_accessory(model)


def _all_models(evaluation: Evaluation, holders: Iterable[Value]) -> Candidates:
    """Finds the models that a variable or a holder has in the end, and those that matter though nothing has them."""
    runtime = evaluation.runtime
    candidates: Candidates = {}
    assigned: set[Instance] = set()
    for (_, name), history in histories(evaluation).items():
        models = [model for assignment in history for model in models_in(evaluation, assignment.value)]
        assigned.update(models)
        was_held = any(assignment.value is models[-1] for assignment in history)
        if was_held or models[-1] not in candidates:
            candidates[models[-1]] = ModelCandidate(name, last_model(history))

    plain_objects = [instance for instance in runtime.outermost_instances if instance.state is None]
    for holder in (*holders, *plain_objects):
        for model, candidate in held_models(evaluation, holder).items():
            if model not in assigned and not _is_single_layer(evaluation, model):
                candidates.setdefault(model, candidate)

    for framework in evaluation.frameworks.values():
        for model in framework.used_models:
            if model not in assigned and not _was_part(evaluation, model) and framework.is_model(model):
                candidates.setdefault(model, ModelCandidate(model.cls.name, model))

    others = [model for model in runtime.outermost_instances if model not in assigned and model not in candidates]
    for model in _nameless_rivals(evaluation, others, candidates):
        candidates[model] = ModelCandidate(model.cls.name, model)
    return candidates


def _nameless_rivals(evaluation: Evaluation, others: Iterable[Instance], found: Candidates) -> list[Instance]:
    """Picks the models that no variable has and nothing uses, and that may yet be the one that is meant."""
    if not found:
        return [model for model in others if evaluation.framework_of(model)]
    first_serial = min(model.serial for model in found)
    rivals = []
    for model in others:
        is_in_doubt = _is_any_in_doubt(evaluation, [model])
        if (model.serial < first_serial and not is_in_doubt) or not evaluation.framework_of(model):
            continue
        if _is_single_layer(evaluation, model) or _was_part(evaluation, model):
            continue
        if any(model.at is other.at for other in found):  # it is from an earlier round of a loop
            continue
        has_no_rival = all(is_preprocessing(evaluation, other) for other in found)
        if is_in_doubt or has_no_rival or any(_is_built_on(model, other) for other in found):
            rivals.append(model)
    return rivals


def _was_part(evaluation: Evaluation, model: Instance) -> bool:
    return any(framework.wholes.get(model, model) is not model for framework in evaluation.frameworks.values())


def _is_single_layer(evaluation: Evaluation, model: Instance) -> bool:
    framework = evaluation.framework_of(model)
    return framework is not None and framework.is_single_layer(model)


def _without_parts(models: Collection[Instance]) -> list[Instance]:
    if len(models) == 1:
        return list(models)
    parts = set().union(*map(objects_in, models))
    # Models that refer to each other are all parts.
    return [model for model in models if model not in parts] or list(models)


def _without_preprocessing(evaluation: Evaluation, models: list[Instance]) -> list[Instance]:
    others = [model for model in models if not is_preprocessing(evaluation, model)]
    if not _in_use(evaluation, others):  # code that is not followed may have added to one, and may train it
        others = [model for model in models if model in others or _is_any_in_doubt(evaluation, [model])]
    return others or models


def _in_use(evaluation: Evaluation, models: Iterable[Instance]) -> list[Instance]:
    """Picks the models that the code trains or calls, in whole or in part."""
    used: set[Instance] = set()
    for framework in evaluation.frameworks.values():
        used.update(framework.used_models)
        used.update(framework.wholes[model] for model in framework.used_models)
    return [model for model in models if model in used or any(_overlap(model, other) for other in used)]


def _without_unused(evaluation: Evaluation, models: list[Instance], in_use: list[Instance]) -> list[Instance]:
    """Leaves out the models that are only made, if the use of another shows that it is the one that matters."""
    if _are_all_side_models(evaluation, in_use):
        return models
    awaited = _read_by_uncalled_functions(evaluation)
    kept = []
    for model in models:
        may_be_used = model in in_use or model in awaited or _is_any_in_doubt(evaluation, [model])
        if may_be_used or any(_is_built_on(model, other) for other in in_use):
            kept.append(model)
    return kept


def _read_by_uncalled_functions(evaluation: Evaluation) -> list[Instance]:
    """Finds the models in the top-level variables that a function of the file's would use, if it were called."""
    variables = evaluation.main.attributes
    models = []
    for function in variables.values():
        if not isinstance(function, PythonFunction) or function.at.file.name != evaluation.script.file.name:
            continue
        if not evaluation.runtime.has_called(function):
            for name in outer_names(function.definition):
                models += models_in(evaluation, variables.get(name))
    return models


def _are_all_side_models(evaluation: Evaluation, models: Iterable[Instance]) -> bool:
    return all(may_be_accessory(evaluation, model) or is_preprocessing(evaluation, model) for model in models)


def _is_built_on(model: Instance, other: Instance) -> bool:
    """Whether a model has another, one of its class, or some of its layers, and has more than that."""
    parts = objects_in(model)
    if other in parts:
        return True
    if other.cls.at is not None and other.cls is not model.cls and any(part.cls is other.cls for part in parts):
        return True
    layers = {part for part in parts if part.state is not None and not part.is_immutable}
    shared = layers & objects_in(other)
    return bool(shared) and shared != layers and model.serial > other.serial


def _is_any_in_doubt(evaluation: Evaluation, models: Iterable[Instance]) -> bool:
    return any(id(model) in evaluation.runtime.changes.doubts for model in models)


def _overlap(first: Instance, second: Instance) -> bool:
    """Whether one instance is a part of another."""
    return first in objects_in(second) or second in objects_in(first)
