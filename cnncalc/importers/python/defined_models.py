"""Finds the classes, functions and methods that would make a model, by calling them."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from ...core.errors import SourceError
from .built_models import built_models, is_preprocessing
from .candidates import ModelCandidate, models_in
from .evaluation import Evaluation
from .evaluator.limits import OverLimit
from .evaluator.parts import objects_in
from .evaluator.syntax import DEFINITIONS, mentioned_names, walk_scope
from .evaluator.values import (
    CannotFollow,
    Class,
    Instance,
    PythonFunction,
    Raised,
    StaticMethod,
    Undecided,
    Unknown,
    Value,
    next_serial,
)
from .parameters import parameters_of

_FORWARD_METHODS = frozenset({"call", "forward", "__call__"})


class Outcome(NamedTuple):
    """What came of a call that was made to see what it builds."""

    result: Value
    models: list[Instance]  # that it returns, or else builds
    returns_model: bool  # or would, but for an error
    makes_layers: bool


def defined_models(evaluation: Evaluation) -> list[ModelCandidate]:
    """Lists the classes and functions that make a model, and that nothing else in the file refers to.

    A function that is never called and returns no model, such as a test, may refer to them. It counts itself if it
    builds some other model, and so does a plain class that keeps one.
    """
    variables = evaluation.main.attributes
    outcomes = {name: _try_definition(evaluation, variables.get(name)) for name in _unreferenced(evaluation, ())}
    others = [name for name, outcome in outcomes.items() if not outcome.returns_model]
    users = [name for name in others if isinstance(variables.get(name), PythonFunction)]
    if users:
        for name in _unreferenced(evaluation, users):
            if name not in outcomes:
                outcomes[name] = _try_definition(evaluation, variables.get(name))

    makers = [name for name, outcome in outcomes.items() if outcome.returns_model]
    builders = [name for name, outcome in outcomes.items() if outcome.models and not outcome.returns_model]
    for builder in list(builders):
        models = outcomes[builder].models
        if all(any(_makes(variables[name], outcomes[name], model) for name in makers) for model in models):
            builders.remove(builder)
            continue
        parts = set().union(*map(objects_in, models))
        makers = [name for name in makers if not any(_makes(variables[name], outcomes[name], part) for part in parts)]
    names = [name for name in outcomes if name in makers or name in builders]
    networks = [name for name in names if not _makes_only_preprocessing(evaluation, outcomes[name])]
    if networks:
        return [ModelCandidate(name, variables[name]) for name in networks]
    methods = [
        ModelCandidate(f"{name}.{method}", variables[name])
        for name, outcome in outcomes.items()
        for method in building_methods(evaluation, outcome.result)
    ]
    return methods or [ModelCandidate(name, variables[name]) for name in names]


def building_methods(evaluation: Evaluation, holder: Value) -> list[str]:
    """Lists a plain object's methods that make layers, and have not run. One that calls another of them is left out."""
    if not isinstance(holder, Instance) or holder.state is not None:
        return []
    functions = _methods_of(holder.cls)
    waiting = [name for name, function in functions.items() if not evaluation.runtime.has_called(function)]
    building = {}
    for name in waiting:
        outcome = _try_call(evaluation, evaluation.runtime.find_attribute(holder, name))
        if outcome.makes_layers:
            building[name] = outcome
    whole = [name for name, outcome in building.items() if outcome.models]
    return [name for name in whole if _attribute_names(functions[name]).isdisjoint(set(whole) - {name})] or [*building]


def layer_makers(evaluation: Evaluation) -> list[str]:
    """Lists the file's functions, classes and methods that make layers, for the hint of a file that has no model."""
    names = []
    for statement in evaluation.statements:
        if not isinstance(statement, DEFINITIONS):
            continue
        value = evaluation.main.attributes.get(statement.name)
        if not isinstance(value, Class | PythonFunction):
            continue
        outcome = _try_call(evaluation, value)
        if isinstance(value, Class) and _only_trains_others(value):
            continue
        if outcome.makes_layers:
            names.append(statement.name)
        else:
            names += [f"{statement.name}.{method}" for method in building_methods(evaluation, outcome.result)]
    return list(dict.fromkeys(names))


