"""Makes the model to report on, and sends each `--set` to where it belongs."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import UsageError
from ...core.messages import did_you_mean, listed, quoted
from ...core.shapes import Shape
from ..variables import FORWARD_PREFIX, written_name
from .built_models import built_models, held_models, histories, is_plain_object, last_model, replacing_assignment
from .candidates import ModelCandidate, models_in
from .choosing import find_model_of_call, find_named, find_only_model, is_trained, no_such_name
from .defined_models import building_methods
from .evaluation import Evaluation
from .evaluator.changes import Changes
from .evaluator.described_data import EARLIER_DATA, earlier_data
from .evaluator.parts import objects_in, reachable_from
from .evaluator.runtime import Runtime
from .evaluator.values import (
    MISSING,
    BoundMethod,
    CannotFollow,
    Class,
    Instance,
    Keywords,
    Object,
    Property,
    PythonFunction,
    Raised,
    Unknown,
    Value,
    known,
)
from .framework import Framework
from .input_arguments import InputArguments, TakesTensors
from .parameters import parameters_of
from .passing import ArgumentPasser
from .script import Script

_MOST_LISTED = 12


class MadeModel(NamedTuple):
    """A model that the evaluator has constructed, ready for its forward pass."""

    name: str
    instance: Instance
    framework: Framework
    forward_arguments: Keywords
    note: Diagnostic | None = None  # on why it is this model, and not another


class ModelMaker:
    """Makes a script's model for one set of `--set` values."""

    def __init__(
        self,
        script: Script,
        name: str | None,
        settings: Keywords,
        input_shapes: Mapping[str | int, Shape],
        as_main: bool,
        runtime_class: type[Runtime],
    ) -> None:
        self.evaluation: Evaluation | None = None  # the latest
        self._script = script
        self._name = name
        self._settings = settings
        self._input_shapes = input_shapes
        self._tensor_arguments: Sequence[str] = ()  # as far as the calls so far have shown
        self._as_main = as_main
        self._runtime_class = runtime_class
        self._passer: ArgumentPasser

    def make(self) -> MadeModel:
        """Evaluates the script. Raises `CannotFollow` if the model depends on something unknown."""
        model = self._make_and_check()
        described = model.framework.runtime.configurations.described
        if len(described) < 2:
            return model
        last_serial = max(part.serial for part in (model.instance, *objects_in(model.instance)))
        replaced = earlier_data(described, last_serial)
        if not replaced:
            return model
        token = EARLIER_DATA.set(replaced)
        try:
            return self._make_and_check()
        finally:
            EARLIER_DATA.reset(token)

    def _make_and_check(self) -> MadeModel:
        model = self._make()
        holder = None if "." in model.name else self._holder_of(model.instance)
        if holder is None:
            return model
        self._check_holder_builds_no_more(holder, model.instance)
        return self._make()  # since the check has called the holder's methods

    def _make(self) -> MadeModel:
        while True:
            try:
                return self._make_once()
            except TakesTensors as takes:
                self._tensor_arguments = takes.names
            except Raised as error:
                self._add_hint(error)
                raise
            except CannotFollow as error:
                if isinstance(error.unknown.error, Raised):
                    self._add_hint(error.unknown.error)
                raise

    def _add_hint(self, error: Raised) -> None:
        frameworks = self.evaluation.frameworks.values() if self.evaluation else ()
        for framework in frameworks:
            error.hint = error.hint or framework.hint_for(error)

    def _make_once(self) -> MadeModel:
        evaluation, candidate = self._evaluate(self._settings, {})
        reached = evaluation.runtime.settable & self._settings.keys()
        if isinstance(candidate.value, Instance) and "." not in candidate.name:
            arguments = {name: value for name, value in self._settings.items() if name not in reached}
            if arguments:
                evaluation, candidate = self._evaluate(self._settings, arguments)
        else:
            # An argument goes before a top-level variable of the same name.
            arguments_too = evaluation.runtime.settable.intersection(parameters_of(candidate.value).names)
            others = {name: value for name, value in self._settings.items() if _owner(name) not in arguments_too}
            if len(others) < len(self._settings):
                evaluation, candidate = self._evaluate(others, {})

        inputs = InputArguments(evaluation, self._tensor_arguments, self._input_shapes)
        self._passer = ArgumentPasser(evaluation.runtime, self._settings, inputs)
        instance = known(evaluation.runtime.changes.current(self._resolve(evaluation, candidate)))
        framework = evaluation.framework_of(instance, is_named=True) if isinstance(instance, Instance) else None
        if framework is None:
            raise evaluation.runtime.cannot_follow(f"{candidate.name} gives no PyTorch or Keras model")
        _check_no_part_is_in_doubt(evaluation.runtime.changes, instance)
        self._passer.check_none_may_be_a_layer(instance)
        forward_arguments = self._forward_arguments(evaluation, candidate.name, framework.forward_parameters(instance))
        if self._name is not None or not isinstance(candidate.value, Instance):
            return MadeModel(candidate.name, instance, framework, forward_arguments)
        name = candidate.name if instance.cls.at is None else instance.cls.name
        return MadeModel(name, instance, framework, forward_arguments, _note_on_earlier_models(evaluation, instance))

    def _evaluate(self, settings: Keywords, arguments: Keywords) -> tuple[Evaluation, ModelCandidate]:
        evaluation = self.evaluation = Evaluation(
            self._script, settings, as_main=self._as_main, arguments=arguments, runtime_class=self._runtime_class
        )
        name = self._name
        if name is None:
            candidate = find_only_model(evaluation)
            if not isinstance(candidate.value, Class | PythonFunction):
                return evaluation, candidate
            name = candidate.name
            evaluation = self.evaluation = evaluation.after_tried_calls()
        value = find_named(evaluation, _owner(name))
        if value is MISSING:
            raise no_such_name(evaluation, name)
        return evaluation, ModelCandidate(name, value)

    def _resolve(self, evaluation: Evaluation, candidate: ModelCandidate) -> Value:
        """Follows the dots of a name, and calls the class, function or method that it ends in."""
        value = known(candidate.value)
        name, *attributes = candidate.name.split(".")
        for attribute in attributes:
            value = known(self._member(evaluation, name, value, attribute))
            name = f"{name}.{attribute}"
            if value is MISSING:
                raise UsageError(Code.USAGE, f"{self._script.name} has no {quoted(candidate.name)}")
        if not isinstance(value, Object):
            message = f"{candidate.name} is a {type(value).__name__}, not a module, class or function"
            raise UsageError(Code.USAGE, message)
        if isinstance(value, Instance) and value.cls.name != "partial":
            if not is_plain_object(value):
                return value
            evaluation.forget_models()
            evaluation.runtime.outermost_instances.append(value)
        else:
            value = self._passer.inputs.as_model(self._call(evaluation, name, value))
        return self._model_in_result(evaluation, name, value)

    def _member(self, evaluation: Evaluation, name: str, owner: Value, attribute: str) -> Value:
        """Gives an attribute, be it one of a class's instances, or the model in a variable of a function."""
        if isinstance(owner, PythonFunction | BoundMethod):
            result = self._call(evaluation, name, owner)
            if attribute.isdecimal():
                return _item_of(result, int(attribute))
            function = owner.function if isinstance(owner, BoundMethod) else owner
            history = histories(evaluation).get((function, attribute))
            if history is not None:
                return last_model(history)
            built = [model.value for model in built_models(evaluation, []) if model.name == attribute]
            return built[0] if len(built) == 1 else MISSING
        if isinstance(owner, Class):
            member = owner.find(attribute)
            if member is MISSING or member is None or isinstance(member, PythonFunction | Property):
                owner = self._call(evaluation, name, owner)
        return evaluation.runtime.find_attribute(owner, attribute)

    def _call(self, evaluation: Evaluation, name: str, callee: Value) -> Value:
        evaluation.forget_models()
        if isinstance(callee, BoundMethod) and is_plain_object(callee.receiver):
            evaluation.runtime.outermost_instances.append(callee.receiver)  # which may keep the model
        return self._passer.call(name, callee)

    def _model_in_result(self, evaluation: Evaluation, name: str, result: Value) -> Value:
        """Gives what a call returns if that may be a model, and otherwise the model that the call has built."""
        if isinstance(result, Instance) and evaluation.framework_of(result, is_named=True):
            return result
        if isinstance(result, Unknown) and not _is_outcome_of_training(evaluation, result):
            return result
        candidate = find_model_of_call(evaluation, name, result)
        if candidate is None:
            methods = building_methods(evaluation, result)
            if methods:
                hint = f"name the method that does, as in {self._script.name}:{name}.{methods[0]}"
                raise UsageError(Code.USAGE, f"the constructor of {name} builds no model", hint)
            return result
        models = models_in(evaluation, candidate.value)
        for variable, value in evaluation.main.attributes.items():
            if any(objects_in(whole).intersection(models) for whole in models_in(evaluation, value)):
                hint = f"call it in the file, and write {self._script.name}:{variable}"
                raise UsageError(Code.USAGE, f"{name} builds only a part of {variable}", hint)
        return candidate.value

    def _holder_of(self, model: Instance) -> Instance | None:
        """Finds the plain object that keeps a model, unless the script shows by training it that it is complete."""
        assert self.evaluation is not None
        for instance in self.evaluation.runtime.outermost_instances:
            if instance.state is None and model in held_models(self.evaluation, instance):
                return None if self._name is None and is_trained(self.evaluation, model) else instance
        return None

    def _check_holder_builds_no_more(self, holder: Instance, model: Instance) -> None:
        """Refuses a model that may be only the start of one, which a method that has not run goes on to build."""
        assert self.evaluation is not None
        attribute = held_models(self.evaluation, holder)[model].name
        methods = building_methods(self.evaluation, holder)
        if methods:
            owner = holder.cls.name
            message = f"{owner} keeps a model in {attribute}, and its method {methods[0]} makes more layers"
            prefix = f"{self._script.name}:{owner}"
            raise UsageError(Code.USAGE, message, f"write {prefix}.{methods[0]} or {prefix}.{attribute}")

    def _forward_arguments(self, evaluation: Evaluation, name: str, parameters: Collection[str]) -> Keywords:
        used = {*self._passer.offered, *evaluation.runtime.settable}
        settings = [setting for setting in self._settings if setting in parameters and setting not in used]
        settings += [setting for setting in self._settings if setting.startswith(FORWARD_PREFIX)]
        self._check_settings(evaluation, name, settings, [*self._passer.offered, *parameters])
        return {setting.removeprefix(FORWARD_PREFIX): self._settings[setting] for setting in settings}

    def _check_settings(
        self, evaluation: Evaluation, name: str, arguments: Collection[str], offered: list[str]
    ) -> None:
        """Refuses a `--set` that reaches nothing."""
        variables = sorted(evaluation.runtime.settable)
        for setting in self._settings:
            if setting in (*self._passer.taken, *variables, *arguments, *evaluation.runtime.configurations.reached):
                continue
            hint = f"its arguments are {listed(offered)}" if offered else None
            if hint is None and variables:
                hint = f"the file has {listed(variables[:_MOST_LISTED])}"
            hint = did_you_mean(setting, [*offered, *variables], hint)
            raise UsageError(Code.USAGE, f"{name} has no argument {quoted(written_name(setting))}", hint)


