"""Makes the model to report on, and sends each `--set` to where it belongs."""

from collections.abc import Collection
from copy import deepcopy
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, listed, quoted
from ..variables import FORWARD_PREFIX, missing_arguments_error
from .choosing import ModelCandidate, find_named, find_only_model, no_such_name
from .evaluation import Evaluation
from .evaluator.arguments import required_parameters
from .evaluator.changes import Changes
from .evaluator.parts import reachable_from
from .evaluator.runtime import Runtime
from .evaluator.values import (
    MISSING,
    BoundMethod,
    Builtin,
    Class,
    Instance,
    Keywords,
    Object,
    PythonFunction,
    Value,
    known,
)
from .framework import Framework
from .script import Script

_MOST_LISTED = 12


class MadeModel(NamedTuple):
    """A model that the evaluator has constructed, ready for its forward pass."""

    name: str
    instance: Instance
    framework: Framework
    forward_arguments: Keywords


class Parameters(NamedTuple):
    """What a class, function or method takes."""

    names: Collection[str] = ()
    required: Collection[str] = ()
    takes_any: bool = False


class ModelMaker:
    """Makes a script's model for one set of `--set` values."""

    def __init__(
        self, script: Script, name: str | None, settings: Keywords, as_main: bool, runtime_class: type[Runtime]
    ) -> None:
        self.evaluation: Evaluation | None = None  # the latest
        self._script = script
        self._name = name
        self._settings = settings
        self._as_main = as_main
        self._runtime_class = runtime_class
        self._taken: set[str] = set()  # the settings that have been passed as arguments
        self._offered: list[str] = []  # the arguments that could have been set

    def make(self) -> MadeModel:
        """Evaluates the script. Raises `CannotFollow` if the model depends on something unknown."""
        evaluation, candidate = self._evaluate(self._settings, {})
        reached = evaluation.runtime.settable & self._settings.keys()
        if isinstance(candidate.value, Instance) and "." not in candidate.name:
            arguments = {name: value for name, value in self._settings.items() if name not in reached}
            if arguments:
                evaluation, candidate = self._evaluate(self._settings, arguments)
        else:
            # An argument goes before a top-level variable of the same name.
            arguments_too = reached.intersection(_parameters_of(candidate.value).names)
            if arguments_too:
                others = {name: value for name, value in self._settings.items() if name not in arguments_too}
                evaluation, candidate = self._evaluate(others, {})

        instance = known(evaluation.runtime.changes.current(self._resolve(evaluation, candidate)))
        framework = evaluation.framework_of(instance, is_named=True) if isinstance(instance, Instance) else None
        if framework is None:
            raise evaluation.runtime.cannot_follow(f"{candidate.name} gives no PyTorch or Keras model")
        _check_no_part_is_in_doubt(evaluation.runtime.changes, instance)
        forward_arguments = self._forward_arguments(evaluation, candidate.name, framework.forward_parameters(instance))
        is_own_class = instance.cls.at is not None and self._name is None and isinstance(candidate.value, Instance)
        return MadeModel(instance.cls.name if is_own_class else candidate.name, instance, framework, forward_arguments)

    def _evaluate(self, settings: Keywords, arguments: Keywords) -> tuple[Evaluation, ModelCandidate]:
        evaluation = self.evaluation = Evaluation(
            self._script, settings, as_main=self._as_main, arguments=arguments, runtime_class=self._runtime_class
        )
        if self._name is None:
            return evaluation, find_only_model(evaluation)
        value = find_named(evaluation, self._name.partition(".")[0])
        if value is MISSING:
            raise no_such_name(evaluation, self._name)
        return evaluation, ModelCandidate(self._name, value)

    def _resolve(self, evaluation: Evaluation, candidate: ModelCandidate) -> Value:
        """Follows the dots of a name, and calls the class, function or method that it ends in."""
        value = known(candidate.value)
        owner_name, *attributes = candidate.name.split(".")
        for attribute in attributes:
            if isinstance(value, Class) and isinstance(value.find(attribute), PythonFunction):
                value = self._call(evaluation, owner_name, value)
            value = known(evaluation.runtime.find_attribute(value, attribute))
            if value is MISSING:
                raise UsageError(Code.USAGE, f"{self._script.name} has no {quoted(candidate.name)}")
        if not isinstance(value, Object):
            message = f"{candidate.name} is a {type(value).__name__}, not a module, class or function"
            raise UsageError(Code.USAGE, message)
        if isinstance(value, Instance) and value.cls.name != "partial":
            return value
        return self._call(evaluation, candidate.name, value)

    def _call(self, evaluation: Evaluation, name: str, callee: Value) -> Value:
        parameters = _parameters_of(callee)
        self._offered += parameters.names
        arguments = {}
        for setting, value in self._settings.items():
            is_free = setting not in evaluation.runtime.asked_for and setting not in self._taken
            is_for_kwargs = parameters.takes_any and is_free and not setting.startswith(FORWARD_PREFIX)
            if setting in parameters.names or is_for_kwargs:
                arguments[setting] = value
        missing = [parameter for parameter in parameters.required if parameter not in arguments]
        if missing:
            raise missing_arguments_error(name, missing)
        self._taken.update(arguments)
        return evaluation.runtime.call(callee, (), deepcopy(arguments))

    def _forward_arguments(self, evaluation: Evaluation, name: str, parameters: Collection[str]) -> Keywords:
        used = {*self._offered, *evaluation.runtime.settable}
        settings = [setting for setting in self._settings if setting in parameters and setting not in used]
        settings += [setting for setting in self._settings if setting.startswith(FORWARD_PREFIX)]
        self._offered += parameters
        self._check_settings(evaluation, name, settings)
        return {setting.removeprefix(FORWARD_PREFIX): self._settings[setting] for setting in settings}

    def _check_settings(self, evaluation: Evaluation, name: str, arguments: Collection[str]) -> None:
        """Refuses a `--set` that reaches nothing."""
        variables = sorted(evaluation.runtime.settable)
        for setting in self._settings:
            if setting in (*self._taken, *variables, *arguments):
                continue
            hint = f"its arguments are {listed(self._offered)}" if self._offered else None
            if hint is None and variables:
                hint = f"the file has {listed(variables[:_MOST_LISTED])}"
            hint = did_you_mean(setting, [*self._offered, *variables], hint)
            raise UsageError(Code.USAGE, f"{name} has no argument {quoted(setting)}", hint)


def _check_no_part_is_in_doubt(changes: Changes, model: Instance) -> None:
    if not changes.doubts:
        return
    for part in reachable_from([model]):
        if isinstance(part, Instance) and part.state is not None:
            known(changes.current(part))


def _parameters_of(callee: Value) -> Parameters:
    if isinstance(callee, Builtin):
        callee = callee.attributes.get("__wrapped__", callee)
    bound_count = 0
    if isinstance(callee, Class | BoundMethod):
        bound_count = 1
        callee = callee.find("__init__") if isinstance(callee, Class) else callee.function
    if not isinstance(callee, PythonFunction):
        return Parameters(takes_any=callee is not MISSING)
    names = callee.parameter_names[bound_count:]
    required = [name for name in required_parameters(callee) if name in names]
    return Parameters(names, required, callee.parameters.kwarg is not None)