def _only_trains_others(cls: Class) -> bool:
    """Whether a class has a library's among its bases, and no forward pass."""
    is_plain = all(base.at is not None for base in cls.mro)
    return not is_plain and _FORWARD_METHODS.isdisjoint(_methods_of(cls))


def _methods_of(cls: Class) -> dict[str, PythonFunction]:
    """Finds the methods that a class has in source code, with its static and class methods."""
    functions = {}
    for base in cls.mro:
        for name in base.attributes:
            member = cls.find(name)
            function = member.function if isinstance(member, StaticMethod) else member
            if isinstance(function, PythonFunction):
                functions[name] = function
    return functions


def _attribute_names(function: PythonFunction) -> set[str]:
    return {node.attr for node in ast.walk(function.definition) if isinstance(node, ast.Attribute)}


def _unreferenced(evaluation: Evaluation, left_out: Collection[str]) -> list[str]:
    """Lists the names that the file defines and does not mention, but for the definitions that are left out."""
    defined: dict[str, None] = {}
    mentioned: set[str] = set()
    for statement in evaluation.statements:
        if isinstance(statement, DEFINITIONS) and statement.name in left_out:
            continue
        names = mentioned_names(statement)
        if isinstance(statement, DEFINITIONS):
            defined[statement.name] = None
            names.discard(statement.name)
        mentioned |= names
    return [name for name in defined if name not in mentioned]


def _try_definition(evaluation: Evaluation, value: Value) -> Outcome:
    is_plain_class = isinstance(value, Class) and all(cls.at is not None for cls in value.mro)
    if is_plain_class or isinstance(value, PythonFunction):
        return _try_call(evaluation, value)
    return Outcome(None, [], returns_model=evaluation.framework_of(value) is not None, makes_layers=False)


def _try_call(evaluation: Evaluation, callee: Value) -> Outcome:
    """Calls a value with the arguments that `--set` gives. Any others that it needs are unknown."""
    runtime = evaluation.runtime
    parameters = parameters_of(callee)
    arguments = {name: Unknown(f"{name} has no default", is_data=True) for name in parameters.required}
    arguments |= evaluation.settings_among(parameters.names)
    evaluation.forget_models()
    evaluation.begin_tried_call()
    first_serial = next_serial()
    try:
        result = runtime.call(callee, (), arguments)
    except (SourceError, CannotFollow, Undecided, OverLimit, RecursionError) as error:
        if isinstance(error, Raised) and (_returns_value(callee) or isinstance(callee, Class)):
            evaluation.raising_functions[callee.name] = error.type_name
        makes_layers = _has_made_layers(evaluation)
        return Outcome(None, [], makes_layers and _returns_value(callee), makes_layers)
    makes_layers = _has_made_layers(evaluation)
    returned = [model for model in models_in(evaluation, result) if makes_layers or model.serial > first_serial]
    if returned:
        return Outcome(result, returned, True, makes_layers)
    try:
        candidates = built_models(evaluation, [result])
    except CannotFollow:
        candidates = []
    models = [model for candidate in candidates for model in models_in(evaluation, candidate.value)]
    return Outcome(result, [model for model in models if model.serial > first_serial], False, makes_layers)


def _has_made_layers(evaluation: Evaluation) -> bool:
    for instance in evaluation.runtime.outermost_instances:
        if evaluation.framework_of(instance, is_named=True) and not instance.cls.name.lower().endswith("loss"):
            return True
    return False


def _returns_value(callee: Value) -> bool:
    if not isinstance(callee, PythonFunction) or isinstance(callee.definition, ast.Lambda):
        return False
    return any(isinstance(node, ast.Return) and node.value for node in walk_scope(callee.definition.body))


def _makes(definition: Value, outcome: Outcome, model: Instance) -> bool:
    """Whether a model comes of a class, or of the place in the code from which a function's model comes."""
    if isinstance(definition, Class):
        return model.cls is definition
    return any(model.at is own.at for own in outcome.models)


def _makes_only_preprocessing(evaluation: Evaluation, outcome: Outcome) -> bool:
    return bool(outcome.models) and all(is_preprocessing(evaluation, model) for model in outcome.models)