def _owner(name: str) -> str:
    """The part of a name before its first dot."""
    return name.partition(".")[0]


def _note_on_earlier_models(evaluation: Evaluation, model: Instance) -> Diagnostic | None:
    assignment = replacing_assignment(evaluation, model)
    if assignment is None:
        return None
    message = f"{assignment.name} holds several models in turn, and this is the last"
    hint = "for an earlier one, give it a variable of its own, and name that"
    return Diagnostic(Code.ASSUMED, message, hint, assignment.at)


def _item_of(result: Value, position: int) -> Value:
    """Gives one of the values that a function returns together, or MISSING."""
    if isinstance(result, Unknown):
        return result
    if not isinstance(result, tuple | list) or position >= len(result):
        return MISSING
    return result[position]


def _is_outcome_of_training(evaluation: Evaluation, result: Unknown) -> bool:
    """Whether a function's unknown result is data, such as a score, from a model that it has used."""
    is_data = result.is_data and not result.is_loaded and not result.is_of_saved_model and result.missing is None
    return is_data and any(framework.used_models for framework in evaluation.frameworks.values())


def _check_no_part_is_in_doubt(changes: Changes, model: Instance) -> None:
    if not changes.doubts:
        return
    for part in reachable_from([model]):
        if isinstance(part, Instance) and part.state is not None:
            known(changes.current(part))
