"""Passes the values of `--set` to the class or function that makes a model."""

import ast
import re
from copy import deepcopy

from ...core.errors import SourceError, UsageError
from ..variables import members_by_owner, missing_arguments_error
from .evaluator.configurations import not_given
from .evaluator.limits import OverLimit
from .evaluator.missing import MissingArguments
from .evaluator.parts import reachable_from
from .evaluator.runtime import Runtime
from .evaluator.values import CannotFollow, Instance, Keywords, Undecided, Unknown, Value
from .input_arguments import InputArguments, TakesTensors
from .parameters import Parameters, parameters_of

_PLAIN_TYPES = ("int", "float", "bool", "str")
_NAME_OF_NO_LAYER = re.compile(
    r"(^|_)(lr|rate|decay|momentum|epochs|size|device|name|path|dir|config|cfg|args|opts?|options|hparams)$|^n(um)?_"
)


class ArgumentPasser:
    """Makes the calls that a model needs. An argument that is not given is unknown, and may not be needed."""

    def __init__(self, runtime: Runtime, settings: Keywords, inputs: InputArguments) -> None:
        self.taken: set[str] = set()  # the settings that have been passed as arguments
        self.offered: list[str] = []  # the arguments that could have been set
        self.inputs = inputs
        self._runtime = runtime
        self._settings = settings
        self._members = members_by_owner(settings)
        self._has_missing = False
        self._of_any_type: set[str] = set()  # the missing arguments of which nothing says what they are

    def call(self, name: str, callee: Value) -> Value:
        """Raises `TakesTensors` if the script has to be evaluated again, with inputs for some arguments."""
        parameters = parameters_of(callee)
        self.offered += parameters.names
        missing = MissingArguments(name)
        arguments = self._given_arguments(parameters, missing)
        for parameter in self.inputs.names:
            if parameter in parameters.required and parameter not in arguments:
                arguments[parameter] = self.inputs.new_input(parameter)
        absent = [parameter for parameter in parameters.required if parameter not in arguments]
        for parameter in absent:
            self._has_missing = True
            missing.add(parameter)
            arguments[parameter] = not_given(parameter, missing)
            if not _is_surely_no_layer(parameters, parameter):
                self._of_any_type.add(parameter)
        try:
            result = self._runtime.call(callee, (), arguments)
        except UsageError:
            raise
        except (SourceError, OverLimit, RecursionError):
            self._check_takes_no_more_tensors(parameters, missing)
            if absent:  # which may be the cause
                raise missing_arguments_error(name, missing.values_to_give() or absent) from None
            raise
        except (CannotFollow, Undecided):
            self._check_takes_no_more_tensors(parameters, missing)
            raise
        self._check_takes_no_more_tensors(parameters, missing)
        return result

    def _check_takes_no_more_tensors(self, parameters: Parameters, missing: MissingArguments) -> None:
        if missing.tensors.intersection(parameters.required):
            tensors = {*missing.tensors, *self.inputs.names}
            names = [name for name in parameters.required if name in tensors]
            raise TakesTensors([name for name in self.inputs.names if name not in names] + names)

    def check_none_may_be_a_layer(self, model: Instance) -> None:
        """Refuses a model that keeps a missing value which may have weights, whether it uses that or not."""
        if not self._has_missing and not self._members:
            return
        for layer in reachable_from([model]):
            if not isinstance(layer, Instance) or layer.state is None:
                continue
            for value in layer.attributes.values():
                if _is_missing(value) and self._may_be_layer(value):
                    raise CannotFollow(value)
            buffers = layer.attributes.get("_buffers")
            if not isinstance(buffers, dict):
                continue
            for value in buffers.values():
                if _is_missing(value):
                    raise CannotFollow(value)

    def _may_be_layer(self, value: Unknown) -> bool:
        assert value.missing is not None
        name = str(value.setting)
        argument, *members = name.split(".")
        if argument not in self._of_any_type or value.missing.is_configuration(name):
            return False
        return not members or not _NAME_OF_NO_LAYER.search(members[-1])

    def _given_arguments(self, parameters: Parameters, missing: MissingArguments) -> Keywords:
        configurations = self._runtime.configurations
        arguments = {}
        for setting, value in self._settings.items():
            if "." not in setting and self._takes(parameters, setting):
                arguments[setting] = deepcopy(value)
                configurations.note_given(setting, arguments[setting], missing)
        defaults = parameters.function.defaults if parameters.function else {}
        for owner, members in self._members.items():
            if self._takes(parameters, owner):
                whole = arguments.get(owner, defaults.get(owner))
                arguments[owner] = configurations.with_members(owner, whole, members, missing)
        self.taken.update(arguments)
        return arguments

    def _takes(self, parameters: Parameters, name: str) -> bool:
        is_free = name not in self._runtime.asked_for and name not in self.taken
        return name in parameters.names or (parameters.takes_any and is_free)


def _is_missing(value: Value) -> bool:
    return isinstance(value, Unknown) and value.missing is not None


def _is_surely_no_layer(parameters: Parameters, name: str) -> bool:
    """Whether an argument's name or annotation says that it is a plain value or a configuration."""
    if _NAME_OF_NO_LAYER.search(name):
        return True
    assert parameters.function is not None
    for node in ast.walk(parameters.function.parameters):
        if isinstance(node, ast.arg) and node.arg == name and node.annotation:
            return ast.unparse(node.annotation) in _PLAIN_TYPES
    return False
